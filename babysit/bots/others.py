"""Bots whose threads follow the shared conventions, so that only their summaries need reading."""

import re
from dataclasses import replace

from babysit.bots import claims, layout, prose
from babysit.bots.layout import Layout, Page, opening
from babysit.bots.values import Content

SEER_REPORT = opening(r"suspect issues|(?:existing )?issues (?:attributed|for review)")
CUBIC_COUNT = opening(r"(?:\d+|no) issues? found\W+across \d+ files?[^\n]*\Z")
CUBIC_SUMMARY = re.compile(r"(?s)<!-- cubic:review-summary:start -->.{0,5000}?<!-- cubic:review-summary:end -->")


def _seer(page: Page) -> Content | None:
    is_report = page.opens_with(SEER_REPORT) and not page.points_at_code()
    return Content(ignored="A report of errors in production, not a review.") if is_report else None


def _cubic(page: Page) -> Content | None:
    if page.points_at_code():
        return None
    if not CUBIC_SUMMARY.search(page.body):
        return Content(ignored=layout.COUNT) if page.opens_with(CUBIC_COUNT) else None
    rest = replace(page, body=CUBIC_SUMMARY.sub("", page.body)).text
    return Content(claims=(claims.whole(rest),)) if prose.has_words(rest) else Content(ignored=layout.COUNT)


LAYOUTS = {
    "Sentry Seer": Layout(summary=_seer, lines=r"reference id\W"),
    "Cubic": Layout(summary=_cubic, lines=r"(?:re-trigger|fix (?:all )?with) cubic\]|tip\W*:"),
}
