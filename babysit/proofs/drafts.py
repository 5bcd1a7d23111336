"""Checking a draft fix on a head."""

from dataclasses import dataclass, field
from functools import partial

from babysit.environments.models import Run
from babysit.environments.obstacles import Blocked
from babysit.environments.workbench import Workbench, workbench
from babysit.git import history, patches, trees
from babysit.git.mirror import Mirror
from babysit.proofs import rule, trials
from babysit.proofs.models import Fix, FixCheck
from babysit.pulls import access
from babysit.text import clip, fenced, plain

State = FixCheck.State


@dataclass
class Checked:
    """A check that is not saved yet."""

    check: FixCheck
    runs: list[Run] = field(default_factory=list)

    def save(self, fix: Fix) -> None:
        self.check.fix = fix
        self.check.save()
        self.check.runs.set(self.runs)


def check(fix: Fix, head: str) -> Checked:
    mirror = access.mirror(fix.pull, head)
    try:
        trees.patched(mirror, head, fix.patch)
    except trees.DoesNotApply as problem:
        state = State.CONTAINED if _is_contained(mirror, head, fix.patch) else State.UNSOUND
        return Checked(FixCheck(head=head, state=state, reason=str(problem)))
    paths = [file.path for file in patches.parse(fix.patch)]
    earlier = history.patches_touching(mirror, fix.pull.latest_head.merge_base, head, paths)
    undoes = [commit for commit, patch in earlier.items() if patches.undoes(fix.patch, patch)]
    tests = [path for path in paths if patches.is_test(path)]
    lacking = not tests and fix.proof and any(map(patches.is_test, mirror.files(head)))
    sound = FixCheck(head=head, state=State.SOUND, reason="It adds no regression test." * bool(lacking), undoes=undoes)
    if not fix.proof and not fix.test:
        return Checked(sound)
    try:
        with workbench(fix.pull, head, fix.proof.target if fix.proof else paths[0], fix.finding_id) as bench:
            objection = _against_proof(bench, fix) or _against_test(bench, fix, tests, sound)
    except Blocked as blocked:
        return Checked(FixCheck(head=head, state=State.UNABLE, reason=str(blocked), obstacle=blocked.obstacle))
    return Checked(FixCheck(head=head, state=State.UNSOUND, reason=objection) if objection else sound, bench.runs)


def _is_contained(mirror: Mirror, head: str, patch: str) -> bool:
    try:
        return bool(trees.patched(mirror, head, patch, reverse=True))
    except trees.DoesNotApply:
        return False


def _against_proof(bench: Workbench, fix: Fix) -> str:
    if not fix.proof:
        return ""
    seen = rule.repeat(partial(trials.trial, bench, fix.proof), "fixed", fix.proof.timing, patch=fix.patch)
    if seen.says == "passes":
        return ""
    why = "The proof still fails with the fix." if seen.says == "fails" else f"The proof does not pass. {seen.why}"
    return why + _output(bench.runs[-1])


def _against_test(bench: Workbench, fix: Fix, paths: list[str], sound: FixCheck) -> str:
    """A regression test must pass with the fix, and fail with only the patch's tests."""
    command = fix.test or bench.environment.recipe.test_command(paths)
    after = bench.run("test, fixed", command, patch=fix.patch) if command else None
    if not after or after.unbuilt or trials.exit_code(after) != 0:
        if after and fix.test:
            return "The regression test does not pass with the fix." + _output(after)
        if paths:  # the command was our own guess, so its failure is no ground for a refusal
            sound.reason = "Its test was not seen to pass, since the fix names no command that runs it."
        return ""
    tests = "".join(file.text for file in patches.parse(fix.patch) if file.path in paths)
    before = bench.run("test, head", command, patch=tests)
    if trials.exit_code(before) == 0:
        return "The regression test passes without the fix too, so it guards nothing. Put it in a test file."
    return ""


def _output(run: Run) -> str:
    return f"\n{fenced(clip(plain(run.deciding.output), 4_000))}"
