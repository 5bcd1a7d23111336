"""Sourcery: threads that open with their kind, and bullets with no place at the top of the review body."""

import re
from dataclasses import replace

from babysit.bots import claims, layout, prose
from babysit.bots.layout import Layout, Page, opening
from babysit.bots.places import THREAD_LINK
from babysit.bots.values import Content, Stated

KIND = re.compile(r"\A\s*+\*\*[^\w*]{0,4}([a-z]{1,20}(?: \([\w, -]{1,60}\))?):\*\* *")
HEY = r"hey\b.{0,80}\bI.ve (?:reviewed|found|left)"
GREETING = opening(HEY)
FRAME = opening(HEY, r"(?:overall comments|blocking issues|general comments)\W*$")
GUIDE = opening(r"reviewer.s guide")


def thread(page: Page) -> list[Stated]:
    kind = KIND.match(page.text)
    return [replace(claims.stated(KIND.sub("", page.text)), category=kind[1] if kind else "")]


def summary(page: Page) -> Content | None:
    if page.opens_with(GUIDE) or "start review_guide" in page.notes:
        return Content(ignored=layout.WALKTHROUGH)
    if not page.opens_with(GREETING):
        return None
    blocks = [block for block in prose.blocks(prose.without(page.text, FRAME)) if prose.has_words(block.text)]
    if not all(block.is_item for block in blocks):
        return None
    found = [claims.stated(prose.unbulleted(block.text)) for block in blocks if not THREAD_LINK.search(block.text)]
    reason = layout.CLEAN if "look great" in page.text else layout.COUNT
    return layout.counted(found, int("high level feedback" in page.text), reason)


LAYOUT = Layout(
    thread=thread,
    summary=summary,
    folds="sourcery is free|here.s what I looked at|tips and commands",
    lines="help me be more useful",
)
