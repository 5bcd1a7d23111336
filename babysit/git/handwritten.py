"""Diffs that an agent or a person wrote, without seeing the files' line ends or byte order marks.

They are turned into git's own patch once. That is what is run, stored and approved, and it is applied to the byte.
"""

import re
from collections.abc import Mapping

from babysit import limits
from babysit.errors import Problem
from babysit.git import layout, patches, trees
from babysit.git.mirror import EXECUTABLE, REGULAR, Mirror

HEADER = r"--- ([^\t\n]*).*\n\+\+\+ ([^\t\n]*).*\n(?=@@)"
SECTION = re.compile(rf"(?m)^(?=diff --git |{HEADER})")


def applied(mirror: Mirror, revision: str, diff: str) -> str:
    """The tree that results. Each file keeps its layout, unless that is all that the diff changes in it."""
    files = mirror.files(revision)
    originals: dict[str, str] = {}
    new_names: dict[str, str] = {}
    sections = []
    for section in _sections(diff):
        header = re.match(HEADER, section)
        path = (_among(header[1], files) or _among(header[2], files)) if header else ""
        text = _text(mirror, revision, path)
        if header and text is not None and not _changes_only_layout(section[header.end() :]):
            originals[path] = text
            new_names[path] = header[2]
            sections.append(header[0] + _bare(section[header.end() :]))
        else:
            sections.append(section)
    bared = {path: layout.bare(text) for path, text in originals.items() if layout.bare(text) != text}
    start = trees.edited(mirror, revision, bared) if bared else revision
    tree = trees.patched(mirror, start, "".join(sections))
    restored = {}
    for path in bared:
        results = mirror.files(tree)
        for result in {path, _among(new_names[path], results)} & results.keys():  # two, if it was copied
            text = _text(mirror, tree, result)
            if text is not None:
                restored[result] = layout.kept(originals[path], text)
    return trees.edited(mirror, tree, restored) if restored else tree


def as_patch(mirror: Mirror, revision: str, diff: str) -> str:
    return trees.patch_between(mirror, revision, applied(mirror, revision, diff))


def fitted(mirror: Mirror, revision: str, diff: str) -> str:
    """As a patch where that can be done. Otherwise as it is, so that applying it says what is wrong."""
    if not diff:
        return ""
    try:
        return as_patch(mirror, revision, diff) or diff
    except Problem:
        return diff


def _sections(diff: str) -> list[str]:
    diff = diff.removeprefix(layout.BOM)
    was_saved_with_crlf = re.search(r"(?m)^\+\+\+ .*\r\n@@", diff)
    if was_saved_with_crlf:
        diff = diff.replace("\r\n", "\n")
    starts = [0, *(found.start() for found in SECTION.finditer(diff))]
    return [diff[start:end] for start, end in zip(starts, [*starts[1:], len(diff)], strict=True)]


def _among(name: str, files: Mapping[str, object]) -> str:
    """The file that a header names, with or without its "a/"; empty if there is none."""
    if name == "/dev/null":
        return ""
    try:
        path = patches.unquoted(name.strip())
    except UnicodeError:
        return ""  # git says what is wrong with it
    inner = path.partition("/")[2]
    guesses = (inner, path) if path.startswith(("a/", "b/")) else (path, inner)
    return next((guess for guess in guesses if guess in files), "")


def _text(mirror: Mirror, revision: str, path: str) -> str | None:
    entry = mirror.files(revision).get(path)
    if not entry or entry.mode not in (REGULAR, EXECUTABLE) or entry.size > limits.FILE:
        return None
    return mirror.read(revision, path).decode(errors="surrogateescape")


def _bare(hunks: str) -> str:
    rows = [row for row in layout.LINE.findall(layout.bare(hunks)) if not row.startswith("\\")]
    for signs in (" -", " +"):  # only a side's first line can have the file's mark
        first = next((number for number, row in enumerate(rows) if row[0] in signs), None)
        if first is not None:
            rows[first] = rows[first][0] + rows[first][1:].removeprefix(layout.BOM)
    return "".join(rows)


def _changes_only_layout(hunks: str) -> bool:
    rows = layout.LINE.findall(_bare(hunks))
    before = [row[1:] for row in rows if not row.startswith("+")]
    after = [row[1:] for row in rows if not row.startswith("-")]
    return before == after
