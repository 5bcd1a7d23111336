"""A brief that is too long for one answer: its start is given, and a tool has the rest."""

import re
from dataclasses import replace
from typing import Any

from pydantic import Field

from babysit.agents.models import Job
from babysit.agents.roles import Role, Tool, page
from babysit.text import fitting, json_size, one_line

NOTICE = 700  # characters
FENCE = re.compile(r"(?ms)^(`{3,})[a-z]*\n.*?^\1$")


class ReadBrief(Tool):
    """Read the rest of this job's brief."""

    name = "read_brief"
    offset: int = Field(0, ge=0)

    def use(self, job: Job) -> dict[str, Any]:
        return page(job.rest_of_brief, self.offset)


def with_tool(role: Role) -> Role:
    return replace(role, tools=(*role.tools, ReadBrief))


def divide(brief: str, room: int) -> tuple[str, str]:
    """The start, which takes at most `room` characters as JSON and says what follows, and the rest."""
    if json_size(brief) <= room:
        return brief, ""
    start = fitting(brief, room - NOTICE)
    cut_short = next((fence for fence in FENCE.finditer(brief) if fence.start() < len(start) < fence.end()), None)
    closing = ""
    if cut_short and cut_short.end(1) + 20 < len(start) and len(cut_short[1]) < 20:
        closing = cut_short[1]
    elif cut_short:
        start = brief[: cut_short.start()]
    rest = brief[len(start) :]
    if closing:  # other people's text stays fenced on both sides
        start = f"{start.rstrip()}\n{closing}"
        rest = f"{closing}\n{rest}"
    headings = dict.fromkeys(re.findall(r"(?m)^## (.+)", FENCE.sub("", rest)))
    sections = f" It includes: {one_line('; '.join(headings), 250)}." if headings else ""
    cut = "The block above is cut short. " if closing else ""
    notice = f"## This brief goes on\n{cut}`read_brief` gives its other {len(rest):,} characters.{sections}"
    return f"{start.rstrip()}\n\n{notice}", rest
