"""The proof rule: what runs of a proof amount to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Literal, assert_never

from babysit.outcomes import Outcome
from babysit.proofs import controls
from babysit.proofs.controls import Control
from babysit.proofs.observing import Observation, Says, Trial

TIMING_RUNS = 20
ON_THE_HEAD = " on the head"
MOST_SILENT = 8  # commits on which the proof says nothing, after which the search for the fix ends
# Languages in which a leading ")( " stops the file from loading. In PHP, Vue or YAML it is just more text.
SOURCE = re.compile(
    r"\.(pyx?|px[di]|[cm]?[jt]s|[jt]sx|go|rs|exs?|erl|(ba|z|k)?sh|swift|rb|p[lm]|lua|java|kts?|scala|cs|dart|zig"
    r"|[ch]|cc|[ch]pp|cxx|mm?|hs|ml|jl|[rR])"
)


@dataclass(frozen=True, kw_only=True)
class Case(controls.Aim):
    timing: bool = False
    flip: str = ""
    flip_is_known: bool = False  # by a delivered fix, or on an earlier head
    reviewed: Sequence[str] = ()  # earlier commits on which the claim may have been true
    merge_base: str = ""
    on_base: Says | None = None  # what the proof is known to say there


@dataclass(frozen=True)
class Ruling:
    outcome: Outcome  # reproduced, not reproduced, already fixed or unable
    reason: str
    flipped: bool = False
    failed_on: str = ""  # for already_fixed, the reviewed commit
    on_base: Says | Literal[""] = ""
    control: Control | Literal[""] = ""
    tripped: str = ""
    doubt: str = ""  # what the control left open


def is_source(path: str, start: bytes) -> bool:
    return bool(SOURCE.fullmatch(PurePosixPath(path).suffix)) or start.startswith(b"#!")


def repeat(
    trial: Trial, label: str, timing: bool, *, commit: str = "", patch: str = "", as_before: Says | None = None
) -> Observation:
    """Two runs that agree. For a claim about timing, two failures, or twenty passes.

    An earlier head's runs stand in for the repeat of one that says `as_before`. Twenty passes have no stand-in.
    """
    most = TIMING_RUNS if timing else 2
    failures = 0
    for made in range(most):
        seen = trial(label, commit=commit, patch=patch)
        is_telling = seen.says == Says.FAILS if timing else made == 0
        if seen.says == as_before and is_telling:
            return seen
        if seen.says == Says.FAILS:
            failures += 1
        if seen.says == Says.NOTHING or failures == 2:
            return seen
    if not failures:
        return Observation(Says.PASSES)
    hint = "" if timing else " If the claim is about timing, set `timing`."
    return Observation(Says.NOTHING, f"The runs disagree: one of {most} failed.{hint}")


def once(trial: Trial, label: str, timing: bool, *, commit: str = "") -> Observation:
    """One run, which for a claim about timing would say too little."""
    return repeat(trial, label, timing=True, commit=commit) if timing else trial(label, commit=commit)


def judge(case: Case, trial: Trial, head: Observation | None = None) -> Ruling:
    """`head` is what the runs on the head say, if they have been made."""
    head = head or repeat(trial, "head", case.timing)
    if head.says == Says.NOTHING:
        return Ruling(Outcome.UNABLE, head.why)
    shown = controls.run(case, trial, head.says)
    if shown.refutes and not case.flip_is_known:
        return Ruling(Outcome.UNABLE, shown.doubt, control=shown.control, doubt=shown.doubt)
    ruling = _failing(case, trial, in_doubt=bool(shown.doubt)) if head.says == Says.FAILS else _passing(case, trial)
    if shown.doubt and not ruling.flipped:
        ruling = _needs_flip(case, head.says, shown.doubt)
    return replace(ruling, control=shown.control, tripped=shown.tripped, doubt=shown.doubt)


def on_base(case: Case, trial: Trial) -> Says | Literal[""]:
    """For a proof that fails on the head."""
    if case.on_base or not case.merge_base:
        return case.on_base or ""
    return once(trial, "base", case.timing, commit=case.merge_base).says


def first_passing(commits: Sequence[str], trial: Trial, timing: bool) -> str:
    """The commit that fixed it, among those after a failing one; the last is known to pass.
    Empty if commits on which the proof says nothing leave it open."""
    low = 0
    high = len(commits) - 1
    silent: set[int] = set()
    while len(silent) < MOST_SILENT:
        left = [index for index in range(low, high) if index not in silent]
        if not left:
            break
        middle = left[len(left) // 2]
        says = repeat(trial, "bisect", timing, commit=commits[middle]).says
        match says:
            case Says.NOTHING:
                silent.add(middle)
            case Says.PASSES:
                high = middle
            case Says.FAILS:
                low = middle + 1
            case _:
                assert_never(says)
    return commits[high] if low == high else ""


def _needs_flip(case: Case, on_head: Says, doubt: str) -> Ruling:
    opposite = Says.PASSES if on_head == Says.FAILS else Says.FAILS
    given = " The one given does not do that." if case.flip else ""
    return Ruling(Outcome.UNABLE, f"{doubt} It needs a flip: a patch under which it {opposite}.{given}")


def _failing(case: Case, trial: Trial, *, in_doubt: bool) -> Ruling:
    ruling = Ruling(Outcome.REPRODUCED, f"The proof failed twice{ON_THE_HEAD}.", flipped=case.flip_is_known)
    # A draft fix will flip it. Only where the control leaves a doubt is a flip needed now.
    if in_doubt and not ruling.flipped:
        ruling = replace(ruling, flipped=_flips(case, trial, Says.PASSES))
    return replace(ruling, on_base=on_base(case, trial))


def _passing(case: Case, trial: Trial) -> Ruling:
    times = f"all {TIMING_RUNS} times" if case.timing else "twice"
    passed = f"The proof passed {times}{ON_THE_HEAD}"
    for commit in case.reviewed:
        if repeat(trial, "reviewed", case.timing, commit=commit).says == Says.FAILS:
            reason = f"{passed}, and fails on {commit[:7]}."
            return Ruling(Outcome.ALREADY_FIXED, reason, flipped=True, failed_on=commit)
    if case.flip_is_known or _flips(case, trial, Says.FAILS):
        return Ruling(Outcome.NOT_REPRODUCED, f"{passed}, and it fails when the claimed bug is there.", flipped=True)
    lack = "Its flip does not apply or did not make it fail" if case.flip else "It has no flip"
    return Ruling(Outcome.NOT_REPRODUCED, f"{passed}. {lack}, so nothing shows that it would have caught the bug.")


def _flips(case: Case, trial: Trial, to: Says) -> bool:
    return bool(case.flip) and repeat(trial, "flip", case.timing, patch=case.flip).says == to
