"""The fix role."""

from typing import Any, Self

from pydantic import Field, model_validator

from babysit import limits
from babysit.agents import jobs
from babysit.agents.models import Edits, Job
from babysit.agents.questions import ForDraft, RoleName, ToFixFinding
from babysit.agents.reading_tools import READ
from babysit.agents.roles import Refusal, Role, Shape
from babysit.agents.working_tools import EDIT, LONGEST_COMMAND, RunCommand, handed_in
from babysit.environments import briefing
from babysit.findings import coverage
from babysit.findings.models import Finding
from babysit.git import conventions, history
from babysit.outcomes import Outcome
from babysit.proofs import drafts, prove, trials
from babysit.proofs.models import Fix, FixCheck, Proof
from babysit.pulls import access
from babysit.text import clip, fenced

NOTHING_RUN = "It applies, and nothing was run. The project's own checks run on it after approval, before the push."
INSTRUCTIONS = """\
Draft the smallest change that removes the cause, in the style of the code around it. Change nothing else,
and keep to the team's constraints. A person will read the diff before anything is pushed.

- Edit with `edit_file` and `write_file`, and try the result with `run`. Or hand in a unified diff as `patch`.
- If there is a proof, it must pass on your change, unaltered. Its files are in place for `run`; they are not
  committed. Only if the fix must change a signature, hand in an amended `proof`, which must still fail on
  the head.
- If there is a proof and the project has tests, add a regression test among them, and give the command that runs
  it as `test`. The engine checks that it fails without the fix and passes with it. Weaken or delete no test.
- Write `message` as a commit message in the style of the repository's log, with no sign-off.
- `summary` is one sentence for the reviewer: what the commit changes, and what it leaves out of their remark.
- If no change is right, or it needs a person's choice, hand in {"unable": "why, and the question for them"}."""


class Result(Shape):
    message: str = Field("", max_length=10_000)
    summary: str | None = Field(None, max_length=400, description="By default, the message's first line.")
    patch: str | None = Field(None, max_length=limits.PATCH, description="Without it, your edits are used.")
    test: str | None = Field(None, max_length=LONGEST_COMMAND, description="Runs the regression test.")
    proof: prove.Result | None = Field(None, description="An amended proof.")
    unable: str | None = Field(None, max_length=2_000, description="In place of all the rest.")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not self.message.strip() and not (self.unable or "").strip():
            raise ValueError("The result lacks its commit `message`. Add that, or give only `unable`.")
        return self


def accept(job: Job, result: Result) -> dict[str, Any]:
    if result.unable and result.unable.strip():
        jobs.give_up(job, ROLE, result.unable.strip())
        return {}
    edits = job.present_edits()
    proof = _proof(job)
    amended = _amended(job, proof, result.proof) if result.proof else None
    kind = conventions.Kind.FIX if proof or not job.finding else conventions.Kind.CHORE
    message = conventions.styled(result.message, kind, conventional=job.pull.head_at(job.head).conventional)
    fix = Fix(
        pull=job.pull,
        finding_id=job.finding,
        job=job,
        proof=amended.proof if amended else proof,
        message=message,
        summary=(result.summary or "").strip() or message.splitlines()[0],
        patch=_patch(job, result.patch, edits),
        test=result.test or "",
    )
    checked = drafts.check(fix, job.head)
    if checked.check.state in (FixCheck.State.UNSOUND, FixCheck.State.CONTAINED):
        raise Refusal(checked.check.reason)
    fix.observed = checked.observed
    with jobs.ending(job):
        if job.finding and not fix.proof:
            fix.covers = list(job.asked(ToFixFinding).covers or coverage.by_default(Finding.of(job)))
        jobs.check_edits(job, edits)
        if amended:
            amended.save(announce=False)
        fix.save()
        checked.save(fix)
        job.pull.record(f"Drafted a fix: {fix.message.splitlines()[0]}", by=job.worker, finding=job.finding)
    runs = [f"{run.label}: exit {run.exit_code}" for run in checked.runs]
    reason = checked.check.reason if runs else NOTHING_RUN
    return {"patch": clip(fix.patch, limits.TOOL_OUTPUT), "runs": runs, "reason": reason}


def material(job: Job) -> str:
    mirror = access.mirror(job.pull, job.head)
    log = "\n".join(history.subjects(mirror, job.head))
    parts = [
        f"## The repository's log\n{fenced(log)}",
        "The project has tests." if drafts.has_tests(mirror, job.head) else "The project has no tests.",
        briefing.describe(job.pull, job.head, job.path),
    ]
    proof = _proof(job)
    if proof:
        verdict = proof.verdicts.filter(head=job.head).latest("pk")
        place = verdict.origin.head[:7] if proof.fault and verdict.origin else "the head"
        parts.append(f"## The proof\n{prove.quote_proof(proof)}\nIts output on {place}:\n{fenced(verdict.observed)}")
    question = job.asked(ForDraft)
    if question.replaces:
        earlier = Fix.objects.get(pk=question.replaces)
        why = fenced(question.because or "")
        parts.append(f"## An earlier draft\n{fenced(earlier.patch, 'diff')}\nIt must be drafted again:\n{why}")
    return "\n\n".join(parts)


def _proof(job: Job) -> Proof | None:
    question = job.question
    if isinstance(question, ToFixFinding) and question.proof:
        return Proof.objects.get(pk=question.proof)
    return None


def _patch(job: Job, given: str | None, edits: Edits) -> str:
    patch = handed_in(job, given, edits)
    if not patch:
        raise Refusal("The fix changes nothing. Edit a file, or give a `patch`.")
    return patch


def _amended(job: Job, original: Proof | None, result: prove.Result) -> trials.Judged:
    if not original:
        raise Refusal("There is no proof to amend. Leave `proof` out.")
    result.target = result.target or original.target
    result.conditions = result.conditions.strip() or original.conditions
    result.covers = []  # it is about the same claims, whatever it says
    proof = prove.build(original.finding, job.head, result, job.worker, job)
    proof.amends = original
    proof.covers = original.covers
    judged = prove.examine(proof, job.head)
    if judged.verdict.outcome != Outcome.REPRODUCED:
        raise Refusal(f"An amended proof must itself reproduce on the head. {judged.verdict.reason}")
    return judged


ROLE = Role(
    name=RoleName.FIX,
    instructions=INSTRUCTIONS,
    tools=(*READ, *EDIT, RunCommand),
    result=Result,
    accept=accept,
    material=material,
)
