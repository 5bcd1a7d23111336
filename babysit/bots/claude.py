"""Claude: free-form reviews, whose headings mark the lists of problems."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from babysit.bots import claims, layout, notices, prose
from babysit.bots.layout import Layout, Page, opening
from babysit.bots.prose import Block
from babysit.bots.values import Content, Stated

SEVERITIES = {"🔴": "Important", "🟡": "Nit", "🟣": "Pre-existing"}
NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
DECLARED = re.compile(
    rf"(?i)\b(\d{{1,3}}|{'|'.join(NUMBERS[1:])}) (?:[a-z-]{{1,20}} )?(?:issue|bug|problem|finding)s?\b"
)
FOUND = opening(r"found \d+ issues?:")
PROBLEMS = re.compile(r"(?i)\b(?:issue|bug|problem|concern|finding|suggestion|recommendation|nit(?:pick)?)s?\b")
OTHERWISE = re.compile(r"(?i)\b(?:no|fixed|resolved|addressed|review)\b")  # as in "No issues" or "Review: fix a bug"
CLEAN = opening(r"code review\W*$", r"no (?:issues|bugs) found\W*(?:checked for [^.]*\.(?:md [^.]*\.)?)?$")
TASK = opening(r"x?\] ")
CHECKLIST = opening(
    r"x?\] ", "(?:todo|tasks|progress)[^.]*$", "[^.]{0,60}(?:in progress|is working|reviewing)", "I.ll analyze"
)


@dataclass
class Section:
    heading: str = ""
    blocks: list[Block] = field(default_factory=list)

    @property
    def lists_problems(self) -> bool:
        return bool(PROBLEMS.search(self.heading) and not OTHERWISE.search(self.heading))

    @property
    def text(self) -> str:
        return "\n".join([self.heading, *(block.text for block in self.blocks)])


def thread(page: Page) -> list[Stated]:
    text = page.text.lstrip()
    severity = SEVERITIES.get(text[:1], "")
    return [replace(claim, severity=severity or claim.severity) for claim in claims.several(text[bool(severity) :])]


def summary(page: Page) -> Content | None:
    if page.says_only(CLEAN) and prose.has_words(page.text):
        return Content(ignored=layout.CLEAN)
    if notices.signal(page.body) == "started" and page.says_only(CHECKLIST):
        return Content(ignored=notices.reason(page.body))
    if notices.is_spinning(page.body) and _is_only_progress(page):
        return Content(ignored=layout.PROGRESS)
    found, rest = [], []
    for section in _sections(page.text):
        if section.lists_problems and (items := list(_items(section))):
            found += [_claim(page, item) for item in items]
        elif section.blocks:
            rest.append(section.text)
    stated = DECLARED.search(page.text)
    declared = _number(stated[1]) if stated else 0
    if not found or len(found) < declared:
        return None
    # Unless its own count vouches for the list, the other sections may hold more.
    unread = [claims.whole("\n".join(rest))] if rest and len(found) != declared else []
    return Content(claims=(*found, *unread))


def _is_only_progress(page: Page) -> bool:
    """While it works, the comment may already hold findings beneath its checklist."""
    said = prose.without(page.text, TASK)
    return not page.files.find(said).line and not any(block.is_item for block in prose.blocks(said))


def _claim(page: Page, item: str) -> Stated:
    """An item with no place may as well say that all is fine."""
    claim = page.files.find(item).of(claims.stated(item))
    return claim if claim.path else replace(claim, whole=True)


def _sections(text: str) -> list[Section]:
    sections = [Section()]
    for block in prose.blocks(text):
        is_heading = block.kind == "heading" or FOUND.match(block.text)
        if is_heading and not (sections[-1].lists_problems and 0 < _depth(sections[-1].heading) < _depth(block.text)):
            sections.append(Section(block.text))
        elif block.kind != "hr":
            sections[-1].blocks.append(block)
    return sections


def _items(section: Section) -> Iterator[str]:
    """A problem runs from one item or subheading to the next. A section that opens with prose has no such list."""
    if not section.blocks or section.blocks[0].kind == "paragraph":
        return
    starts = [at for at, block in enumerate(section.blocks) if block.kind == section.blocks[0].kind]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        yield prose.unbulleted("\n".join(block.text for block in section.blocks[start:end]))


def _depth(heading: str) -> int:
    return len(heading) - len(heading.lstrip("#"))


def _number(word: str) -> int:
    return int(word) if word.isdecimal() else NUMBERS.index(word.lower())


LAYOUT = Layout(
    thread=thread,
    summary=summary,
    folds="extended reasoning|why this was flagged",
    lines=r"claude finished @|view job(?: run)?\]|x\] ",
)
