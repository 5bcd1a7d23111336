"""Reading a pull request in full, and taking in what is new."""

from babysit import logs
from babysit.cycle import advance
from babysit.environments import environment
from babysit.errors import Problem
from babysit.findings import intake
from babysit.git import push
from babysit.github.errors import Unavailable
from babysit.github.values import Snapshot
from babysit.pulls import access, reading
from babysit.pulls.models import Pull, Site
from babysit.readiness import reviews
from babysit.scope.table import Ledger
from babysit.text import storable


def refresh(pull: Pull) -> None:
    """On failure the last good data stays, and the pull request says what happened."""
    pull = Pull.current(pull.pk)
    try:
        found = reading.fetch(pull)
        _refuse_if_behind(pull, found.snapshot)
    except Problem as problem:
        fail(pull, problem)
        raise
    with advance.changing(pull) as locked:
        if reading.store(locked, found):
            take_in(Pull.current(pull.pk))
    if environment.recheck(Pull.current(pull.pk)):
        advance.advance_all(pull.repository.pulls.all())


def take_in(pull: Pull) -> None:
    """Call with the pull request locked."""
    ledger = Ledger.of(pull)
    intake.take_in(pull, ledger.resolved, {write.url for write in ledger.writes})
    reviews.measure(pull, Site.load().known_bots.split())


def fail(pull: Pull, problem: Problem) -> None:
    error = logs.scrub(storable(str(problem)))
    if error != pull.read_error:
        with advance.changing(pull):
            pull.want_read(read_error=error)
            if not pull.read_error:
                pull.record(f"Could not read GitHub. {error}")


def _refuse_if_behind(pull: Pull, snapshot: Snapshot) -> None:
    """Just after a push, the API can still give the old head. That must not pass for a lost fix."""
    if snapshot.state != "open" or not snapshot.head_repository:
        return
    if pull.deliveries.filter(head=snapshot.head, pushed_at__isnull=False).exists():
        remote = access.remote(snapshot.head_repository)
        if push.tip(access.mirror(pull), remote, snapshot.head_branch) != snapshot.head:
            raise Unavailable("GitHub has not caught up with the push yet. Babysit reads it again shortly.")
