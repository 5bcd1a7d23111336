"""The group role."""

from typing import Any

from pydantic import Field

from babysit.agents import jobs
from babysit.agents.models import Job
from babysit.agents.questions import RoleName
from babysit.agents.reading_tools import READ
from babysit.agents.roles import Refusal, Role, Shape
from babysit.bots.values import Stated
from babysit.findings import intake, placing
from babysit.findings.models import Claim, Finding
from babysit.findings.quoting import quote_claims

INSTRUCTIONS = """\
Check how the reviewers' claims were grouped into findings. A finding is the claims that share one cause, so
that one change would settle them all, even across lines, files and reviewers. The same kind of slip in two
places is two findings. A wrong merge can hide a bug, so when in doubt leave them apart. Do not judge whether
a claim is true.

Hand in only corrections; `{}` accepts the proposal.
- merge: lists of finding ids that share a cause.
- split: lists of claim ids; each list leaves its finding and becomes a new one.
- restate: for a claim marked "kept whole", the separate problems that its text states. An empty list says
  that it states none, as a summary or a thank-you does; give the reason."""


class Part(Shape):
    title: str = Field(min_length=1)
    text: str = Field(min_length=1, description="The reviewer's own words about this problem.")
    path: str = ""
    line: int | None = Field(None, ge=1)


class Restatement(Shape):
    claim: int
    problems: list[Part] = Field(max_length=200)
    reason: str = ""


class Result(Shape):
    merge: list[list[int]] = []
    split: list[list[int]] = []
    restate: list[Restatement] = []


def material(job: Job) -> str:
    findings = job.pull.findings.filter(claims__in=Claim.objects.live()).distinct().order_by("pk")
    room = max(300, 200_000 // max(1, len(findings)))
    sections = []
    for finding in findings:
        note = " (grouped by a person; leave it as it is)" if finding.pinned else ""
        claims = quote_claims(finding.claims.live(), min(room, 1_500), room_if_whole=room)
        sections.append(f"## Finding {finding.pk}{note}\n{claims}")
    return "\n\n".join(sections)


def accept(job: Job, result: Result) -> dict[str, Any]:
    with jobs.ending(job):
        for ids in filter(None, result.split):
            _split(job, ids)
        for ids in filter(None, result.merge):
            _merge(job, ids)
        for restatement in result.restate:
            _restate(job, restatement)
    return {}


def _split(job: Job, claim_ids: list[int]) -> None:
    claims = [_claim(job, pk) for pk in claim_ids]
    if len({claim.finding_id for claim in claims}) > 1:
        raise Refusal(f"Claims {claim_ids} are in different findings. Split each finding on its own.")
    source = claims[0].finding  # before the split points the claims at their new finding
    placing.split(claims, job.worker)
    source.reopen("It was split.", job.worker)


def _merge(job: Job, finding_ids: list[int]) -> None:
    oldest, *others = [_finding(job, pk) for pk in sorted(set(finding_ids))]
    for other in others:
        placing.merge(oldest, other, job.worker)


def _restate(job: Job, restatement: Restatement) -> None:
    claim = _claim(job, restatement.claim)
    if not claim.whole:
        raise Refusal(f"Claim {claim.pk} was not kept whole, so it stands as it is.")
    if not restatement.problems and not restatement.reason.strip():
        raise Refusal(f"Give the reason why claim {claim.pk} states no problem.")
    claim.set_aside = restatement.reason.strip() or "It was restated as separate claims."
    claim.save(update_fields=["set_aside"])
    job.pull.record(f"Set a claim aside: {claim.set_aside}", by=job.worker, finding=claim.finding_id)
    arrivals = []
    for problem in restatement.problems:
        part = intake.new_claim(Stated(**problem.model_dump()), claim.comment, claim.commit)
        part.key = claim.key  # so that it is retired with the text that it came from
        arrivals.append(placing.Arrival(part))
    placing.place(job.pull, arrivals)


def _claim(job: Job, pk: int) -> Claim:
    claim = Claim.objects.live().filter(finding__pull=job.pull, pk=pk).first()
    if not claim:
        raise Refusal(f"This pull request has no open claim {pk}. Use the ids in the brief.")
    _finding(job, claim.finding_id)
    return claim


def _finding(job: Job, pk: int) -> Finding:
    finding = job.pull.findings.filter(pk=pk, claims__in=Claim.objects.live()).first()
    if not finding:
        raise Refusal(f"This pull request has no open finding {pk}. Name each in one list only.")
    if finding.pinned:
        raise Refusal(f"A person grouped finding {pk}. Leave it as it is.")
    return finding


ROLE = Role(name=RoleName.GROUP, instructions=INSTRUCTIONS, tools=READ, result=Result, accept=accept, material=material)
