"""What one run of a proof says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Protocol

from babysit.text import plain


class Says(StrEnum):
    """What a run of a proof shows."""

    FAILS = auto()
    PASSES = auto()
    NOTHING = auto()


class Damage(StrEnum):
    """What a control's run does to the code."""

    UNLOADABLE = auto()
    EXIT = auto()  # the tripwire ends the process
    ERROR = auto()  # the tripwire raises an error that no claim is about


@dataclass(frozen=True)
class Observation:
    says: Says
    why: str = ""  # why it says nothing
    cut_short: bool = False  # by a limit, or spoilt by a change to the target
    printed: frozenset[Says] = frozenset()  # its markers, whatever the exit status
    tripped: str = ""  # the function whose tripwire signalled


class Trial(Protocol):
    """Runs the proof once: on the head, unless told otherwise."""

    def __call__(
        self, label: str, *, commit: str = "", patch: str = "", damage: Damage | None = None
    ) -> Observation: ...


def observe(
    *,
    exit_code: int | None,
    output: str,
    fails_with: str,
    passes_with: str,
    sources: Sequence[str],
    stopped: str = "",
    changed_target: bool = False,
) -> Observation:
    """What one run says. `sources` are the proof's files and its command."""
    if stopped == "time":
        why = "The run was stopped at the sandbox's time limit (timeout)."
        return _cut_short(f"{why} If a hang is the claim, put `timeout` in the command. Otherwise make it lighter.")
    if stopped:
        return _cut_short(f"The run was stopped at the sandbox's limit on {stopped}.")
    if changed_target:
        return _cut_short("The target was changed during the run. A proof must leave it alone.")
    text = plain(output)
    markers = {Says.PASSES: passes_with, Says.FAILS: fails_with}
    printed = frozenset(says for says, marker in markers.items() if _is_printed(marker, text, sources))
    by_exit = Says.PASSES if exit_code == 0 else Says.FAILS
    if by_exit in printed:
        return Observation(by_exit, printed=printed)
    how = "only where it quotes the proof, as a traceback does" if markers[by_exit] in text else "nowhere"
    why = f"The command exited with {exit_code}, and its output has `{by_exit}_with` {how}."
    return Observation(Says.NOTHING, why, printed=printed)


def _cut_short(why: str) -> Observation:
    return Observation(Says.NOTHING, why, cut_short=True)


def _is_printed(marker: str, output: str, sources: Sequence[str]) -> bool:
    """A traceback quotes the proof, marker and all. What comes just before the marker tells a quote from a print."""
    quoted = {lead for source in sources for lead in _lead_ins(marker, source) if len(lead) == 3}
    return bool(_lead_ins(marker, output) - quoted)


def _lead_ins(marker: str, text: str) -> set[str]:
    """The three characters before each occurrence."""
    return {text[max(0, found.start() - 3) : found.start()] for found in re.finditer(re.escape(marker), text)}
