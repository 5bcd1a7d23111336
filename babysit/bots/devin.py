"""Devin Review: threads that open with their place, as JSON in an HTML comment."""

import json
import re

from babysit.bots import claims, layout
from babysit.bots.layout import Layout, Page, opening
from babysit.bots.places import Spot
from babysit.bots.values import Content, Stated

DATA = re.compile(r"devin-review-comment (\{.*)")
MARK = re.compile(r"\A\s*+([🔴🟠🟡🟥🟨🚩📝🔍]) *")
COUNT = opening(
    r"devin review\W+(?:found \d+|no issues found)",
    "devin review analyzed this pr",
    r"view .{0,40}(?:additional|devin review)",
    r"\d+ (?:additional )?(?:flags?|findings?) not posted",
)
AGENT = opening("devin ai engineer", "original prompt from")


def thread(page: Page) -> list[Stated]:
    mark = MARK.match(page.text)
    return [_spot(page).of(claims.stated(MARK.sub("", page.text), severity=mark[1] if mark else ""))]


def summary(page: Page) -> Content | None:
    if page.says_only(COUNT):
        return Content(ignored=layout.CLEAN if "no issues found" in page.text.lower() else layout.COUNT)
    return Content(ignored=layout.CHATTER) if page.opens_with(AGENT) else None


def _spot(page: Page) -> Spot:
    found = DATA.search(page.notes)
    try:
        data = json.loads(found[1]) if found else {}
    except ValueError:
        return Spot()
    match data:
        case {"file_path": str(path), "start_line": int(line), "end_line": int(end)}:
            return Spot(path, line, end)
    return Spot()


LAYOUT = Layout(thread=thread, summary=summary, acknowledgement=r"\A\s*+(?:<!--.*?-->\s*+)?[*_]*✅\W{0,4}Resolved\b")
