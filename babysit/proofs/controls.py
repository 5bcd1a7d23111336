"""Controls: runs on damaged code, which test the proof itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from babysit.proofs.observing import Damage, Observation, Says, Trial

SYNTAX_ERROR = b")( "
NO_END = "The control reached a limit or changed the target, so it shows nothing."


class Control(StrEnum):
    """How a proof was tested."""

    TRIPWIRE = auto()  # at the start of the claim's function
    FILE = auto()  # the whole target was broken
    NONE = auto()


@dataclass(frozen=True, kw_only=True)
class Aim:
    """The code that a proof must run."""

    target: str
    target_is_source: bool
    wired: Sequence[str] = ()  # the functions that hold its claims, each with a tripwire
    unwired: Sequence[str] = ()  # those that are gone, or can take none
    in_browser: bool = False  # a wired function may run where it cannot signal


@dataclass(frozen=True)
class Controlled:
    """What a control showed of a proof."""

    control: Control
    doubt: str = ""  # what it left open, which only a flip can settle
    tripped: str = ""
    refutes: bool = False  # no flip of the proof's own can settle it


def run(aim: Aim, trial: Trial, on_head: Says) -> Controlled:
    if not aim.target_is_source:
        what = f"{aim.target} is missing or is not source code" if aim.target else "The proof names no target"
        return Controlled(Control.NONE, f"{what}, so there is no control.")
    if aim.wired:
        return _by_tripwire(aim, trial, on_head)
    if aim.unwired:
        return Controlled(Control.NONE, f"No tripwire can be planted in {aim.unwired[0]}, so there is no control.")
    return _by_broken_file(aim, trial)


def _by_broken_file(aim: Aim, trial: Trial) -> Controlled:
    seen = trial("control", damage=Damage.UNLOADABLE)
    if seen.cut_short:
        return Controlled(Control.FILE, NO_END)
    if seen.says == Says.NOTHING:
        return Controlled(Control.FILE)
    doubt = (
        f"The control gave a verdict: the proof {seen.says} even with {aim.target} broken, so nothing shows "
        "that it loads that file. It may print its marker regardless, grep the source, test a copy, or take any "
        "error for the bug."
    )
    return Controlled(Control.FILE, doubt, refutes=True)


def _by_tripwire(aim: Aim, trial: Trial, on_head: Says) -> Controlled:
    seen = trial("control", damage=Damage.EXIT)
    doubt = _doubt_after_exit(aim, seen, on_head)
    if not doubt and on_head == Says.FAILS:
        doubt = _doubt_after_error(trial("error", damage=Damage.ERROR), seen.tripped)
    return Controlled(Control.TRIPWIRE, doubt, seen.tripped)


def _doubt_after_exit(aim: Aim, seen: Observation, on_head: Says) -> str:
    if seen.cut_short:
        return NO_END
    if not seen.tripped and aim.in_browser:
        functions = " or ".join(aim.wired)
        return f"A tripwire cannot signal from inside a browser, so none shows that the proof runs {functions}."
    if not seen.tripped:
        return (
            f"The proof never tripped the wire at the start of {' or '.join(aim.wired)}, so nothing shows that it "
            "runs that code. A call that an import or a build makes does not count."
        )
    if seen.says != Says.NOTHING or on_head in seen.printed:
        return f"The control gave a verdict: the proof prints a marker even when {seen.tripped} ends its process."
    return ""


def _doubt_after_error(seen: Observation, function: str) -> str:
    if seen.cut_short:
        return NO_END
    if seen.says == Says.FAILS:
        return (
            f"The control gave a verdict: the proof fails when {function} raises an unrelated error too, "
            "so it may take any error for the bug."
        )
    return ""
