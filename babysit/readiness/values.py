"""What readiness is told in. The values are in the status document, so they stay as they are."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

READY = "Looks ready. Your call to merge."


class State(StrEnum):
    READY = auto()
    WAITING = auto()
    BLOCKED = auto()
    UNKNOWN = auto()
    MERGED = auto()
    CLOSED = auto()


class Move(StrEnum):
    """Who or what must act next."""

    YOU = "you"
    AUTHOR = "the author"
    REVIEWER = "a reviewer"
    MAINTAINER = "a maintainer"
    BABYSIT = "Babysit"
    AUTOMATION = "automation"
    TIME = "time"

    @property
    def needs_a_person(self) -> bool:
        return self in (Move.YOU, Move.AUTHOR, Move.REVIEWER, Move.MAINTAINER)


class Code(StrEnum):
    """The kinds of reason. docs/readiness.md says what each means."""

    # Reading GitHub
    NOT_READ = auto()
    UNREADABLE = auto()
    STALE = auto()
    NOT_QUIET = auto()
    # The branch
    DRAFT = auto()
    CONFLICTS = auto()
    RESOLVING = auto()
    RESOLVE_BY_HAND = auto()
    MERGEABILITY_UNKNOWN = auto()
    BEHIND = auto()
    PARENT_OPEN = auto()
    PARENT_ENDED = auto()
    BLOCKED_BY_RULES = auto()
    IN_MERGE_QUEUE = auto()
    SECURITY_ALERT = auto()
    # CI
    CHECKS_UNREADABLE = auto()
    CHECK_RUNNING = auto()
    CHECK_FAILED = auto()
    REQUIRED_CHECK_MISSING = auto()
    NO_CHECKS = auto()
    WORKFLOW_HELD = auto()
    WORKFLOW_RUNNING = auto()
    DIAGNOSING = auto()
    RERUNS_SPENT = auto()
    CHECK_ACTION = auto()
    # Reviewers
    CHANGES_REQUESTED = auto()
    APPROVAL_MISSING = auto()
    REVIEWER_STOPPED = auto()
    REVIEWER_UNJUDGED = auto()
    REVIEWER_MISSING = auto()
    REVIEWER_OUTSTANDING = auto()
    WAITING_FOR_REVIEWER = auto()
    THREAD_OPEN = auto()
    PERMISSION_UNKNOWN = auto()
    # Findings
    FINDING_OPEN = auto()
    BUG_BELOW = auto()
    NO_AGENT = auto()
    DECISION_NEEDED = auto()
    APPROVAL_NEEDED = auto()
    ENVIRONMENT = auto()
    # Babysit's own work
    PAUSED = auto()
    BRAKED = auto()
    STUCK = auto()
    RETRYING = auto()
    REVIEWING = auto()
    PUSH_HELD = auto()
    WRITE_HELD = auto()
    DELIVERING = auto()


class Completion(StrEnum):
    """A judgment of whether a reviewer's outputs account for its review."""

    FINISHED = auto()
    STOPPED = auto()
    OUTSTANDING = auto()


@dataclass(frozen=True)
class Reason:
    """An unmet condition, and whose move it is."""

    code: Code
    text: str
    move: Move
    waiver: str = ""  # the key under which a person can waive it
    url: str = ""
    until: datetime | None = None  # when the clock alone will change it


@dataclass(frozen=True)
class Readiness:
    state: State
    reasons: tuple[Reason, ...] = ()
