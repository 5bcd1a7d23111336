"""The resolve role."""

from typing import Annotated, Any

from pydantic import Field

from babysit import limits
from babysit.agents import jobs, origins
from babysit.agents.models import Edits, Job
from babysit.agents.questions import RoleName, ToResolve
from babysit.agents.roles import Refusal, Role, inline
from babysit.agents.working_tools import handed_in
from babysit.environments import briefing, locks
from babysit.git import conventions, patches
from babysit.git.merging import Side
from babysit.merges import checking, sides
from babysit.merges.models import Guidance, Merge, Resolution
from babysit.merges.resolved import Resolved, locks_to_remake
from babysit.proofs import fix
from babysit.text import clip, count, fenced, listing, one_line

INSTRUCTIONS = """\
The base branch has been merged into the pull request, and your copy of the code has the conflicts. Resolve them so that
what both sides meant still holds. A person will read what you decided before anything is pushed.

- Edit with `edit_file` and `write_file`, and try the result with `run`. Or hand in a unified diff as `patch`.
  A conflict runs from `<<<<<<< this branch` over `||||||| common ancestor` and `=======` to `>>>>>>> base branch`.
- To have a whole file as one side has it, or lacks it, name it in `take`: {"logo.png": "base"} or "branch".
  That is the only way for a binary file. `run` does not see it.
- Leave lock files alone: the engine drops your edits, and makes them again. If no other file conflicts, edit nothing.
  In a manifest, only combine what the two sides have.
- Change nothing outside the conflicts unless the merge needs it, as when one side calls what the other renamed.
  Then give each such file's path in `message`, with the reason; also that of a file which has conflicts elsewhere.
- The engine runs every proof and the project's checks. A test that either side passed must still run and pass,
  unless the other side removed it. The engine installs the merge's dependencies; `run` may have the branch's.
- `message` is the merge commit's, with no sign-off. `summary` is one sentence on what you decided.
  Leave `test` and `proof` out. `read_base` shows the common ancestor.
- If the two sides want things that cannot both hold, do not choose. Hand in {"unable": "what each side wants"}.
  Also give up, with the reason, if no sound resolution can pass, as when a side replaced a command of the checks."""


class Result(fix.Result):
    take: dict[str, Annotated[Side, inline(Side)]] = Field({}, description="Conflicted files, each with a side.")


def accept(job: Job, result: Result) -> dict[str, Any]:
    attempt = origins.merge(job)
    if result.unable and result.unable.strip():
        jobs.give_up(job, ROLE, f"{result.unable.strip()} {sides.quoted(attempt)}")
        return {}
    if result.proof:
        raise Refusal("A resolution amends no proof. Leave `proof` out.")

    edits = job.present_edits()
    remade = locks_to_remake(attempt)
    patch = handed_in(job, result.patch, {path: text for path, text in edits.items() if path not in remade})
    resolution = Resolution(
        pull=job.pull,
        job=job,
        message=_message(result.message, job),
        summary=(result.summary or "").strip(),
        patch="".join(file.text for file in patches.parse(patch) if file.path not in remade),
        take={path: side for path, side in result.take.items() if path not in remade},
    )
    resolved = Resolved(attempt, resolution)
    _check_choices(resolved, {} if result.patch else edits)
    resolution.conflicts = resolved.conflicts
    checked = checking.check(resolved, since=job.created_at)
    merge = checked.merge
    if merge.result == Merge.Result.FAILED:
        raise Refusal(merge.why)

    with jobs.ending(job):
        jobs.check_edits(job, edits)
        resolution.save()
        checked.save()
        files = count(len(attempt.conflicts), "file")
        job.pull.record(f"Drafted a resolution of the conflicts in {files}. {told(merge)}", by=job.worker)
    runs = [f"{run.label}: exit {run.exit_code}, from {one_line(run.command, 100)}" for run in checked.runs]
    return {"patch": clip(merge.diff, limits.TOOL_OUTPUT), "runs": runs, "reason": told(merge)}


def told(merge: Merge) -> str:
    if not merge.is_sound:
        return clip(merge.why, 1_000)
    return f"Verification: {merge.get_result_display().lower()}. {merge.why}".strip()


def material(job: Job) -> str:
    attempt = origins.merge(job)
    question = job.asked(ToResolve)
    names = "\n".join(attempt.conflicts)
    parts = [f"## The merge\nThe base branch is at {question.base[:7]}. These files conflict:\n{fenced(names)}"]
    guidance = Guidance.objects.filter(pk=question.guidance or 0).exclude(text="").first()
    if guidance:
        parts.append(f"## {guidance.person}, of the team, says how to resolve it\n{guidance.text}")
    if question.replaces:
        earlier = clip(Resolution.objects.get(pk=question.replaces).patch, 10_000)
        why = fenced(question.because or "")
        parts.append(f"## An earlier resolution\n{fenced(earlier, 'diff')}\nIt must be made again:\n{why}")
    parts += map(sides.for_a_brief, sides.of(attempt))
    return "\n\n".join([*parts, briefing.describe(job.pull, job.head, job.path)])


def _message(given: str, job: Job) -> str:
    """Tools that check messages let git's own "Merge …" pass."""
    conventional = job.pull.head_at(job.head).conventional and not given.lstrip().startswith("Merge ")
    return conventions.styled(given, conventions.Kind.CHORE, conventional=conventional)


def _check_choices(resolved: Resolved, edits: Edits) -> None:
    attempt = resolved.attempt
    taken = resolved.resolution.take
    unknown = [path for path in taken if path not in attempt.conflicts]
    if unknown:
        raise Refusal(f"`take` is for conflicted files, and there is no conflict in {listing(unknown)}.")

    patched = [file.path for file in patches.parse(resolved.resolution.patch)]
    edited_locks = [path for path in patched if locks.is_lock(path) and path not in attempt.conflicts]
    if edited_locks:
        raise Refusal(f"Only its own tool may write {listing(edited_locks)}. Hand in a `patch` without it.")

    decided = {*patched, *taken, *edits, *resolved.locks}
    undecided = [path for path, conflict in attempt.conflicts.items() if not conflict.text and path not in decided]
    if undecided:
        raise Refusal(f"A conflict remains in {listing(undecided, 20)}. Write it, delete it, or name a side in `take`.")


ROLE = Role(
    name=RoleName.RESOLVE,
    instructions=INSTRUCTIONS,
    tools=fix.ROLE.tools,
    result=Result,
    accept=accept,
    material=material,
)
