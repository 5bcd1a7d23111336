"""A claim's text as numbered paragraphs, by which a group job accounts for it."""

import functools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from markdown_it import MarkdownIt

LONGEST = 3_000  # characters
_OUTLINE = MarkdownIt("zero").enable(["heading", "list", "fence", "hr"]).disable(["inline", "text_join"])
OPENERS = ("heading_open", "paragraph_open")


@functools.lru_cache(maxsize=256)
def numbered(text: str) -> Mapping[int, str]:
    """From 1. Joined, they are the text."""
    pieces = [piece for block in _blocks(text) for piece in _bounded(block)]
    return dict(enumerate(pieces, 1))


def joined(text: str, numbers: Iterable[int]) -> str:
    every = numbered(text)
    chosen = sorted(set(numbers))
    pieces = [every[number] if number + 1 in chosen else f"{every[number].rstrip()}\n\n" for number in chosen]
    return "".join(pieces).strip()


def quoted_in(quotation: str, text: str, likely: Collection[int]) -> set[int]:
    """Those that it has in full or, failing that, the one that most of its words are from."""
    said = _words(quotation)
    words = {number: _words(paragraph) for number, paragraph in numbered(text).items()}
    in_a_row = f" {' '.join(said)} "
    in_full = {number for number, its in words.items() if its and f" {' '.join(its)} " in in_a_row}
    shared = {number: len(set(said).intersection(its)) for number, its in words.items()}
    nearest = max(shared, key=lambda number: (shared[number], number in in_full, number in likely))
    is_from_it = len(words) == 1 or 2 * shared[nearest] >= len(set(said)) > 0
    return in_full | {nearest} if is_from_it else in_full


def in_words(numbers: Iterable[int]) -> str:
    """Such as "1-3, 7"."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _blocks(text: str) -> Iterator[str]:
    """Paragraphs and the items of lists. A heading goes with what follows it, and code with what comes before."""
    starts = []
    follows_a_heading = False
    for token in _OUTLINE.parse(text.replace("\r", " ")):
        is_item = token.type == "list_item_open" and token.level == 1
        opens_one = is_item or (token.type in OPENERS and token.level == 0)
        if token.map and opens_one:
            is_heading = token.type == "heading_open"
            if is_heading or not follows_a_heading:
                starts.append(token.map[0])
            follows_a_heading = is_heading
        elif token.type == "fence":
            follows_a_heading = False
    rows = re.split(r"(?<=\n)", text)
    ends = [*starts[1:], len(rows)]
    for start, end in zip([0, *starts[1:]], ends, strict=True):
        yield "".join(rows[start:end])


def _bounded(block: str) -> Iterator[str]:
    while len(block) > LONGEST:
        cut = block.rfind("\n", LONGEST // 2, LONGEST) + 1 or block.rfind(" ", LONGEST // 2, LONGEST) + 1 or LONGEST
        yield block[:cut]
        block = block[cut:]
    yield block


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
