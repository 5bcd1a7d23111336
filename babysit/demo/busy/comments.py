"""A sample remark, laid out as its reviewer would post it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

CODERABBIT = "coderabbitai[bot]"
CODERABBIT_HEADERS = {
    "Major": "_⚠️ Potential issue_ | _🟠 Major_",
    "Minor": "_⚠️ Potential issue_ | _🟡 Minor_",
    "Trivial": "_🧹 Nitpick_ | _🔵 Trivial_",
}
LAYOUTS = {
    CODERABBIT: "{header}\n\n**{title}.**\n\n{says}",
    "chatgpt-codex-connector[bot]": (
        "**<sub><sub>![{label} Badge](https://example.invalid/{label}.svg)</sub></sub>  {title}**\n\n{says}"
    ),
    "cursor[bot]": (
        "### {title}\n\n**{label} Severity**\n\n<!-- DESCRIPTION START -->\n{says}\n<!-- DESCRIPTION END -->"
    ),
    "gemini-code-assist[bot]": "![{label}](https://example.invalid/{label}-priority.svg)\n\n**{title}**\n\n{says}",
}
BY_A_PERSON = "{title}\n\n{says}"


@dataclass(frozen=True, kw_only=True)
class Posted:
    author: str
    path: str
    line: int
    title: str
    says: str
    label: str = ""
    suggestion: str = ""
    in_body: bool = False

    @property
    def body(self) -> str:
        layout = LAYOUTS.get(self.author, BY_A_PERSON)
        header = CODERABBIT_HEADERS.get(self.label, "")
        text = layout.format(header=header, label=self.label, title=self.title, says=self.says)
        return f"{text}\n\n```suggestion\n{self.suggestion}\n```" if self.suggestion else text


def review_body(folded: Sequence[Posted], threads: int) -> str:
    """CodeRabbit's, with the comments that got no thread."""
    entries = defaultdict(list)
    for comment in folded:
        entries[comment.path].append(f"`{comment.line}-{comment.line}`: {comment.body}")
    files = [_fold(f"{path} ({len(its_own)})", "\n\n---\n\n".join(its_own)) for path, its_own in entries.items()]
    section = _fold(f"Other comments ({len(folded)})", "\n".join(files))
    return f"**Actionable comments posted: {threads}**\n\n{section}"


def _fold(summary: str, content: str) -> str:
    return f"<details>\n<summary>{summary}</summary><blockquote>\n\n{content}\n\n</blockquote></details>"
