"""Gemini Code Assist: threads that may list several problems. Its free-form reviews are kept whole."""

from babysit.bots import claims, layout, prose
from babysit.bots.code import FENCE
from babysit.bots.layout import Layout, Page, opening
from babysit.bots.values import Content

CHANGES = opening("summary of changes")
OVERVIEW = opening(r"code review\W*\n")
DECLINES = opening(r"I will not (?:be )?respond", r".{0,120}\bI(?:.ve| have) already (?:reviewed|\w+ (?:a|my) review)")


def summary(page: Page) -> Content | None:
    if page.opens_with(CHANGES):
        return Content(ignored=layout.WALKTHROUGH)
    if page.points_at_code() or FENCE in page.text or any(block.is_item for block in prose.blocks(page.text)):
        return None
    if page.opens_with(OVERVIEW):
        return Content(ignored=layout.WALKTHROUGH)
    return Content(ignored=layout.CHATTER) if page.opens_with(DECLINES) else None


LAYOUT = Layout(
    thread=lambda page: claims.several(page.text),
    summary=summary,
    folds="references$|style guide references|using gemini code assist",
)
