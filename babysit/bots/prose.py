"""The shape of masked Markdown: its blocks, its entries and its plain words."""

import re
import textwrap
from dataclasses import dataclass

from markdown_it import MarkdownIt

from babysit.bots import code

# Only what gives a review its outline. The rest is prose here, and some of those rules are slow on hostile text.
_OUTLINE = MarkdownIt("zero").enable(["heading", "list", "hr"]).disable(["inline", "text_join"])
_INLINE = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
_BULLET = re.compile(r"\A\s*+(?:[-*+]|\d{1,3}\\?[.)]) +")
RULE = re.compile(r" *(?:-{3,}|\*{3,}|_{2,}) *")


@dataclass(frozen=True)
class Block:
    kind: str  # heading, list_item, paragraph or hr
    text: str

    @property
    def is_item(self) -> bool:
        return self.kind == "list_item"


def blocks(text: str) -> list[Block]:
    """The top-level blocks, each item of a list on its own. Every line after the first block's start is in one."""
    lines = text.split("\n")
    starts = [
        (token.map[0], token.type.removesuffix("_open"))
        for token in _OUTLINE.parse(text)
        if token.map and token.level == (token.type == "list_item_open") and not token.type.endswith("list_open")
    ]
    ends = [*(start for start, _ in starts[1:]), len(lines)]
    return [Block(kind, "\n".join(lines[start:end])) for (start, kind), end in zip(starts, ends, strict=False)]


def entries(text: str, opener: re.Pattern[str]) -> list[tuple[re.Match[str], str]]:
    """Each match of `opener`, with the text from there to the next."""
    found = list(opener.finditer(text))
    ends = [*(match.start() for match in found[1:]), len(text)]
    return [(match, text[match.end() : end]) for match, end in zip(found, ends, strict=False)]


def unbulleted(item: str) -> str:
    first, _, rest = _BULLET.sub("", item).partition("\n")
    return f"{first}\n{textwrap.dedent(rest)}"


def without(text: str, lines: re.Pattern[str]) -> str:
    """Drop each line whose start matches, leaving code alone."""
    return "\n".join(line for line in text.split("\n") if code.is_fence(line) or not lines.match(line.strip()[:400]))


def has_words(text: str) -> bool:
    return bool(re.search(r"[^\W_]", text))


def plain(markdown: str) -> str:
    tokens = _INLINE.parseInline(code.unmask(markdown[:400]))[0].children or []
    return " ".join("".join(" " if token.type == "softbreak" else token.content for token in tokens).split())


def tidy(text: str) -> str:
    """Without runs of blank lines, or rules at either end."""
    lines = [line.rstrip() for line in text.replace(code.FOLD_END, "").split("\n")]
    said = [at for at, line in enumerate(lines) if line.strip("> ") and not RULE.fullmatch(line)]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines[said[0] : said[-1] + 1])).lstrip() if said else ""
