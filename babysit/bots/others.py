"""Bots whose threads follow the shared conventions, so that each needs only a row."""

from babysit.bots import layout
from babysit.bots.layout import Layout, Page, opening
from babysit.bots.values import Content


def _row(noise: str, reason: str, folds: str = "", lines: str = "") -> Layout:
    """`noise` is how the bot's comments without findings begin."""
    pattern = opening(noise)

    def summary(page: Page) -> Content | None:
        return Content(ignored=reason) if page.opens_with(pattern) and not page.points_at_code() else None

    return Layout(summary=summary, folds=folds, lines=lines)


LAYOUTS = {
    "Sentry Seer": _row(
        r"suspect issues|(?:existing )?issues (?:attributed|for review)",
        "A report of errors in production, not a review.",
        lines=r"reference id\W",
    ),
    "Cubic": _row(r"(?:\d+|no) issues? found\W+across \d+ files?[^\n]*\Z", layout.COUNT),
}
