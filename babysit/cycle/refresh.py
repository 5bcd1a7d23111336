"""Reading a pull request, and taking in what is new."""

from django.utils import timezone

from babysit import logs
from babysit.cycle import advance, stacking
from babysit.environments import environment
from babysit.errors import FULL_DISK, Problem, is_full_disk
from babysit.findings import intake
from babysit.git import push
from babysit.github.errors import NotFound, Unauthorized, Unavailable
from babysit.github.parts import Part
from babysit.github.values import Snapshot
from babysit.pulls import access, reading, vault
from babysit.pulls.changes import bookkeeping, changing
from babysit.pulls.models import Pull, Site
from babysit.readiness import reviews
from babysit.scope.ledger import Ledger
from babysit.text import storable

ATTEMPTS = 3


def refresh(pull: Pull) -> None:
    """A full read. On failure the last good data stays, and the pull request says what happened."""
    began_at = timezone.now()
    for _ in range(ATTEMPTS):
        if _read(Pull.current(pull.pk), Part.ALL):
            return
        read_at = Pull.current(pull.pk).read_at
        if read_at and read_at > began_at:  # a full read overtook it, which is as good
            return
    raise Unavailable(f"{pull} kept changing while it was being read. Try again in a moment.")


def catch_up(pull: Pull) -> None:
    """Reads no more than is due. If it is overtaken, what is still due has a task again."""
    pull = Pull.current(pull.pk)
    _read(pull, reading.part_due(pull))


def take_in(pull: Pull) -> bool:
    """Call with the pull request locked. Returns whether any comment was new or had changed."""
    ledger = Ledger.load(pull)
    own_urls = {write.url for write in ledger.writes if write.url}
    senders = {write.approval.sender for write in ledger.writes if write.approval.sender}
    changed = intake.take_in(pull, ledger.resolved, own_urls, senders)
    reviews.measure(pull, Site.load().known_bots.split())
    return changed


def note_error(pull: Pull, failure: Exception | None) -> None:
    """None says that GitHub can be read again."""
    error = logs.scrub(storable(_describe(failure))) if failure else ""
    if error == pull.read_error:
        return
    if isinstance(failure, NotFound):  # asking for the App's next token says whether it is still installed
        access.forget_token(pull.repository.name)
    with changing(pull):
        is_shut_out = isinstance(failure, Unauthorized | vault.OtherKey)
        Pull.objects.filter(pk=pull.pk).update(read_error=error, is_shut_out=is_shut_out)
        if error and not pull.read_error:
            pull.record(f"Could not read GitHub. {error}")


def lags_behind_git(pull: Pull, snapshot: Snapshot) -> bool:
    """Just after a push, the API can still give the old head."""
    if snapshot.state != "open" or not snapshot.head_repository:
        return False
    remote = access.remote(snapshot.repository, snapshot.head_repository)
    return push.tip(access.mirror(pull), remote, snapshot.head_branch) != snapshot.head


def _read(pull: Pull, part: Part) -> bool:
    try:
        found = reading.fetch(pull, part)
        _refuse_if_behind(pull, found.snapshot)
        is_stored = _store(pull, found)
    except Exception as error:
        note_error(pull, error)
        raise
    now = Pull.current(pull.pk)
    environment.recheck(now)
    if is_stored and found.is_news:
        stacking.tell_the_others(pull.snapshot if pull.head else None, now)
    return is_stored


def _store(pull: Pull, found: reading.Reading) -> bool:
    with bookkeeping(pull) as current:
        if not reading.store(current, found):
            return False
        have_comments_changed = take_in(Pull.current(pull.pk))
        # Most reads find nothing new, and an idle Babysit should not pay for two advances after each.
        if have_comments_changed or found.is_news:
            advance.advance(pull)
        return True


def _describe(error: Exception) -> str:
    if is_full_disk(error):
        return FULL_DISK
    if isinstance(error, Problem):
        return str(error)
    return "The read failed unexpectedly; the log has the details."


def _refuse_if_behind(pull: Pull, snapshot: Snapshot) -> None:
    """The head from before Babysit's push must not pass for a lost fix."""
    was_pushed_onto = pull.deliveries.filter(head=snapshot.head, pushed_at__isnull=False).exists()
    if was_pushed_onto and lags_behind_git(pull, snapshot):
        raise Unavailable("GitHub has not caught up with the push yet. Babysit reads it again shortly.")
