from dataclasses import dataclass
from datetime import datetime
from typing import Literal

State = Literal["ready", "waiting", "blocked", "unknown", "merged", "closed"]
Move = Literal["you", "the author", "a reviewer", "a maintainer", "Babysit", "automation", "time"]
PEOPLE = ("you", "the author", "a reviewer", "a maintainer")
READY = "Looks ready. Your call to merge."


@dataclass(frozen=True)
class Reason:
    """An unmet condition, and whose move it is."""

    code: str
    text: str
    move: Move
    waiver: str = ""  # the key under which a person can waive it
    url: str = ""
    until: datetime | None = None  # when the clock alone will change it


@dataclass(frozen=True)
class Readiness:
    state: State
    reasons: tuple[Reason, ...] = ()
