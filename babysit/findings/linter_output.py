"""Which of a repository's files a linter's output is about."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass

# A path alone or after a label, as in `Would reformat: app.py`; or anywhere, if a line number follows it.
PATH = re.compile(r"(?:^|(?<=[:\]] ))([^\s:]+)$|(?<![^\s'\"(])([^\s:'\"(]+)(?=[:(]\d)")
SPACED_PATH = re.compile(r"^(?:\s*--> )?([^:]+):\d")
WIDEST = 1_000  # characters of a line that are searched for paths


@dataclass(frozen=True)
class LinterOutput:
    text: str
    files: Collection[str]  # all of the repository's
    folder: str = ""  # the project's, which most linters give paths from

    def reported(self) -> set[str]:
        return {file for row in self.text.splitlines() for file in self._named(row)}

    def about(self, path: str) -> str:
        """Linters give each message a line, or a paragraph that names the file once."""
        found = []
        for paragraph in re.split(r"\n\s*\n", self.text.strip()):
            named = [(row, self._named(row)) for row in paragraph.splitlines()]
            ours = [row for row, files in named if path in files]
            if not ours:
                continue
            has_other_messages = any(files and path not in files for _, files in named)
            found += ours if has_other_messages else [paragraph]
        return "\n".join(found)

    def _named(self, row: str) -> set[str]:
        row = row[:WIDEST].rstrip()
        spellings = [alone or numbered for alone, numbered in PATH.findall(row)] + SPACED_PATH.findall(row)
        files = [self._file(spelling) for spelling in spellings]
        return {file for file in files if file}

    def _file(self, spelling: str) -> str | None:
        if spelling.startswith("/"):  # each sandbox has the working copy in a place of its own
            parts = spelling.split("/")
            guesses = ["/".join(parts[start:]) for start in range(1, len(parts))]
        else:
            guesses = [posixpath.normpath(posixpath.join(folder, spelling)) for folder in (self.folder, "")]
        return next((guess for guess in guesses if guess in self.files), None)
