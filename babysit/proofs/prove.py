"""The prove role, and proofs that people bring."""

from typing import Any, Self

from pydantic import Field, model_validator

from babysit import limits
from babysit.agents import jobs
from babysit.agents.models import Job
from babysit.agents.questions import RoleName
from babysit.agents.reading_tools import READ
from babysit.agents.roles import Refusal, Role, Shape
from babysit.agents.working_tools import LONGEST_COMMAND, RunCommand, checked_files
from babysit.environments import briefing, obstacles
from babysit.errors import Problem
from babysit.findings import coverage, placing
from babysit.findings.models import Claim, Finding
from babysit.git import trees
from babysit.outcomes import Outcome
from babysit.proofs import shared, trials
from babysit.proofs.models import Proof, Verdict
from babysit.pulls import access
from babysit.pulls.changes import changing
from babysit.text import fenced

INSTRUCTIONS = """\
Try to reproduce the hypothesis by running the real code. Showing that it does not fail is as useful as
showing that it does. Hand in a proof: new `files`, a shell `command` run from the repository's root, and two
literal texts. The engine runs it, and the engine decides the outcome.

- When the claimed failure happens, print `fails_with` and exit non-zero.
- When the code behaves correctly, print `passes_with` and exit zero. Check for the correct result itself, since
  a fix will be held to this.
- In any other case print neither: a failed import, a precondition that is not met, some other error.
  Print what you observed too; people will read it.
- Run the real code. Do not grep the source, test a copy, mock the function, or take any error for the bug. Do
  not change existing files, least of all the `target`: the one said to hold the fault (by default, the finding's).
- The engine tests your proof with a control, under which it must print neither marker. If the claim lies in a
  function in Python, JavaScript, TypeScript, Go or Rust, that is a tripwire at the function's start, which ends
  the process. Your proof must trip it, whatever the target is; a call that importing the code makes does not
  count. If you run the code in a child process, print neither marker when that dies. A failing proof is also run
  with the function raising an unrelated error, and must not print `fails_with` then. For any other claim the
  control breaks the target's syntax, so load that file.
- If the proof passes, add a `flip`: a small unified diff that plants the claimed bug, under which the proof
  fails. Without one the thread cannot be resolved, unless the proof fails on the commit that was reviewed.
  The diff's line numbers may be rough, but its context must be exact. If the target is missing or is not source
  code, or your proof cannot meet the tripwire's terms, a flip is required whichever way the proof goes, and must
  give the opposite verdict.
- If the proof tests only some of the finding's claims, list their ids in `covers`. The rest are then looked at
  apart, and nothing that your proof shows is said of them.
- Set `timing` for a race: it then gets up to 20 runs. For a hang, put `timeout` in the command.
- The sandbox has no network. Try things with the `run` tool first; it takes your files and the flip.

If nothing that can be run here would show it, hand in {"unable": "the reason"}."""


class Result(Shape):
    files: dict[str, str] = Field({}, description="New files: path to text.")
    command: str = Field("", max_length=LONGEST_COMMAND)
    fails_with: str = Field("", max_length=1_000)
    passes_with: str = Field("", max_length=1_000)
    target: str | None = None
    flip: str | None = Field(None, max_length=limits.PATCH)
    timing: bool = False
    covers: list[int] = Field([], max_length=1_000, description="Ids of the claims that it tests. By default, all.")
    shows: str = Field("", max_length=300, description="One sentence for the reviewer: what the proof does and checks.")
    conditions: str = Field("", max_length=300, description="For the reviewer: what the result depends on.")
    unable: str | None = Field(None, max_length=20_000, description="In place of all the rest.")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.unable:
            return self
        missing = [f"`{name}`" for name in ("command", "fails_with", "passes_with") if not getattr(self, name).strip()]
        if missing:
            raise ValueError(f"The proof lacks {', '.join(missing)}. Add that, or give only `unable`.")
        if self.fails_with == self.passes_with:
            raise ValueError("`fails_with` and `passes_with` must differ. Change one of them.")
        return self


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
        proof.obstacle = obstacles.uncleared(finding.pull.repository).first()
        return proof
    existing = access.mirror(finding.pull, head).files(head)
    proof.files = checked_files(result.files, existing)
    proof.target = trees.check_path(result.target, existing) if result.target else finding.path
    proof.command = result.command
    proof.fails_with = result.fails_with
    proof.passes_with = result.passes_with
    proof.flip = result.flip or ""
    proof.timing = result.timing
    proof.shows = result.shows.strip()
    proof.conditions = result.conditions.strip()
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
        judged.proof.rejected = True
        with changing(job.pull):
            judged.save(announce=False)
        output = f"\nOutput on the head:\n{fenced(verdict.observed)}" if verdict.observed else ""
        raise Refusal(verdict.reason + output)
    with jobs.ending(job):
        judged.save(job.worker)
        _split_off_the_rest(judged.proof, result, job.worker)
    return {"outcome": verdict.outcome, "reason": verdict.reason, "observed": verdict.observed}


def give_up(job: Job, reason: str) -> None:
    proof = build(Finding.of(job), job.head, Result(unable=reason[:20_000]), job.worker, job)
    examine(proof, job.head).save()


def quote_proof(proof: Proof) -> str:
    parts = [f"Command:\n{fenced(proof.command)}"]
    parts += [f"File {path}:\n{fenced(text)}" for path, text in proof.files.items()]
    parts.append(fenced(f"fails_with: {proof.fails_with}\npasses_with: {proof.passes_with}\ntarget: {proof.target}"))
    return "\n".join(parts)


def material(job: Job) -> str:
    own = Proof.objects.filter(finding=job.finding, rejected=False, unable="")
    earlier = max([*own, *shared.proofs(Finding.of(job))], key=lambda proof: proof.pk, default=None)
    parts = [briefing.describe(job.pull, job.head, job.path)]
    if earlier:
        parts.append(f"## An earlier proof, to reuse if it fits\n{quote_proof(earlier)}")
    return "\n\n".join(parts)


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
