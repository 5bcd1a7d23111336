"""What each bot's module is given, and what it provides."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from bs4 import Tag

from babysit.bots import claims, code, markup, prose
from babysit.bots.places import Files
from babysit.bots.values import Content, Stated

FOOTERS = (
    r"(?:useful|was this helpful|did we get this right)\?.*[👍👎]|.{0,60}\breact with 👍"
    r"|(?:🤖 )?generated with \[?claude code|\[?fix (?:this|in \w+) ?→?\]\("
)

WALKTHROUGH = "A summary of the pull request, with no finding of its own."
COUNT = "It only counts or links to findings that are posted elsewhere."
CLEAN = "The review found nothing."
REPORT = "A coding agent's report on its own work."
CHATTER = "A bot's note about itself, with no finding."
PROGRESS = "It only tracks the review's progress."
ACKNOWLEDGEMENT = "A bot's acknowledgement."


def opening(*patterns: str) -> re.Pattern[str]:
    """Matches text that begins with one of these, after any emoji and emphasis."""
    return re.compile(rf"(?i)[\W_\u2139]{{0,12}}(?:{'|'.join(pattern for pattern in patterns if pattern)})")


@dataclass(frozen=True)
class Page:
    """One body, parsed."""

    body: str
    files: Files
    layout: "Layout"

    @cached_property
    def tree(self) -> Tag:
        return markup.parse(re.sub(self.layout.spans, "", self.body) if self.layout.spans else self.body)

    @cached_property
    def notes(self) -> str:
        return markup.notes(self.tree)

    @cached_property
    def text(self) -> str:
        return self.text_of(self.tree)

    def text_of(self, tag: Tag) -> str:
        """Masked Markdown, without the boilerplate."""
        return prose.without(markup.flatten(tag, self.layout.noisy_folds), self.layout.noisy_lines)

    def inside(self, fold: Tag) -> str:
        return prose.without(markup.inside(fold, self.layout.noisy_folds), self.layout.noisy_lines)

    def opens_with(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.match(prose.tidy(self.text)[:400]))

    def says_only(self, lines: re.Pattern[str]) -> bool:
        return not prose.has_words(prose.without(self.text, lines))

    def points_at_code(self) -> bool:
        """A badge or a line number, which a mere summary would not have."""
        return code.BADGE in self.text or bool(self.files.find(self.text).line)

    def stray(self, rest: str) -> list[Stated]:
        """What a reader has left over, as a whole claim if it names a line."""
        return [claims.whole(rest)] if self.files.find(rest).line else []


def one_claim(page: Page) -> Sequence[Stated]:
    return [claims.stated(page.text)]


@dataclass(frozen=True, kw_only=True)
class Layout:
    thread: Callable[[Page], Sequence[Stated]] = one_claim
    # Reads a review body or a conversation comment. None means "not understood", and keeps the body whole.
    summary: Callable[[Page], Content | None] = lambda page: None
    folds: str = ""  # how the labels of its boilerplate folds begin
    lines: str = ""  # how its boilerplate lines begin
    spans: str = ""  # boilerplate that is cut before the body is parsed
    acknowledgement: str = ""  # the marker of a reply that closes the matter

    @cached_property
    def noisy_folds(self) -> re.Pattern[str]:
        return opening(code.AGENT_PROMPT, self.folds)

    @cached_property
    def noisy_lines(self) -> re.Pattern[str]:
        return opening(FOOTERS, self.lines)


def counted(found: Sequence[Stated], declared: int, otherwise: str) -> Content | None:
    """The claims, or the reason `otherwise` where there are none; None if the body declares more than were found."""
    if len(found) < declared:
        return None
    return Content(claims=tuple(found)) if found else Content(ignored=otherwise)
