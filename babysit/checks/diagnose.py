"""The diagnose role."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field

from babysit import limits
from babysit.agents import jobs
from babysit.agents.models import Job
from babysit.agents.questions import RoleName, ToDiagnose, ToFixFailure
from babysit.agents.reading_tools import READ
from babysit.agents.roles import Role, Shape, Tool, inline
from babysit.checks.models import Blame, JobLog
from babysit.git import history
from babysit.pulls import access
from babysit.text import clip, count, fenced, lines

INSTRUCTIONS = """\
A check failed on this pull request. Say why, from its log and the code.

- branch: this pull request's own change causes it. Someone else will draft a fix from your `reason`, so name
  the file and what is wrong.
- flaky: it has nothing to do with the code, and running it again would probably pass: a network error, a lost
  runner, a race in a test that this pull request does not touch. A failed assertion is seldom flaky.
- stale_base: the base branch has since changed in a way that mends it, so the branch needs updating.
- unsure: the log does not say."""


class Result(Shape):
    model_config = ConfigDict(extra="ignore")  # a quote from the log is welcome, and is kept in the transcript

    verdict: Annotated[Blame, inline(Blame)]
    reason: str = Field("", max_length=20_000)


class ReadLog(Tool):
    """Read more of the failed job's log: 300 lines from `start`, or by default the last 300."""

    name = "read_log"
    start: int | None = Field(None, ge=1)

    def use(self, job: Job) -> dict[str, Any]:
        rows = lines(_log(job).text)
        start = self.start or max(1, len(rows) - 299)
        text = clip("\n".join(rows[start - 1 : start + 299]), limits.TOOL_OUTPUT)
        return {"lines_in_log": len(rows), "start": start, "text": text}


def quote_failure(job: Job) -> str:
    """For a diagnose job, and for the fix job that follows one."""
    log = _log(job)
    diagnosis = job.pull.diagnoses.filter(head=job.head, cause=_cause(job)).last()
    quoted = f"## The failed check\n{fenced(log.name)}\nIts log, cut to the failure:\n{fenced(log.excerpt)}"
    if diagnosis:
        quoted += f"\nThe diagnosis:\n{fenced(diagnosis.reason)}"
    return quoted


def material(job: Job) -> str:
    base = job.pull.snapshot.base
    mirror = access.mirror(job.pull, job.head, base)
    behind = len(history.commits(mirror, job.head, base))
    news = ""
    if behind:
        subjects = history.subjects(mirror, f"{job.head}..{base}", 30)
        news = "\n" + fenced("\n".join(subjects))
    return f"{quote_failure(job)}\n\n## The base branch\nIt has {count(behind, 'commit')} that this branch lacks.{news}"


def accept(job: Job, result: Result) -> dict[str, Any]:
    with jobs.ending(job):
        record(job, result.verdict, result.reason)
    return {"verdict": result.verdict}


def record(job: Job, verdict: Blame, reason: str) -> None:
    job.pull.diagnoses.create(job=job, head=job.head, cause=_cause(job), verdict=verdict, reason=reason)
    job.pull.record(f"Diagnosed {_log(job).name}: {verdict.replace('_', ' ')}. {reason}", by=job.worker)


def _cause(job: Job) -> str:
    question = job.question
    assert isinstance(question, ToDiagnose | ToFixFailure)
    return question.cause


def _log(job: Job) -> JobLog:
    return job.pull.job_logs.filter(cause=_cause(job)).latest("pk")


ROLE = Role(
    name=RoleName.DIAGNOSE,
    instructions=INSTRUCTIONS,
    tools=(*READ, ReadLog),
    result=Result,
    accept=accept,
    material=material,
    give_up=lambda job, reason: record(job, Blame.UNSURE, reason),
)
