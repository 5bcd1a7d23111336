"""Which part of a pull request has changed, told from two fingerprints."""

from collections import Counter
from dataclasses import astuple, dataclass, fields
from enum import Enum, auto
from typing import Self

from babysit.github.client import Json
from babysit.github.parse import dig
from babysit.text import digest

CHANGED = ""  # in place of a digest, where all that is known is that it is another
UNFINISHED = {"EXPECTED", "IN_PROGRESS", "PENDING", "QUEUED", "REQUESTED", "WAITING"}
# Only checks, reviews and the branch's rules move a pull request between these.
MERGEABLE_STATES = {"BLOCKED", "CLEAN", "HAS_HOOKS", "UNSTABLE"}
_OF_FEEDBACK = (
    "reviewDecision",
    "autoMergeRequest",
    "isInMergeQueue",
    "totalCommentsCount",
    "threadOutline",
    "commentOutline",
    "reviewOutline",
    "reactionOutline",
)


class Part(Enum):
    MERGEABILITY = auto()  # the fingerprint itself holds it, and every read brings it too
    CHECKS = auto()
    FEEDBACK = auto()  # all but the checks, the branch's rules and the stack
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
    rollup = pull["statusCheckRollup"]
    states = _check_states(dig(rollup, "outline") or {})
    return Fingerprint(
        head=pull["headRefOid"],
        identity=digest(pull["url"], pull["state"], pull["isDraft"], pull["baseRefName"]),
        updated_at=pull["updatedAt"],
        feedback=_feedback(pull),
        checks=digest(dig(rollup, "commit", "oid"), dig(rollup, "state"), states),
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


def _feedback(pull: Json) -> str:
    return digest([pull[name] for name in _OF_FEEDBACK])


def _check_states(outline: Json) -> dict[str, int]:
    """How many checks are in each state."""
    counts = [*(outline.get("checkRunCountsByState") or ()), *(outline.get("statusContextCountsByState") or ())]
    states: Counter[str] = Counter()
    for each in counts:
        states[each["state"]] += each["count"]
    return {state: count for state, count in states.items() if count}
