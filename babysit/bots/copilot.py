"""GitHub Copilot: untitled threads, and suppressed comments in the review body."""

import re

from babysit.bots import claims, layout, prose
from babysit.bots.code import FOLD_END
from babysit.bots.layout import Layout, Page, opening
from babysit.bots.places import LINES, THREAD_LINK
from babysit.bots.values import Content

ENTRY = re.compile(rf"(?m)^(?:\*\*|`){{1,2}}(?P<path>[^\n:`]{{1,300}}):{LINES}(?:\*\*|`){{1,2}} *$")
ENTRY_END = re.compile(rf"(?m)^(?:{FOLD_END}|#{{1,6}} |---|\*\*Previously missed)")
SUPPRESSED = re.compile(r"(?i)(?:suppressed|low.confidence|previously missed)[^\n()]{0,40}\((\d{1,6})\)")
OPEN = re.compile(r"(?i)\b(\d{1,6}) open findings?|\*\*open \((\d{1,6})\)")
OVERVIEW = re.compile(
    r"(?im)^#+ (?:pull request overview|copilot review overview|\W{0,4}(?:approval recommended|ready to approve))"
    r"|^copilot reviewed \d+ out of"
)
OBJECTS = re.compile(r"(?im)^#+ \W{0,4}(?:changes recommended|not ready to approve)")
AGENT = opening(r"(?:[\w-]+ )?I.ve opened a new pull request")


def summary(page: Page) -> Content | None:
    found = [
        page.files.spot(entry["path"], entry).of(claims.stated(prose.unbulleted(ENTRY_END.split(text, 1)[0])))
        for entry, text in prose.entries(page.text, ENTRY)
    ]
    links = len(THREAD_LINK.findall(page.text))
    listed = OPEN.search(page.text)
    if listed and int(listed[1] or listed[2]) > links + len(found):
        return None
    if found or links or (OVERVIEW.search(page.text) and not OBJECTS.search(page.text)):
        declared = max(map(int, SUPPRESSED.findall(page.body)), default=0)
        return layout.counted(found, declared, layout.COUNT if links else layout.WALKTHROUGH)
    return Content(ignored=layout.REPORT) if page.opens_with(AGENT) else None


LAYOUT = Layout(
    summary=summary,
    folds=r"show a summary per file|what changed in this pr|file summaries|files not reviewed",
    lines=r"(?:review effort(?: level)?|files reviewed|comments generated):\*|tip:\*|copilot uses ai"
    r"|.{0,80}(?:configure mcp servers|add (?:copilot )?custom instructions).{0,300}(?:reviews|learn)",
)
