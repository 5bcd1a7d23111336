"""Keeps code out of the parsers' way.

Bots mix Markdown with HTML, and quote code that looks like either. `mask` swaps the marks in code for Unicode's
noncharacters, so that a span is inert and a fenced block is one line. `unmask` swaps them back, in any piece of it.
"""

import re
from collections.abc import Collection

MARKS = "\n<>&*_[]!#`~|\\"
STAND_INS = "".join(chr(0xFDD0 + index) for index in range(len(MARKS)))
FENCE = "\ufde0"  # opens the line that a fenced block became
BADGE = "\ufde1"  # on both sides of the label of a severity badge
FOLD_END = "\ufde2"  # a line of its own, where a <details> element closed

_HIDE = str.maketrans(MARKS, STAND_INS)
_SHOW = str.maketrans(STAND_INS, MARKS, FENCE + BADGE + FOLD_END)
_OPENER = re.compile(r"( *+)(`{3,}+(?=[^`]*$)|~{3,}+) *(\w*)")
_SPAN = re.compile(r"(?<![`\\])(`{1,4})(?!`)(.+?)(?<!`)\1(?!`)")
_FOLD_CLOSERS = ("</details>", "</blockquote>")


def hide(text: str) -> str:
    return text.translate(_HIDE)


def unmask(text: str) -> str:
    return text.translate(_SHOW)


def mask(body: str) -> str:
    lines = re.sub("[\ufdd0-\ufdef]", "\ufffd", body).split("\n")
    masked, at = [], 0
    while at < len(lines):
        if opener := _OPENER.match(lines[at]):
            end = _fence_end(lines, at, opener)
            masked.append(opener[1] + FENCE + hide("\n".join(lines[at:end]).lstrip(" ")))
            at = end
        else:
            masked.append(_SPAN.sub(lambda span: span[1] + hide(span[2]) + span[1], lines[at]))
            at += 1
    return "\n".join(masked)


def is_fence(line: str) -> bool:
    return line.lstrip().startswith(FENCE)


def language(line: str) -> str:
    opener = _OPENER.match(unmask(line).partition("\n")[0]) if is_fence(line) else None
    return opener[3].lower() if opener else ""


def content(fence: str) -> str:
    """What a masked fence holds, without the fence's own indentation."""
    first, *lines = unmask(fence).split("\n")
    if lines and re.fullmatch(r"`{3,}|~{3,}", lines[-1].strip()):
        lines.pop()
    indent = first[: len(first) - len(first.lstrip(" "))]
    return "\n".join(line.removeprefix(indent) for line in lines)


def take(text: str, languages: Collection[str]) -> tuple[str, list[str]]:
    """The text without its fences in those languages, and what they held."""
    lines = text.split("\n")
    kept = "\n".join(line for line in lines if language(line) not in languages)
    return kept, [content(line) for line in lines if language(line) in languages]


def _fence_end(lines: list[str], start: int, opener: re.Match[str]) -> int:
    """More forgiving than CommonMark: a diff may quote fences, and may be left open at the end of its fold."""
    indent, fence, is_diff = len(opener[1]), opener[2], opener[3] == "diff"
    for at in range(start + 1, len(lines)):
        line, bare = lines[at], lines[at].strip()
        is_context = is_diff and len(line) - len(line.lstrip(" ")) == indent + 1
        if bare.startswith(fence) and not bare.strip(fence[0]) and not is_context:
            return at + 1
        if is_diff and line.startswith(_FOLD_CLOSERS):
            return at
    return len(lines)
