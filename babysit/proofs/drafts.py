"""Checking a draft fix on a head."""

from dataclasses import dataclass, field
from functools import partial
from typing import assert_never

from babysit.environments.models import Run
from babysit.environments.obstacles import Blocked
from babysit.environments.workbench import Workbench, workbench
from babysit.git import history, patches, trees
from babysit.git.mirror import Mirror
from babysit.proofs import rule, trials
from babysit.proofs.gaps import Gap
from babysit.proofs.models import Fix, FixCheck, Proof
from babysit.proofs.observing import Says
from babysit.pulls import access
from babysit.text import clip, fenced, plain

State = FixCheck.State


@dataclass
class Checked:
    """A check that is not saved yet."""

    check: FixCheck
    runs: list[Run] = field(default_factory=list)
    observed: str = ""  # the end of its proof's output; for a missing test, what the suite makes of the fault

    def save(self, fix: Fix) -> None:
        self.check.fix = fix
        self.check.save()
        self.check.runs.set(self.runs)


def check(fix: Fix, head: str, *, in_full: bool = False) -> Checked:
    """Unless `in_full`, an earlier check that still holds lends its runs."""
    mirror = access.mirror(fix.pull, head)
    try:
        trees.patched(mirror, head, fix.patch)
    except trees.DoesNotApply as problem:
        state = State.CONTAINED if trees.has_change(mirror, head, fix.patch) else State.UNSOUND
        return Checked(FixCheck(head=head, state=state, reason=str(problem)))
    paths = [file.path for file in patches.parse(fix.patch)]
    tests = [path for path in paths if patches.is_test(path)]
    sound = FixCheck(head=head, state=State.SOUND, tree=mirror.tree(head))
    sound.undoes = _commits_undone(mirror, fix, head, paths)
    if not tests and fix.proof and has_tests(mirror, head):
        sound.reason = "It adds no regression test."
    if not fix.proof and not fix.test:
        return Checked(sound)
    target = fix.proof.target if fix.proof else paths[0]
    try:
        with workbench(fix.pull, head, target, fix.finding_id) as bench:
            sound.environment = bench.environment.key
            sound.origin = None if in_full else _still_holding(fix, sound)
            if sound.origin:
                sound.reason = sound.origin.reason
                return Checked(sound, list(sound.origin.runs.all()))
            if fix.proof and fix.proof.fault:
                return _missing_test(bench, fix.proof, fix.patch, sound)
            objection = _against_proof(bench, fix) or _against_test(bench, fix, tests, sound)
    except Blocked as blocked:
        return Checked(FixCheck(head=head, state=State.UNABLE, reason=str(blocked), obstacle=blocked.obstacle))
    if objection:
        return Checked(FixCheck(head=head, state=State.UNSOUND, reason=objection), bench.runs)
    with_the_fix = [run for run in bench.runs if run.label == "fixed"]
    return Checked(sound, bench.runs, trials.end_of(with_the_fix[-1]) if with_the_fix else "")


def has_tests(mirror: Mirror, head: str) -> bool:
    return any(patches.is_test(path) for path in mirror.files(head))


def _still_holding(fix: Fix, sound: FixCheck) -> FixCheck | None:
    """A check that was made on the same files, or where the proof's verdict rested on what it rests on now."""
    if not fix.pk:
        return None
    made = list(fix.checks.filter(origin=None).exclude(state=State.UNABLE).order_by("pk"))
    if not made or made[-1].state != State.SOUND:
        return None
    on_this_tree = [each for each in made if (each.tree, each.environment) == (sound.tree, sound.environment)]
    if on_this_tree:
        return on_this_tree[-1]
    if not fix.proof:
        return None
    then = fix.proof.verdicts.filter(head=made[-1].head).order_by("pk").last()
    now = fix.proof.verdicts.filter(head=sound.head).order_by("pk").last()
    return made[-1] if then and now and now.rests_on_the_same_as(then) else None


def _commits_undone(mirror: Mirror, fix: Fix, head: str, paths: list[str]) -> list[str]:
    earlier = history.patches_touching(mirror, fix.pull.head_at(head).merge_base, head, paths)
    # Several fixes can share a commit, and undoing one of them is enough.
    fixes_in_them = fix.pull.approvals.filter(commit__in=earlier).values_list("commit", "fix__patch")
    undone = (commit for commit, patch in [*earlier.items(), *fixes_in_them] if patches.undoes(fix.patch, patch))
    return list(dict.fromkeys(undone))


def _missing_test(bench: Workbench, proof: Proof, patch: str, sound: FixCheck) -> Checked:
    """With the patch, the project's own suite must catch the fault."""
    noticed = Gap(bench, proof).notice("fixed", patch=patch)
    if noticed.says is Says.PASSES:
        sound.reason = ""
        return Checked(sound, bench.runs, noticed.observed)
    reason = noticed.why or "With the patch, the project's tests still do not notice the fault."
    return Checked(FixCheck(head=bench.head, state=State.UNSOUND, reason=reason), bench.runs)


def _against_proof(bench: Workbench, fix: Fix) -> str:
    if not fix.proof:
        return ""
    trial = partial(trials.trial, bench, fix.proof)
    seen = rule.repeat(trial, "fixed", fix.proof.timing, patch=fix.patch)
    match seen.says:
        case Says.PASSES:
            return ""
        case Says.FAILS:
            why = "The proof still fails with the fix."
        case Says.NOTHING:
            why = f"The proof does not pass. {seen.why}"
        case _:
            assert_never(seen.says)
    return why + _output(bench.runs[-1])


def _against_test(bench: Workbench, fix: Fix, paths: list[str], sound: FixCheck) -> str:
    """A regression test must pass with the fix, and fail with only the patch's tests.
    What is no ground for a refusal is noted on `sound`."""
    command = fix.test or bench.environment.recipe.test_command(paths)
    after = bench.run("test, fixed", command, patch=fix.patch) if command else None
    passed = after is not None and not after.unbuilt and trials.exit_code(after) == 0
    if not passed:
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
