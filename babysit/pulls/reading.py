"""A read of a pull request, or of the part that has changed: first from GitHub and git, then into the database."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any

from django.utils import timezone

from babysit.bots import leaks
from babysit.errors import Problem
from babysit.git import conventions, history
from babysit.github import parts, permissions, read
from babysit.github.address import Address
from babysit.github.client import Client
from babysit.github.parts import Fingerprint, Part
from babysit.github.values import Snapshot
from babysit.pulls import access, codec, watching
from babysit.pulls.models import Pull

# What reviewers, CI and the author do. The base moving, or GitHub's arithmetic on it, is no activity.
ACTIVITY = ("head", "draft", "threads", "reviews", "conversation", "reactions", "checks", "workflow_runs")


@dataclass(frozen=True)
class Reading:
    began_at: datetime
    pull: Pull  # as it was then
    part: Part
    snapshot: Snapshot
    head: dict[str, Any]  # what git says, as fields of Head; empty where that cannot have changed
    is_news: bool


def part_due(pull: Pull) -> Part:
    """The least that makes the snapshot true again."""
    if pull.needs_full_read or pull.read_error or not (pull.head and pull.noticed_at):
        return Part.ALL
    noticed = Fingerprint.load(pull.noticed)
    if noticed and pull.snapshot.stack.below and noticed.base != pull.snapshot.base:  # a lower layer has moved
        return Part.ALL
    part = parts.changed(Fingerprint.load(pull.fingerprint), noticed)
    if part is Part.MERGEABILITY and pull.noticed != pull.fingerprint and _may_know_more(pull, pull.noticed_at):
        return Part.ALL  # that part is copied from the poll, unchecked
    # Alerts are made from checks and comments together, and the stored comments have lost their text.
    return Part.ALL if part is Part.CHECKS and leaks.has_reports(pull.snapshot) else part


def _may_know_more(pull: Pull, polled_at: datetime) -> bool:
    """Whether a read may have had its answer later than that poll."""
    has_begun_since = any(began_at and began_at > polled_at for began_at in (pull.read_at, pull.part_read_at))
    return has_begun_since or pull.snapshots.filter(taken_at__gt=polled_at).exists()


def fetch(pull: Pull, part: Part) -> Reading:
    began_at = timezone.now()
    part, snapshot = _ask_github(pull, part)
    if part is Part.ALL:
        watching.rename(pull.repository, snapshot.repository, snapshot.repository_id)
    same_basis = bool(pull.head) and _basis(pull.snapshot) == _basis(snapshot)
    head = {} if same_basis else _ask_git(pull, snapshot, began_at)
    is_news = not same_basis or snapshot != pull.snapshot
    return Reading(began_at, pull, part, snapshot, head, is_news=is_news)


def as_kept(client: Client, pull: Pull, snapshot: Snapshot) -> Snapshot:
    """Less what may hold a secret, and with what its commenters may do."""
    earlier = pull.snapshot.permissions if pull.head else ()
    snapshot = leaks.conceal(snapshot, pull.snapshot.concealed if pull.head else ())
    return replace(snapshot, permissions=permissions.of_outsiders(client, snapshot, earlier))


def has_been_read_since(before: Pull, now: Pull) -> bool:
    return any(getattr(before, name) != getattr(now, name) for name in ("read_at", "part_read_at", "fingerprint"))


def _ask_github(pull: Pull, part: Part) -> tuple[Part, Snapshot]:
    """A part that does not fit the rest becomes a full read."""
    known = Fingerprint.load(pull.fingerprint)
    noticed = Fingerprint.load(pull.noticed)
    if noticed and part is Part.MERGEABILITY:
        return part, replace(read.with_mergeability(pull.snapshot, noticed), fingerprint=pull.noticed)
    owner, name = pull.repository.name.split("/")
    address = Address(owner, name, pull.number)
    with access.github(pull.repository.name) as client:
        found = read.part(client, address, part, pull.snapshot, known) if known and part is not Part.ALL else None
        if found:
            return part, as_kept(client, pull, found)
        return Part.ALL, as_kept(client, pull, read.snapshot(client, address, pull.node_id))


def store(pull: Pull, reading: Reading) -> bool:
    """Call with the pull request locked. False if another read has overtaken this one."""
    if _is_overtaken(pull, reading):
        return False
    snapshot = reading.snapshot
    data = codec.dump(snapshot)
    before = pull.snapshots.order_by("pk").values_list("data", flat=True).last() or {}
    if data != before:
        pull.snapshots.create(data=data)
    if any(data[part] != before.get(part) for part in ACTIVITY):
        pull.changed_at = reading.began_at
    if snapshot.head == pull.head:
        _update_head(pull, reading)
    else:
        _begin_head(pull, reading, before)
    if snapshot.state != pull.state:
        pull.record(f"The pull request is {snapshot.state}.", by="GitHub")
    _update_pull(pull, reading, title=data["title"])  # the stored title has no characters that a database refuses
    return True


def _is_overtaken(pull: Pull, reading: Reading) -> bool:
    if reading.part is not Part.ALL:  # the rest of it came from the snapshot of then
        return has_been_read_since(reading.pull, pull)
    # A read that is dated in the future overtakes nothing: the clock was set back.
    if any(other and reading.began_at < other <= timezone.now() for other in (pull.read_at, pull.part_read_at)):
        return True
    # Git was not asked because the head looked the same, and another read has stored a different one since.
    return not reading.head and pull.head != reading.snapshot.head


def _update_head(pull: Pull, reading: Reading) -> None:
    news = {name: value for name, value in reading.head.items() if name != "began_at"}
    latest = pull.heads.latest("pk")
    pull.heads.filter(pk=latest.pk).update(**news)


def _begin_head(pull: Pull, reading: Reading, before: dict[str, Any]) -> None:
    carried = []
    if before:
        earlier = codec.load(before)
        carried += [comment.mark for comment in earlier.conversation]
        carried += [reaction.mark for reaction in earlier.reactions]
    sha = reading.snapshot.head
    pull.heads.create(sha=sha, carried=carried, **reading.head)
    pull.record(f"The head is {sha[:7]}.", by="GitHub")


def _update_pull(pull: Pull, reading: Reading, title: str) -> None:
    snapshot = reading.snapshot
    pull.node_id = snapshot.id
    pull.title = title
    pull.author = snapshot.author.login
    pull.head = snapshot.head
    pull.state = snapshot.state
    if snapshot.state != "open":
        pull.watching = False
    _note_what_is_known(pull, reading)
    pull.save()


def _note_what_is_known(pull: Pull, reading: Reading) -> None:
    before = reading.pull
    if reading.part is Part.ALL:
        pull.read_at = reading.began_at
        pull.read_error = ""
        pull.reads_served = max(pull.reads_served, before.reads_wanted)
    else:
        pull.part_read_at = reading.began_at
    pull.confirmed_at = before.noticed_at if reading.part is Part.MERGEABILITY else reading.began_at
    pull.fingerprint = reading.snapshot.fingerprint
    if (pull.noticed, pull.noticed_at) == (before.noticed, before.noticed_at):  # else a poll has seen more
        pull.noticed = ""
        pull.noticed_at = None


def _basis(snapshot: Snapshot) -> tuple[str, ...]:
    return snapshot.head, snapshot.base, snapshot.trunk, snapshot.mergeable


def _ask_git(pull: Pull, snapshot: Snapshot, now: datetime) -> dict[str, Any]:
    mirror = access.mirror(pull, snapshot.head)
    mirror.fetch(access.remote(snapshot.repository), snapshot.base, f"refs/heads/{snapshot.base_branch}")
    if not mirror.has(snapshot.trunk):
        mirror.fetch(access.remote(snapshot.repository), snapshot.trunk, f"refs/heads/{snapshot.trunk_branch}")
    merge_base = history.merge_base(mirror, snapshot.base, snapshot.head)
    if not merge_base:
        raise Problem(f"The branch shares no history with {snapshot.base_branch}. Rebase it.")
    # GitHub does not say when a commit was pushed: after it was made, and since the last look.
    began_at = min(now, history.committed_at(mirror, snapshot.head))
    if pull.confirmed_at:
        began_at = max(began_at, pull.confirmed_at.replace(microsecond=0))
    may_conflict = snapshot.mergeable != "MERGEABLE"  # after each move of the base, GitHub does not know for a while
    return {
        "began_at": began_at,
        "merge_base": merge_base,
        "commits": history.commits(mirror, merge_base, snapshot.head),
        "changes": [asdict(change) for change in history.changes(mirror, merge_base, snapshot.head)],
        "conflicts": history.conflicts(mirror, snapshot.base, snapshot.head) if may_conflict else [],
        **asdict(conventions.of(mirror, merge_base, snapshot.head)),
    }
