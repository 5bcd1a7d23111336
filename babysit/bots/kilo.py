"""Kilo: threads that open with their severity, and a summary whose tables also list what is outside the diff."""

import re

from babysit.bots import claims, layout
from babysit.bots.layout import Layout, Page
from babysit.bots.places import LINES
from babysit.bots.values import Content, Stated

SEVERITY = re.compile(r"\A\s*+\*\*\[?(?P<level>CRITICAL|WARNING|SUGGESTION)\]?(?::\*\*|\*\*:?) *(?P<title>.*)")
STATUS = re.compile(r"(?i)\*\*status:\*\* *(?:(\d{1,6})|no) (?:new )?issues? found")
ROW = re.compile(r"(?m)^\| *+`?(?P<path>[^`|\n]{1,300}?)`? *+\|(?P<lines>[^|\n]{0,40})\|(?P<issue>.+)\| *$")
NO_FILE = re.compile(r"(?i)file|n/a|[\W_]*")
NO_ISSUE = re.compile(r"(?i)[\W_]*+(?:issue|none|n/a)?[\W_]*+")  # a table's head, its rule, and the row of an empty one


def thread(page: Page) -> list[Stated]:
    head = SEVERITY.match(page.text)
    if not head:
        return [claims.stated(page.text)]
    return [claims.stated(page.text[head.start("title") :], severity=head["level"])]


def summary(page: Page) -> Content | None:
    status = STATUS.search(page.text)
    if not status:
        return None
    rows = list(ROW.finditer(page.text))
    found = [
        page.files.spot(row["path"], re.search(LINES, row["lines"])).of(claims.stated(row["issue"].strip()))
        for row in rows
        if not NO_FILE.fullmatch(row["path"])
    ]
    if not found and page.points_at_code():
        return None
    if len(found) < int(status[1] or 0):
        return None
    unplaced = [row["issue"] for row in rows if NO_FILE.fullmatch(row["path"]) and not NO_ISSUE.fullmatch(row["issue"])]
    rest = page.stray(STATUS.sub("", ROW.sub("", page.text)))
    return layout.counted([*found, *map(claims.whole, unplaced), *rest], 0, layout.CLEAN)


LAYOUT = Layout(
    thread=thread,
    summary=summary,
    folds="files reviewed|previous review",
    lines=r"reply with .{0,3}@kilo|fix these issues in kilo",
)
