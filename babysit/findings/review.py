"""The review role: Babysit's own review of a pull request. Nothing of it is posted."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from babysit.agents import jobs
from babysit.agents.models import Job
from babysit.agents.questions import RoleName, ToReview
from babysit.agents.reading_tools import READ
from babysit.agents.roles import Refusal, Role, Shape
from babysit.bots.values import Stated
from babysit.findings import citations, gates, intake, lint, placing
from babysit.findings.citations import Citation
from babysit.findings.models import Claim, Remark, Review
from babysit.findings.packs import brief, selection
from babysit.findings.packs.values import Rule, Severity
from babysit.pulls.models import Pull
from babysit.text import fenced, one_line

FILES_PER_JOB = 15
CHANCES = 2  # refusals, after which what still fails a gate is downgraded, made a question or left out
INSTRUCTIONS = """\
Review the files listed under "Your part" for faults that this pull request brings in. Start with `read_diff`,
then read each changed function whole, and follow it to its callers. Run `lint` before you say anything about
style or types.

Each claim is one problem, with the input that shows it and what goes wrong: someone else will try to
reproduce it. Cite the lines that it rests on, copied exactly, having read their whole function in this job.
Severity is critical (security, data corruption, a broken API), major (logic, error handling, production
impact) or minor (clarity, upkeep). What you cannot settle from the code goes under `questions`. Finding
nothing is a good result: hand in `{}`."""


class Question(Shape):
    path: str = Field("", max_length=1_000)
    line: int | None = Field(None, ge=1, le=10**9)
    title: str = Field(max_length=1_000)
    text: str = Field("", max_length=20_000)


class Raised(Question):
    severity: Severity | None = None
    rule: str = Field("", description="The id of the stack pack's rule that it breaks, if there is one.")
    style: bool = False
    citations: list[Citation] = Field([], max_length=30)


class Result(Shape):
    claims: list[Raised] = Field([], max_length=100)
    questions: list[Question] = Field([], max_length=100)


def request(pull: Pull, by: object) -> Review:
    paths = pull.latest_head.paths
    parts = [paths[start : start + FILES_PER_JOB] for start in range(0, len(paths), FILES_PER_JOB)]
    return pull.own_reviews.create(parts=parts, asked_by=str(by))


def background(job: Job) -> str:
    return brief.describe(selection.for_paths(job.pull, job.head, job.asked(ToReview).paths))


def material(job: Job) -> str:
    return "## Your part\n" + fenced("\n".join(job.asked(ToReview).paths))


def accept(job: Job, result: Result) -> dict[str, Any]:
    paths = job.asked(ToReview).paths
    rules = selection.for_paths(job.pull, job.head, paths).rules
    remarks = [_gated(job, raised, rules) for raised in result.claims]
    failed = [remark for remark in remarks if remark.why]
    objections = [f"{remark.label}: {remark.why}" for remark in failed]
    # Kept even if the next try leaves them out, since the report says what the gates dropped.
    earlier = Remark.objects.filter(job=job, title__in=[remark.title for remark in remarks])
    if failed and job.refusals < CHANCES:
        earlier.delete()
        for remark in failed:
            remark.kind = Remark.Kind.DROPPED
        Remark.objects.bulk_create(failed)
        raise Refusal("\n".join(objections))
    with jobs.ending(job):
        earlier.delete()
        claimed = [remark for remark in remarks if remark.kind == Remark.Kind.CLAIM]
        for remark in claimed:
            remark.claim = _claim(job, remark)
        placing.place(job.pull, [placing.Arrival(remark.claim) for remark in claimed if remark.claim])
        questions = [_remark(job, question, Remark.Kind.QUESTION) for question in result.questions]
        Remark.objects.bulk_create([*remarks, *questions])
        job.pull.record(f"Reviewed {len(paths)} files, and raised {len(claimed)}.", by=job.worker)
    return {"claims": len(claimed), "not_passed": objections}


def _claim(job: Job, remark: Remark) -> Claim:
    stated = Stated(
        text=f"{remark.title}\n\n{remark.text}".strip(),
        title=remark.title,
        path=remark.path,
        line=remark.line,
        severity=remark.severity,
        category=remark.rule,
    )
    return intake.new_claim(stated, None, job.head)


def _gated(job: Job, raised: Raised, rules: Mapping[str, Rule]) -> Remark:
    """Invented code is left out, what lacks support becomes a question, and a wrong severity is lowered."""
    kept, objections = citations.check(job, raised.citations)
    rating = gates.Rating(
        path=raised.path, is_fault=True, severity=raised.severity or "", rule=raised.rule, style=raised.style
    )
    fatal = gates.form(raised.path, raised.line, raised.title)
    fatal += [each for each in objections if each.startswith("Echo")]
    fatal += gates.style(rating, rules, lint.reported(job), [citation["path"] for citation in kept])
    if not any(citation["path"] == raised.path for citation in kept):
        objections.append(f"Evidence: cite a line of {raised.path}.")
    if fatal:
        kind = Remark.Kind.DROPPED
    elif objections:
        kind = Remark.Kind.QUESTION
    else:
        kind = Remark.Kind.CLAIM
    remark = _remark(job, raised, kind)
    misrated = gates.severity(rating, rules)
    if misrated:
        remark.severity = "minor"
    else:
        remark.severity = rating.severity
        remark.rule = raised.rule
    remark.why = " ".join(fatal or objections or misrated)
    return remark


def _remark(job: Job, said: Question, kind: Remark.Kind) -> Remark:
    return Remark(
        review_id=job.asked(ToReview).review,
        job=job,
        kind=kind,
        path=said.path,
        line=said.line,
        title=one_line(said.title, 200),
        text=said.text,
    )


ROLE = Role(
    name=RoleName.REVIEW,
    instructions=INSTRUCTIONS,
    tools=(*READ, lint.Lint),
    result=Result,
    accept=accept,
    material=material,
    background=background,
)
