"""A full read of a pull request: first from GitHub and git, then into the database."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from django.utils import timezone

from babysit.errors import Problem
from babysit.git import history
from babysit.github import read
from babysit.github.address import Address
from babysit.github.values import Snapshot
from babysit.pulls import access, codec, watching
from babysit.pulls.models import Pull

# What reviewers, CI and the author do. The base moving, or GitHub's arithmetic on it, is no activity.
ACTIVITY = ("head", "draft", "threads", "reviews", "conversation", "reactions", "checks", "workflow_runs")


@dataclass(frozen=True)
class Reading:
    began_at: datetime
    serves: int  # the wishes for a read that had been made by then
    snapshot: Snapshot
    head: dict[str, Any]  # what git says, as fields of Head; empty where that cannot have changed
    is_news: bool


def fetch(pull: Pull) -> Reading:
    began_at = timezone.now()
    owner, name = pull.repository.name.split("/")
    with access.github() as client:
        snapshot = read.snapshot(client, Address(owner, name, pull.number), pull.node_id)
    watching.rename(pull.repository, snapshot.repository, snapshot.repository_id)
    same = pull.head and _basis(pull.snapshot) == _basis(snapshot)
    head = {} if same else _ask_git(pull, snapshot, began_at)
    return Reading(began_at, pull.reads_wanted, snapshot, head, is_news=not same or snapshot != pull.snapshot)


def store(pull: Pull, reading: Reading) -> bool:
    """Call with the pull request locked. False if a later read has overtaken this one."""
    overtaken = pull.read_at and reading.began_at < pull.read_at <= timezone.now()  # the clock may be set back
    if overtaken or not (reading.head or pull.head == reading.snapshot.head):
        return False
    snapshot, data = reading.snapshot, codec.dump(reading.snapshot)
    before = pull.snapshots.order_by("pk").values_list("data", flat=True).last() or {}
    if data != before:
        pull.snapshots.create(data=data)
    if any(data[part] != before.get(part) for part in ACTIVITY):
        pull.changed_at = reading.began_at
    if snapshot.head == pull.head:
        news = {name: value for name, value in reading.head.items() if name != "began_at"}
        pull.heads.filter(pk=pull.heads.latest("pk").pk).update(**news)
    else:
        earlier = codec.load(before) if before else None
        carried = [each.mark for each in earlier.conversation] + [e.mark for e in earlier.reactions] if earlier else []
        pull.heads.create(sha=snapshot.head, carried=carried, **reading.head)
        pull.record(f"The head is {snapshot.head[:7]}.", by="GitHub")
    if snapshot.state != pull.state:
        pull.record(f"The pull request is {snapshot.state}.", by="GitHub")
    pull.node_id, pull.title, pull.author = snapshot.id, data["title"], snapshot.author.login
    pull.head, pull.state = snapshot.head, snapshot.state
    pull.watching = pull.watching and snapshot.state == "open"
    pull.read_at = pull.confirmed_at = reading.began_at
    pull.read_error, pull.reads_served = "", max(pull.reads_served, reading.serves)
    pull.save()
    return True


def _basis(snapshot: Snapshot) -> tuple[str, ...]:
    return snapshot.head, snapshot.base, snapshot.mergeable


def _ask_git(pull: Pull, snapshot: Snapshot, now: datetime) -> dict[str, Any]:
    mirror = access.mirror(pull, snapshot.head)
    mirror.fetch(access.remote(snapshot.repository), snapshot.base, f"refs/heads/{snapshot.base_branch}")
    if not (merge_base := history.merge_base(mirror, snapshot.base, snapshot.head)):
        raise Problem(f"The branch shares no history with {snapshot.base_branch}. Rebase it.")
    # GitHub does not say when a commit was pushed: after it was made, and since the last look.
    began_at = min(now, history.committed_at(mirror, snapshot.head))
    conflicted = snapshot.mergeable == "CONFLICTING"
    return {
        "began_at": max(began_at, (pull.confirmed_at or began_at).replace(microsecond=0)),
        "merge_base": merge_base,
        "commits": history.commits(mirror, merge_base, snapshot.head),
        "changes": [asdict(change) for change in history.changes(mirror, merge_base, snapshot.head)],
        "conflicts": history.conflicts(mirror, snapshot.base, snapshot.head) if conflicted else [],
    }
