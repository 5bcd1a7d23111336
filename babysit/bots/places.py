"""The ways in which a body names a file and its lines."""

import hashlib
import re
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import unquote

from babysit.bots import code
from babysit.bots.values import Stated

LINES = r"(?P<line>\d{1,9})(?:[-:\u2013][LR]?(?P<end>\d{1,9}))?"
PERMALINK = re.compile(
    rf"https?://[\w.:-]++/[\w.-]++/[\w.-]++/blob/[\w.-]++/(?P<path>[^\s#?]{{1,600}}+)(?:\?plain=1)?#L{LINES}"
)
DIFF_ANCHOR = re.compile(rf"#diff-(?P<hash>[0-9a-f]{{64}})(?:[LR]{LINES})?")
NAMED = re.compile(
    rf"(?:(?<=`)(?P<quoted>[^`\n:#]{{1,200}}\.[a-zA-Z]\w{{0,9}})|(?<![\w./:@-])(?P<path>[\w./@-]{{1,200}}\.[a-zA-Z]\w{{0,9}}))"
    rf"(?::L?|#L|`?\*{{0,2}},? \(?[Ll]ines? ){LINES}"
)
THREAD_LINK = re.compile(r"#(?:discussion_)?r\d+")


@dataclass(frozen=True)
class Spot:
    path: str = ""
    line: int | None = None
    end_line: int | None = None

    def of(self, claim: Stated) -> Stated:
        return replace(claim, path=self.path, line=self.line, end_line=self.end_line)


@dataclass(frozen=True)
class Files:
    """The pull request's changed files, against which hashes and base names are resolved."""

    paths: tuple[str, ...]

    def spot(self, name: str, lines: re.Match[str] | None) -> Spot:
        """`lines` is a match of a pattern that holds `LINES`."""
        line, end = (lines["line"], lines["end"]) if lines else (None, None)
        return Spot(self.resolve(name), int(line) if line else None, int(end) if end else None)

    def resolve(self, name: str) -> str:
        """A name that fits several files, or none, stays as it is."""
        name = code.unmask(name).replace("\u200b", "").strip().removeprefix("./")
        fitting = [path for path in self._by_base_name.get(name.rpartition("/")[2], []) if _ends(path, name)]
        return fitting[0] if len(fitting) == 1 else name

    def find(self, text: str) -> Spot:
        """The place that a text links to, or else the first that it names."""
        text = code.unmask("\n".join(line for line in text.split("\n") if not code.is_fence(line)))
        if anchor := DIFF_ANCHOR.search(text):
            return self.spot(self._by_hash.get(anchor["hash"], ""), anchor)
        if link := PERMALINK.search(text):
            return self.spot(unquote(link["path"]), link)
        named = NAMED.search(text)
        return self.spot(named["quoted"] or named["path"], named) if named else Spot()

    @cached_property
    def _by_hash(self) -> dict[str, str]:
        return {hashlib.sha256(path.encode(errors="replace")).hexdigest(): path for path in self.paths}

    @cached_property
    def _by_base_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in self.paths:
            index.setdefault(path.rpartition("/")[2], []).append(path)
        return index


def _ends(path: str, name: str) -> bool:
    return path == name or path.endswith(f"/{name}")
