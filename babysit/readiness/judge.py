"""The judge role."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from babysit.agents import jobs
from babysit.agents.models import Job
from babysit.agents.questions import RoleName, ToJudge
from babysit.agents.roles import Refusal, Role, Shape, inline
from babysit.pulls.models import Pull, Site
from babysit.readiness import judging, reviews
from babysit.readiness.judging import HeadReview
from babysit.readiness.outputs import Kind
from babysit.readiness.values import Completion
from babysit.text import fenced

MOST_OUTPUTS = 60
INSTRUCTIONS = """\
Say whether what this reviewer has produced on this head accounts for its review.

- finished: an item is its review of this head, or its word that it found nothing. Cite that item.
- stopped: it ended without reviewing. A timeout, a skip, or a notice about a rate limit or quota means this,
  even on a green check. Cite that item.
- outstanding: nothing here accounts for a review yet.

A 👀 or a "reviewing…" note shows that a review started, never that it is still running: bots leave them
there for ever. An unrelated check from the same app accounts for nothing. Cite items by their URLs; a
reaction's is the pull request's."""


class Result(Shape):
    verdict: Annotated[Completion, inline(Completion)]
    cites: list[str] = Field([], max_length=50)
    reason: str = Field("", max_length=5_000)


def find(pull: Pull, reviewer: str, evidence: str) -> HeadReview:
    for review in reviews.on_head(pull, Site.load().known_bots.split()):
        if review.reviewer.key == reviewer and review.reviewer.evidence == evidence:
            return review
    raise jobs.JobEnded("What that reviewer has produced has changed since. Look again.")


def record(pull: Pull, review: HeadReview, verdict: Completion, cites: Sequence[str], reason: str, by: object) -> None:
    who = review.reviewer
    objection = judging.objection(verdict, cites, who)
    if objection:
        raise Refusal(objection)
    pull.judgments.create(
        reviewer=who.key,
        head=pull.head,
        evidence=who.evidence,
        verdict=verdict,
        cites=list(cites),
        reason=reason,
        by=str(by),
    )
    pull.record(f"Judged the review by {who.name}: {verdict}. {reason}".strip(), by=by)
    reviews.measure(pull, Site.load().known_bots.split())


def material(job: Job) -> str:
    review = _in_question(job.pull, job)
    who = review.reviewer
    waited = (review.now - review.since).total_seconds()
    pace = reviews.pace(who.key, job.pull.repository)
    usual = "not measured yet"
    if pace:
        usual = f"median {pace.median:.0f} s, p90 {pace.p90:.0f} s, over {pace.count} reviews"
    threads_last = sorted(who.answers, key=lambda output: output.kind == Kind.THREAD)  # so that they are cut first
    items = []
    for output in threads_last[:MOST_OUTPUTS]:
        ended = "ended" if output.ended else "not ended"
        items.append(f"{output.kind}, {ended}, {output.urls[0]}\n  {output.text}")
    return (
        f"## The reviewer\n{who.name} ({who.key}) is waited for because {who.expected}. The wait began "
        f"{waited:.0f} s ago. Its time to review here: {usual}.\n"
        "On this head, and since any request to it, it has produced:\n"
    ) + fenced("\n".join(items))


def accept(job: Job, result: Result) -> dict[str, Any]:
    with jobs.ending(job):
        pull = Pull.current(job.pull_id)
        record(pull, _in_question(pull, job), result.verdict, result.cites, result.reason, job.worker)
    return {"verdict": result.verdict}


def _in_question(pull: Pull, job: Job) -> HeadReview:
    question = job.asked(ToJudge)
    return find(pull, question.reviewer, question.evidence)


ROLE = Role(name=RoleName.JUDGE, instructions=INSTRUCTIONS, tools=(), result=Result, accept=accept, material=material)
