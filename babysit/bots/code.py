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
AGENT_PROMPT = r"(?:copy |fix )?prompts? (?:for|to)\b.{0,40}\b(?:ai|agents?|llms?)\b|(?:ai )?agent prompt|ai prompt"
PROMPT_LABEL = re.compile(rf"(?i)<summary>.{{0,30}}(?:{AGENT_PROMPT})")
HTML_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")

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
    """More forgiving than CommonMark: a diff or Markdown may quote fences, and be left open at the end of its fold."""
    indent = len(opener[1])
    fence = opener[2]
    is_diff = opener[3] == "diff"
    is_markdown = opener[3] in ("md", "markdown")
    quoted = 0  # fences that are open inside this one
    for at in range(start + 1, len(lines)):
        line = lines[at]
        bare = line.strip()
        is_context = is_diff and len(line) - len(line.lstrip(" ")) > indent
        if bare.startswith(fence) and not is_context:
            is_closer = not bare.strip(fence[0])
            if is_closer and not quoted:
                return at + 1
            if is_markdown:
                quoted += -1 if is_closer else 1
        if (is_diff or quoted) and line.startswith(_FOLD_CLOSERS):
            return at
        if fence == "```" and _opens_a_prompt(lines[at : at + 2]):  # a stray fence must not take it for code
            return at
    return len(lines)


def _opens_a_prompt(lines: list[str]) -> bool:
    return lines[0].startswith("<details") and bool(PROMPT_LABEL.search("".join(lines)[:400]))
