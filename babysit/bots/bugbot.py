"""Cursor Bugbot: one finding a thread, with its place and sometimes its severity in HTML comments."""

import re
from dataclasses import replace

from babysit.bots import claims, layout, prose
from babysit.bots.layout import Layout, Page, opening
from babysit.bots.places import LINES
from babysit.bots.values import Content, Stated

SEVERITY = re.compile(r"(?m)^ *\*\*(Critical|High|Medium|Low) Severity\*\* *$")
LOCATION = re.compile(rf"(?m)^(?P<path>[^#\n]{{1,400}})#L{LINES} *$")
COUNT = opening(
    r"(?:cursor )?bugbot (?:has )?reviewed your changes",
    "bugbot autofix is",
    r"comment \W?(?:@?cursor review|bugbot run)",
    "reviewed by .{0,10}bugbot",
)
ADVERT = opening(
    "cursor agent can help",
    "learn more",
    "taking a look",
    "this pr is being reviewed by",
    r"bugbot (?:free )?(?:trial|tier)",
    "you have used .{0,40}bugbot",
    "your team is on the bugbot",
    "to receive bugbot reviews",
    r"details\W*$",
)


def thread(page: Page) -> list[Stated]:
    severity = SEVERITY.search(page.text) or SEVERITY.search(page.notes)
    places = list(LOCATION.finditer(page.notes.partition("LOCATIONS START")[2]))
    claim = claims.stated(prose.without(page.text, SEVERITY), severity=severity[1] if severity else "")
    if places[1:] and claim.text:
        also = ", ".join(f"`{other[0].strip()}`" for other in places[1:])
        claim = replace(claim, text=f"{claim.text}\n\nAlso applies to: {also}")
    return [page.files.spot(places[0]["path"], places[0]).of(claim) if places else claim]


def summary(page: Page) -> Content | None:
    if page.notes.count("DESCRIPTION START") == 1:
        return Content(claims=tuple(thread(page)))
    if page.says_only(COUNT):
        return Content(ignored=layout.CLEAN if "found no" in page.text else layout.COUNT)
    if page.says_only(ADVERT):
        return Content(ignored=layout.CHATTER)
    if "CURSOR_SUMMARY" in page.notes:
        return Content(ignored=layout.WALKTHROUGH)
    is_agent = re.search(r"cursor\.com/(?:agents|background-agent)|BUGBOT_AUTOFIX_COMMENT", page.body)
    if is_agent and not page.points_at_code() and "AUTOMATION" not in page.notes:
        return Content(ignored=layout.REPORT)
    return None


LAYOUT = Layout(thread=thread, summary=summary, folds="additional locations", lines="was this report helpful")
