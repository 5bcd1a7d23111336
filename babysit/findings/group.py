"""The group role."""

from collections.abc import Mapping, Sequence
from typing import Any

from babysit.agents import jobs
from babysit.agents.models import Job
from babysit.agents.questions import RoleName, ToGroup
from babysit.agents.reading_tools import ListFiles, ReadDiff, ReadFile, Search
from babysit.agents.roles import Refusal, Role, Shape
from babysit.findings import group_brief, placing, restating, sorting
from babysit.findings.claim_tools import ListFindings, ReadClaim
from babysit.findings.models import Claim, Finding
from babysit.findings.restating import Restatement

INSTRUCTIONS = """\
Sort the reviewers' comments into findings. A finding is the claims that share one cause, so that one change
would settle them all, even across lines, files and reviewers. The same kind of slip in two places is two
findings. A wrong merge can hide a bug, so when in doubt leave them apart. Do not judge whether a claim is true.

Nobody has read a claim marked "kept whole" yet. It may state no problem, one, or many. Praise, thanks, a
summary, a status note, a command for a bot and a bare "fixed" ask for nothing. An objection, a question or a
wish is a problem, in any language and after any thanks. A reply that you keep reopens its thread's finding.

Hand in only corrections. With `{}`, each claim below goes on as one problem, to be investigated and answered.
- restate: for a claim that asks for nothing, `{"claim": 7, "reason": "It only thanks the author."}`.
  For any claim that states several problems, or one among other matter, give each problem a title and the
  numbers of its paragraphs (¶), with its path, line and severity if the reviewer names them. Each paragraph
  must be in a problem or in `asks_nothing`: `{"claim": 8, "problems": [{"title": "Rounding loses a cent",
  "paragraphs": [2, 3]}], "asks_nothing": [1], "reason": "A greeting."}`. Where a finding has that problem
  already, give its id as `same_as`.
- merge: lists of finding ids that share a cause.
- split: lists of claim ids; each list leaves its finding and becomes a new one."""


class Result(Shape):
    merge: list[list[int]] = []
    split: list[list[int]] = []
    restate: list[Restatement] = []


def accept(job: Job, result: Result) -> dict[str, Any]:
    question = job.asked(ToGroup)
    with jobs.ending(job):
        for ids in filter(None, result.split):
            _split(job, ids)
        # By their claims, since a whole one can move when it is kept.
        merges = [[claim.pk for pk in ids for claim in _finding(job, pk).claims.live()] for ids in result.merge]
        waiting = _waiting(job)
        became = _restate(job, result.restate)
        for claim in waiting:
            if claim.pk not in became:
                claim.refresh_from_db()
                became[claim.pk] = [sorting.keep(claim, group_brief.due(claim, question), job.worker)]
        for ids in merges:
            _merge(job, ids, became)
    return {}


def give_up(job: Job, reason: str) -> None:
    for claim in _waiting(job):
        sorting.keep(claim, claim.unsorted, job.worker)


def _waiting(job: Job) -> list[Claim]:
    question = job.asked(ToGroup)
    whole = Claim.objects.live().filter(finding__pull=job.pull, whole=True).order_by("pk")
    return [claim for claim in whole if question.is_about(claim.pk)]


def _split(job: Job, claim_ids: list[int]) -> None:
    claims = [_claim(job, pk) for pk in claim_ids]
    if len({claim.finding_id for claim in claims}) > 1:
        raise Refusal(f"Claims {claim_ids} are in different findings. Split each finding on its own.")
    source = claims[0].finding  # before the split points the claims at their new finding
    placing.split(claims, job.worker)
    source.reopen("It was split.", job.worker)


def _restate(job: Job, restatements: Sequence[Restatement]) -> dict[int, list[Claim]]:
    """Returns what each claim became."""
    named = {problem.same_as for each in restatements for problem in each.problems if problem.same_as}
    findings = {pk: _finding(job, pk) for pk in named}
    for finding in findings.values():
        if finding.claims.live().filter(whole=True).exists():
            raise Refusal(f"Finding {finding.pk} is still whole, so `same_as` cannot name it. Use `merge`.")
    became: dict[int, list[Claim]] = {}
    for restatement in restatements:
        if restatement.claim in became:
            raise Refusal(f"Claim {restatement.claim} is restated twice. Give all its problems together.")
        if _was_sorted_meanwhile(job, restatement.claim):
            continue
        claim = _claim(job, restatement.claim)
        due = group_brief.due(claim, job.asked(ToGroup))
        became[claim.pk] = restating.apply(claim, restatement, due, findings, job.worker)
    return became


def _was_sorted_meanwhile(job: Job, pk: int) -> bool:
    """It was withdrawn, or a person cleared it, which is no fault of the result."""
    return pk in (job.asked(ToGroup).claims or ()) and not Claim.objects.live().filter(pk=pk).exists()


def _merge(job: Job, claim_ids: Sequence[int], became: Mapping[int, Sequence[Claim]]) -> None:
    """A claim that became several is left out, since they have different causes."""
    heirs = [became[pk][0].pk for pk in claim_ids if len(became.get(pk, ())) == 1]
    claims = Claim.objects.live().filter(pk__in=[*claim_ids, *heirs], whole=False)
    findings = list(job.pull.findings.filter(claims__in=claims, pinned=False).distinct().order_by("pk"))
    for other in findings[1:]:
        placing.merge(findings[0], other, job.worker)


def _claim(job: Job, pk: int) -> Claim:
    claim = Claim.objects.live().filter(finding__pull=job.pull, pk=pk).first()
    if not claim:
        raise Refusal(f"This pull request has no open claim {pk}. Use the ids in the brief.")
    _finding(job, claim.finding_id)
    return claim


def _finding(job: Job, pk: int) -> Finding:
    finding = job.pull.findings.filter(pk=pk, claims__in=Claim.objects.live()).first()
    if not finding:
        raise Refusal(f"This pull request has no open finding {pk}. `list_findings` has those that it has.")
    if finding.pinned:
        raise Refusal(f"A person grouped finding {pk}. Leave it as it is.")
    return finding


ROLE = Role(
    name=RoleName.GROUP,
    instructions=INSTRUCTIONS,
    tools=(ReadFile, Search, ListFiles, ReadDiff, ReadClaim, ListFindings),
    result=Result,
    accept=accept,
    material=group_brief.material,
    give_up=give_up,
)
