"""One conversation of an agent that Babysit starts."""

from dataclasses import dataclass
from enum import StrEnum

from babysit import logs
from babysit.agents.budgets import Allowance
from babysit.agents.models import Job
from babysit.agents.prompts import Prompt
from babysit.agents.roles import Role
from babysit.pulls.models import Site
from babysit.text import one_line

MOST = 3  # in one attempt at a job


@dataclass(frozen=True, kw_only=True)
class Conversation:
    agent: str
    job: Job
    role: Role
    prompt: Prompt
    site: Site
    allowance: Allowance


class Setback(StrEnum):
    CUT_OFF = "had a reply cut off at the limit on its length"
    TOO_LONG = "outgrew the model's context"


ADVICE = {
    Setback.CUT_OFF: "The call that was cut off was not made. Write less in each call.",
    Setback.TOO_LONG: "Read less at a time, and keep the output of commands short.",
}


class CutShort(Exception):
    """The job can go on in a fresh conversation."""

    def __init__(self, setback: Setback) -> None:
        super().__init__(setback)
        self.setback = setback


def excerpt(said: object) -> str:
    """Of a provider's or a program's error. Scrubbed first, since half of a key would not be recognised."""
    return one_line(logs.scrub(str(said)), 300)
