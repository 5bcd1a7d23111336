"""The investigate role."""

from typing import Annotated, Any

from pydantic import Field

from babysit import limits
from babysit.agents import jobs
from babysit.agents.models import Job
from babysit.agents.questions import RoleName, ToInvestigate
from babysit.agents.reading_tools import READ
from babysit.agents.roles import Refusal, Role, Shape, inline
from babysit.findings import artifacts, citations, coverage, gates, lint, placing, suggestions
from babysit.findings.citations import Citation
from babysit.findings.models import Assessment, Claim, Finding
from babysit.findings.packs import brief, selection
from babysit.findings.packs.values import Severity
from babysit.git import conventions, patches
from babysit.text import clip, one_line

INSTRUCTIONS = """\
Decide what this finding is. A comment is a claim, not a fact: most do not hold up, and a reviewer's
priority label decides nothing. Read the code before you judge, and follow it to its callers if need be.

Verdicts:
- candidate: it names a failure that running the code could show. Someone else will try to reproduce it, so
  choose this even if you doubt the claim or think that it is already fixed. The `hypothesis` is all that
  they get from you: the input or steps, the claimed result, and the correct result.
  A claim that some behaviour has no test is a candidate too. A proof has no network, but it has the databases
  that the project's CI has, and can have a browser. If it cannot be run after all, its author says so.
- confirmed: it is true, calls for a small change, and has no failure to run: an unused import, dead code, a
  typo, a doc, comment or type that contradicts the code, a linter's message. It rests on what you cite, search
  for or lint in this job, which is kept and shown. A claim that names a failure is a candidate, however plain.
- skip: a hypothetical that no real input reaches, a matter of taste, or no problem at all.
- disagree: a real concern, outside this pull request's scope or against the team's constraints.
- unsure: the behaviour is real, but only a person can say whether it is a bug or intended, or whether to make a
  larger change. End `reason` with the one question that they must answer.
- request: a person (not a bot) asks for a change that no run can prove, such as a rename.

For confirmed, skip and disagree, `reason` is posted to the reviewer once a person approves it. Write it to them,
in one to three plain sentences, and say only what you saw. It is public: quote no constraint, hint or note of
the team. For confirmed, state the fact in the past tense; Babysit adds the change.

For confirmed and request, if the comment has a suggestion block and `read_suggestion` shows that it is the right
and whole change, set `use_suggestion`, with a commit `message`. It is then drafted as it stands.

Cite the lines that your verdict rests on. Copy each exactly, having read its whole function in this job:
`read_file` with `line` gives just that. Line numbers in comments may be out of date.

Severity: critical (security, data corruption, a broken API), major (logic, error handling, production
impact) or minor (clarity, upkeep). Confirmed is always minor. A matter of style is confirmed only if `lint`
reports the file or you cite a written convention of the repository; set `style` for it. That the team has
turned on the bot which made the remark is no such convention.

If you come across another problem, which no claim states, put it in `noticed`. It is shown to the team alone.

If some of the claims have another cause than the first, list their ids in `split`; they are then
investigated apart, and your verdict covers the rest."""


class Result(Shape):
    verdict: Annotated[Assessment, inline(Assessment)]
    hypothesis: str | None = Field("", max_length=20_000)
    reason: str | None = Field("", max_length=20_000)
    severity: Severity | None = None
    rule: str | None = Field("", max_length=200, description="The id of a stack pack's rule, if one fits.")
    style: bool = Field(False, description="Whether the finding is a matter of style.")
    citations: list[Citation] = Field([], max_length=30)
    noticed: str | None = Field("", max_length=2_000, description="Another problem, which no claim states.")
    split: list[int] = Field([], description="Ids of claims that have another cause.")
    use_suggestion: bool = Field(False, description="Draft the comment's own suggestion block, with no fix job.")
    message: str | None = Field("", max_length=10_000, description="The commit message for that suggestion.")


def accept(job: Job, result: Result) -> dict[str, Any]:
    finding = Finding.of(job)
    claims = list(finding.claims.live().select_related("comment"))
    kept, objections = citations.check(job, result.citations)
    if result.verdict is Assessment.UNSURE and not result.citations:
        objections = []  # doubt needs no evidence
    staying = [claim for claim in claims if claim.pk not in result.split]
    seen: dict[str, Any] = {}
    if result.verdict is Assessment.CONFIRMED:
        result.severity = result.severity or "minor"
        seen = {"searches": artifacts.searches(job), "linted": artifacts.linted(job, staying)}
        objections = objections or gates.confirmation(result.severity, has_artifact=any([kept, *seen.values()]))
    objections += _severity_gate(job, result, finding, [citation["path"] for citation in kept])
    objections += _objections(result, finding, claims)
    if objections:
        raise Refusal("\n".join(objections))
    suggested = suggestions.patch(job, staying) if result.use_suggestion else ""
    with jobs.ending(job):
        if result.split:
            placing.split([claim for claim in claims if claim.pk in result.split], job.worker)
        _record(
            job,
            result.verdict,
            citations=kept,
            hypothesis=result.hypothesis or "",
            reason=result.reason or "",
            severity=result.severity or "",
            rule=result.rule or "",
            **seen,
        )
        if result.noticed and result.noticed.strip():
            told = f"Noticed on the way, and not checked: {result.noticed.strip()}"
            job.pull.record(told, by=job.worker, finding=finding.pk)
        if suggested:
            _draft(job, suggested, (result.message or "").strip())
    answer = {"verdict": result.verdict}
    return answer | {"patch": clip(suggested, limits.TOOL_OUTPUT)} if suggested else answer


def give_up(job: Job, reason: str) -> None:
    _record(job, Assessment.UNSURE, reason=f"The investigation reached no verdict. {reason}")


def background(job: Job) -> str:
    return brief.describe(_packs(job, Finding.of(job)))


def _packs(job: Job, finding: Finding) -> selection.Selection:
    """A finding that names no file could be about any that the pull request changes."""
    paths = [finding.path] if finding.path else job.pull.head_at(job.head).paths
    return selection.for_paths(job.pull, job.head, paths)


def _severity_gate(job: Job, result: Result, finding: Finding, cited: list[str]) -> list[str]:
    rating = gates.Rating(
        path=finding.path or next(iter(cited), ""),
        is_fault=result.verdict in (Assessment.CANDIDATE, Assessment.CONFIRMED),
        severity=result.severity or "",
        rule=result.rule or "",
        style=result.style,
    )
    rules = _packs(job, finding).rules if result.rule else {}
    return gates.severity(rating, rules) + gates.style(rating, rules, lint.reported(job), cited)


def _objections(result: Result, finding: Finding, claims: list[Claim]) -> list[str]:
    found = []
    ids = {claim.pk for claim in claims}
    if result.verdict is Assessment.CANDIDATE:
        if not (result.hypothesis or "").strip():
            found.append("A candidate needs a `hypothesis`: the input, the claimed result and the correct one.")
    elif not (result.reason or result.hypothesis or "").strip():
        found.append(f"Give the `reason` for {result.verdict}.")
    from_a_person = any(claim.comment and not claim.comment.is_bot for claim in claims)
    if result.verdict is Assessment.REQUEST and not from_a_person:
        found.append("Only a person can make a request. A bot's remark is confirmed if true, and skip if it is taste.")
    if result.use_suggestion and result.verdict not in (Assessment.CONFIRMED, Assessment.REQUEST):
        found.append("`use_suggestion` goes with confirmed or request. A claimed failure is proven before it is fixed.")
    if result.split and finding.pinned:
        found.append("A person grouped these claims, so they stay together. Leave `split` out.")
    elif result.split and not set(result.split) < ids:
        found.append(f"`split` takes some, not all, of this finding's claims: {sorted(ids)}.")
    return found


def _record(job: Job, verdict: Assessment, **facts: Any) -> None:
    finding = Finding.of(job)
    asked_in = job.asked(ToInvestigate).round
    finding.investigations.create(round=asked_in, job=job, verdict=verdict, checked_on=job.head, **facts)
    outcome = verdict.outcome
    why = one_line(facts.get("reason") or facts["hypothesis"], 200) if outcome else "A run could show it."
    job.pull.record(f"Investigated. {why}", by=job.worker, finding=finding.pk, outcome=outcome)


def _draft(job: Job, patch: str, message: str) -> None:
    """It is then checked like any other draft."""
    finding = Finding.of(job)
    message = message or f"Apply a reviewer's suggestion to {patches.parse(patch)[0].path}"
    message = conventions.styled(message, conventions.Kind.CHORE, conventional=job.pull.head_at(job.head).conventional)
    subject = message.splitlines()[0]
    covers = coverage.by_default(finding)
    finding.fixes.create(pull=job.pull, job=job, message=message, summary=subject, patch=patch, covers=covers)
    job.pull.record("Drafted the comment's own suggestion.", finding=finding.pk)


ROLE = Role(
    name=RoleName.INVESTIGATE,
    instructions=INSTRUCTIONS,
    tools=(*READ, lint.Lint, suggestions.ReadSuggestion),
    result=Result,
    accept=accept,
    background=background,
    give_up=give_up,
)
