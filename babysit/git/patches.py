"""Reading patches that git wrote, with renames turned off."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

TEST_PATH = re.compile(
    r"(^|/)(tests?|specs?|__tests__|testdata|e2e|\w+Tests)/|(^|/)(test_[^/]*|conftest\.py|tests?\.\w+)$"
    r"|[._-](test|spec)\.\w+$|Tests?\.(swift|java|kt|cs)$"
)
MODE = re.compile(r"(?m)^(?:index \S+|(?:old|new|new file|deleted file) mode) (\d+)$")


@dataclass(frozen=True)
class FilePatch:
    path: str
    text: str
    added: tuple[str, ...]
    removed: tuple[str, ...]

    @property
    def header(self) -> str:
        return self.text.partition("\n@@")[0]

    @property
    def hunks(self) -> str:
        return self.text.partition("\n@@")[2]

    @property
    def modes(self) -> set[str]:
        """The file's, before and after."""
        return set(MODE.findall(self.header))

    @property
    def is_binary(self) -> bool:
        return "\nGIT binary patch" in self.header or "\nBinary files " in self.header

    @property
    def is_deleted(self) -> bool:
        return "\ndeleted file mode" in self.header


def is_test(path: str) -> bool:
    """Whether it seems to belong with the tests, as fixtures do too. Too generous to allow anything: see `kinds`."""
    return bool(TEST_PATH.search(path))


def parse(patch: str) -> list[FilePatch]:
    files = []
    for text in re.split(r"(?m)^(?=diff --git )", patch)[1:]:
        names = text.partition("\n")[0].removeprefix("diff --git ")
        rows = text.partition("\n@@")[2].split("\n")[1:]
        added, removed = (tuple(row[1:] for row in rows if row.startswith(sign)) for sign in "+-")
        files.append(FilePatch(unquoted(names[: len(names) // 2]).removeprefix("a/"), text, added, removed))
    return files


def undoes(patch: str, earlier: str) -> bool:
    """Whether, outside tests, the patch takes out all that the earlier one put in, and the reverse."""
    now, then = parse(patch), [file for file in parse(earlier) if not is_test(file.path)]
    put_in, taken_out = _lines(then, "added"), _lines(then, "removed")
    return bool(put_in or taken_out) and put_in <= _lines(now, "removed") and taken_out <= _lines(now, "added")


def _lines(files: Iterable[FilePatch], side: str) -> Counter[tuple[str, str]]:
    return Counter((file.path, row.strip()) for file in files for row in getattr(file, side) if row.strip())


def unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    return name[1:-1].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
