"""The prove role, and proofs that people bring."""

from typing import Any

from babysit.agents import jobs
from babysit.agents.models import Job
from babysit.agents.questions import RoleName
from babysit.agents.reading_tools import READ
from babysit.agents.roles import Refusal, Role
from babysit.agents.working_tools import RunCommand, checked_files
from babysit.environments import briefing, obstacles
from babysit.environments.environment import NO_BROWSER
from babysit.environments.models import Obstacle
from babysit.errors import Problem
from babysit.findings import coverage, placing
from babysit.findings.models import Claim, Finding
from babysit.git import conventions, trees
from babysit.outcomes import Outcome
from babysit.proofs import drafts, faults, shared, trials
from babysit.proofs.models import Fix, FixCheck, Proof, Verdict
from babysit.proofs.proposing import INSTRUCTIONS
from babysit.proofs.proposing import Result as Result
from babysit.pulls import access
from babysit.pulls.changes import changing
from babysit.text import fenced


def examine(proof: Proof, head: str) -> trials.Judged:
    """Run a proof that was handed in. Nothing but its runs is saved."""
    reason = proof.unable or overwritten(proof, head)
    if reason:
        proof.unable = reason  # or a later head would run it
        return trials.Judged(proof, Verdict(head=head, outcome=Outcome.UNABLE, reason=reason))
    return trials.judge(proof, head)


def build(finding: Finding, head: str, result: Result, author: object, job: Job | None = None) -> Proof:
    proof = Proof(finding=finding, round=finding.round, job=job, author=str(author))
    proof.covers = _covered(finding, result.covers, by_an_agent=job is not None)
    if result.unable:
        proof.unable = result.unable
        if result.by_hand:
            proof.by_hand = result.by_hand.model_dump()
        else:
            proof.obstacle = _likely_obstacle(finding, job)
        return proof
    mirror = access.mirror(finding.pull, head)
    existing = mirror.files(head)
    files = checked_files(result.files, existing)
    proof.command = result.command
    proof.shows = result.shows.strip()
    proof.conditions = result.conditions.strip()
    if result.fault:
        fault = faults.checked_fault(mirror, head, result.fault)
        proof.fault = fault.text
        proof.target = fault.path
        proof.patch = faults.checked_test(mirror, head, files, result.patch or "")
        return proof
    proof.files = files
    proof.target = trees.check_path(result.target, existing) if result.target else finding.path
    proof.fails_with = result.fails_with
    proof.passes_with = result.passes_with
    proof.flip = result.flip or ""
    proof.timing = result.timing
    proof.browser = result.browser
    return proof


def overwritten(proof: Proof, head: str) -> str:
    """An objection, if the proof's files would replace any of the repository's."""
    mirror = access.mirror(proof.finding.pull, head)
    if proof.target in proof.files:
        return f"The target was changed: the proof writes {proof.target}. A proof may only add other, new files."
    for path, text in proof.files.items():
        if path in mirror.files(head) and mirror.read(head, path) != text.encode():
            return f"{path} exists. A proof may only add new files."
    return ""


def bring(finding: Finding, result: Result, author: object) -> Verdict:
    """A proof from a person, in place of any waiting job or earlier proof."""
    if not finding.pull.head:
        raise Problem("The pull request has not been read yet. Run `babysit sync` first.")
    judged = examine(build(finding, finding.pull.head, result, author), finding.pull.head)
    with changing(finding.pull):
        finding.take_as_claimed()
        judged.save(author)
        _split_off_the_rest(judged.proof, result, author)
    return judged.verdict


def accept(job: Job, result: Result) -> dict[str, Any]:
    judged = examine(build(Finding.of(job), job.head, result, job.worker, job), job.head)
    verdict = judged.verdict
    proof_is_at_fault = verdict.outcome == Outcome.UNABLE and not result.unable and not verdict.obstacle
    if proof_is_at_fault:
        raise _sent_back(job, judged)
    test = _test_as_draft(job, judged, result.message)
    with jobs.ending(job):
        judged.save(job.worker)
        if test:
            fix, checked = test
            fix.save()
            checked.save(fix)
            job.pull.record(f"Drafted a fix: {fix.message.splitlines()[0]}", by=job.worker, finding=job.finding)
        _split_off_the_rest(judged.proof, result, job.worker)
    return {"outcome": verdict.outcome, "reason": verdict.reason, "observed": verdict.observed}


def give_up(job: Job, reason: str) -> None:
    proof = build(Finding.of(job), job.head, Result(unable=reason[:20_000]), job.worker, job)
    examine(proof, job.head).save()


def quote_proof(proof: Proof) -> str:
    if proof.fault:
        parts = [f"A test is missing. The project's suite must catch this fault:\n{fenced(proof.fault, 'diff')}"]
        parts += [f"The test that was written for it:\n{fenced(proof.patch, 'diff')}"] if proof.patch else []
        return "\n".join(parts)
    parts = [f"Command:\n{fenced(proof.command)}"]
    parts += [f"File {path}:\n{fenced(text)}" for path, text in proof.files.items()]
    parts.append(fenced(f"fails_with: {proof.fails_with}\npasses_with: {proof.passes_with}\ntarget: {proof.target}"))
    parts += ["It needs `browser`."] if proof.browser else []
    return "\n".join(parts)


def material(job: Job) -> str:
    own = Proof.objects.filter(finding=job.finding, rejected=False, unable="")
    earlier = max([*own, *shared.proofs(Finding.of(job))], key=lambda proof: proof.pk, default=None)
    parts = [briefing.describe(job.pull, job.head, job.path)]
    if earlier:
        parts.append(f"## An earlier proof, to reuse if it fits\n{quote_proof(earlier)}")
    return "\n\n".join(parts)


def _sent_back(job: Job, judged: trials.Judged) -> Refusal:
    judged.proof.rejected = True
    with changing(job.pull):
        judged.save(announce=False)
    observed = judged.verdict.observed
    return Refusal(judged.verdict.reason + (f"\nOutput on the head:\n{fenced(observed)}" if observed else ""))


def _test_as_draft(job: Job, judged: trials.Judged, message: str) -> tuple[Fix, drafts.Checked] | None:
    """A missing test is its own fix, once the project's suite is seen to run it."""
    proof = judged.proof
    if not proof.fault or judged.verdict.outcome != Outcome.REPRODUCED:
        return None
    message = message.strip() or f"Add a test for {proof.target}"
    message = conventions.styled(message, conventions.Kind.TEST, conventional=job.pull.head_at(job.head).conventional)
    fix = Fix(pull=job.pull, finding_id=job.finding, job=job, proof=proof, message=message, patch=proof.patch)
    checked = drafts.check(fix, job.head)
    if checked.check.state == FixCheck.State.UNSOUND:
        judged.verdict.outcome = Outcome.UNABLE
        judged.verdict.reason = f"The new test must be part of the project's suite. {checked.check.reason}"
        judged.runs += checked.runs
        raise _sent_back(job, judged)
    fix.observed = checked.observed
    return fix, checked


def _likely_obstacle(finding: Finding, job: Job | None) -> Obstacle | None:
    """The want of a browser stops only a prover who asked for one."""
    uncleared = obstacles.uncleared(finding.pull.repository)
    asked_for_one = job is not None and job.calls.filter(failed=True, arguments__browser=True).exists()
    return (uncleared if asked_for_one else uncleared.exclude(key=NO_BROWSER)).first()


def _covered(finding: Finding, named: list[int], *, by_an_agent: bool) -> list[int]:
    if not named:
        return coverage.by_default(finding)
    live = finding.claims.live().in_bulk()
    if not live.keys() >= set(named):
        raise Problem(f"`covers` takes ids of this finding's claims: {sorted(live)}.")
    covered = coverage.of(live[pk] for pk in named)
    leaves_some_out = not all(claim.is_among(covered) for claim in live.values())
    if leaves_some_out and finding.pinned and by_an_agent:
        raise Refusal("A person grouped these claims. Cover them all, or hand in `unable` and say how they differ.")
    return covered


def _split_off_the_rest(proof: Proof, result: Result, by: object) -> None:
    """Claims that the proof leaves out need a ruling of their own."""
    live = list(Claim.objects.live().filter(finding=proof.finding_id).select_related("finding"))
    rest = [claim for claim in live if not claim.is_among(proof.covers)]
    if result.covers and 0 < len(rest) < len(live):
        placing.split(rest, by)


ROLE = Role(
    name=RoleName.PROVE,
    instructions=INSTRUCTIONS,
    tools=(*READ, RunCommand),
    result=Result,
    accept=accept,
    material=material,
    give_up=give_up,
)
