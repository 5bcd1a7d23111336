"""Which part of a pull request has changed, told from two fingerprints."""

from collections import Counter
from dataclasses import astuple, dataclass, fields, replace
from enum import Enum, auto
from typing import Self

from babysit.github import parse
from babysit.github.client import Json
from babysit.github.parse import dig
from babysit.text import digest

CHANGED = ""  # in place of a digest, where all that is known is that it is another
UNFINISHED = {"EXPECTED", "IN_PROGRESS", "PENDING", "QUEUED", "REQUESTED", "WAITING"}
# Only checks, reviews and the branch's rules move a pull request between these.
MERGEABLE_STATES = {"BLOCKED", "CLEAN", "HAS_HOOKS", "UNSTABLE"}


class Part(Enum):
    MERGEABILITY = auto()  # the fingerprint itself holds it, and every read brings it too
    CHECKS = auto()
    FEEDBACK = auto()  # all but the checks and the branch's rules
    ALL = auto()


@dataclass(frozen=True)
class Fingerprint:
    head: str
    identity: str  # a digest of what else calls for a full read
    updated_at: str
    feedback: str  # a digest
    checks: str  # a digest
    ci: str  # "running" or "idle"
    base_branch: str  # git allows no space in it
    base: str
    mergeable: str
    merge_state: str

    def __str__(self) -> str:
        return " ".join(astuple(self))

    @classmethod
    def load(cls, text: str) -> Self | None:
        """None if there is none yet, or it is an earlier release's."""
        values = text.split(" ")
        return cls(*values) if len(values) == len(fields(cls)) else None

    @property
    def is_running(self) -> bool:
        return self.ci == "running"

    @property
    def is_worked_out(self) -> bool:
        return "UNKNOWN" not in (self.mergeable, self.merge_state)


def fingerprint(pull: Json) -> Fingerprint:
    """The same for what a poll asks as for what a read asks, with its lists whole."""
    states = _check_states(dig(pull, "statusCheckRollup", "contexts") or {})
    return Fingerprint(
        head=pull["headRefOid"],
        identity=digest(pull["url"], pull["state"], pull["isDraft"], pull["baseRefName"]),
        updated_at=pull["updatedAt"],
        feedback=_feedback(pull),
        checks=digest(dig(pull, "statusCheckRollup", "state"), states),
        ci="idle" if UNFINISHED.isdisjoint(states) else "running",
        base_branch=pull["baseRefName"],
        base=dig(pull, "baseRef", "target", "oid") or pull["baseRefOid"],
        mergeable=pull["mergeable"] or "UNKNOWN",
        merge_state=pull["mergeStateStatus"] or "UNKNOWN",
    )


def changed(old: Fingerprint | None, new: Fingerprint | None) -> Part:
    """The least that has to be read."""
    if not old or not new or (old.head, old.identity) != (new.head, new.identity):
        return Part.ALL
    in_feedback = (old.updated_at, old.feedback) != (new.updated_at, new.feedback)
    in_checks = old.checks != new.checks
    if in_feedback:
        return Part.ALL if in_checks else Part.FEEDBACK
    if in_checks:
        return Part.CHECKS
    may_be_the_rules = old.merge_state != new.merge_state and {old.merge_state, new.merge_state} <= MERGEABLE_STATES
    return Part.ALL if may_be_the_rules and old.base == new.base else Part.MERGEABILITY


def after_read(part: Part, old: Fingerprint | None, noticed: Fingerprint | None, read: Fingerprint) -> Fingerprint:
    """What the snapshot answers to, once that part is in it.

    A digest that a poll reported is preferred to the read's own, or a token that is shown less than GitHub counts
    would read the same again after every poll.
    """
    if old and part is Part.CHECKS:
        read = replace(read, updated_at=old.updated_at, feedback=old.feedback)
    if old and part is Part.FEEDBACK:
        read = replace(read, checks=old.checks, ci=old.ci)
    if not noticed or noticed.head != read.head:
        return read
    if noticed.feedback not in (CHANGED, old and old.feedback):
        read = replace(read, feedback=noticed.feedback)
    if noticed.checks not in (CHANGED, old and old.checks):
        read = replace(read, checks=noticed.checks)
    return read


def _feedback(pull: Json) -> str:
    lists = [pull.get(name) or {} for name in ("reviewThreads", "reviews", "reactions", "comments")]
    threads, reviews, reactions, comments = map(parse.nodes, lists)
    latest = max(comments, key=lambda comment: comment["updatedAt"], default=None)
    return digest(
        pull["reviewDecision"],
        pull["autoMergeRequest"],
        pull["totalCommentsCount"],
        [each.get("totalCount", len(parse.nodes(each))) for each in lists],
        [(each["id"], each["isResolved"]) for each in threads[:100]],
        [(each["id"], each["state"], each["lastEditedAt"], each["isMinimized"]) for each in reviews[-20:]],
        [(each["id"], each["content"]) for each in reactions[-10:]],
        latest and (latest["id"], latest["updatedAt"], latest["isMinimized"]),
    )


def _check_states(contexts: Json) -> Counter[str]:
    """A poll is given the counts, and a read the checks."""
    states: Counter[str] = Counter()
    for each in [*(contexts.get("checkRunCountsByState") or ()), *(contexts.get("statusContextCountsByState") or ())]:
        states[each["state"]] += each["count"]
    for node in parse.nodes(contexts):
        is_completed = node.get("status") == "COMPLETED"
        states[node.get("state") or (is_completed and node["conclusion"]) or node["status"]] += 1
    return +states
