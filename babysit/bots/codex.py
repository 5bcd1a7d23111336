"""Codex: threads with a badge and a bold title, and the same in the review body beneath a permalink."""

import re

from babysit.bots import claims, layout, notices, prose
from babysit.bots.code import BADGE
from babysit.bots.layout import Layout, Page, opening
from babysit.bots.values import Content

ENTRY = re.compile(rf"(?m)^(https?://\S++)\s*+(?=\*\*{BADGE})")
FRAME = opening(r"codex review\W*$", "here are some automated review suggestions", "reviewed commit")
CLEAN = opening(r"codex review\W+didn.t find any", "reviewed commit")


def summary(page: Page) -> Content | None:
    if declared := len(claims.BADGES.findall(page.text)):
        entries = prose.entries(prose.without(page.text, FRAME), ENTRY)
        found = [page.files.find(link[1]).of(claims.stated(text)) for link, text in entries]
        return layout.counted(found, declared, layout.COUNT)
    if "codex-pull-request-review-summary" in page.notes or "codex-review-state" in page.notes:
        return Content(ignored=notices.reason(page.body) or layout.PROGRESS)
    if page.says_only(FRAME):
        return Content(ignored=layout.COUNT)
    if page.says_only(CLEAN):
        return Content(ignored=layout.CLEAN)
    if page.opens_with(opening(r"summary\b")) and re.search(r"\[View task|\*\*Testing\*\*|# Testing", page.text):
        return Content(ignored=layout.REPORT)
    return None


LAYOUT = Layout(summary=summary, folds="about codex")
