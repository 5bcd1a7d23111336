"""What can be missing: a job for an agent or a person, or a task for Babysit itself."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from babysit.agents.questions import Question
from babysit.text import digest


class TaskKind(StrEnum):
    """The comments name each one's subject."""

    READ = "read"
    READ_LOG = "read_log"  # a failed check
    JOB = "job"  # a job, for the agent that Babysit starts
    PROVE = "prove"  # a proof
    TRACE = "trace"  # a proof
    CHECK_FIX = "check_fix"  # a fix
    CHECK_MERGE = "check_merge"  # a resolution
    CHECK_CITATIONS = "check_citations"
    TRYOUT = "tryout"  # a tryout
    VERIFY = "verify"
    DELIVER = "deliver"
    NOTIFY = "notify"  # a notice


@dataclass(frozen=True)
class TaskNeed:
    kind: TaskKind
    subject: int = 0


@dataclass(frozen=True)
class JobNeed:
    question: Question
    head: str
    finding: int | None = None

    @cached_property
    def key(self) -> str:
        return digest(self.question.role, self.head, self.finding, self.question.stored())


Need = JobNeed | TaskNeed
