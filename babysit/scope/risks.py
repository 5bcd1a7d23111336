"""What a person should know before they approve a commit. A commit with a warning is never routine."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import assert_never

from babysit.git import kinds, patches
from babysit.git.kinds import FileKind
from babysit.git.mirror import SUBMODULE, SYMLINK
from babysit.scope.values import Circumstances, Draft

SILENCES = re.compile(
    r"(?i:[.@:]\s?(skip|xfail|only|todo))|#\[ignore|\b[xf](it|describe|test)\(|^\s*return( None)?;?\s*$"
    r"|\b(skip|SkipTest|XCTSkip\w*|importorskip|expectedFailure|should_panic)\b"
    r"|\b(_?[eE]xit|quit|halt)\(|\bSystemExit\b"
    # What acts on a whole file or package.
    r"|\b(pytestmark|__test__|autouse|load_tests|TestMain)\b|^//\s?(go:|\+)build|^#!\[cfg|@moduletag"
)
DOCUMENTS = (".md", ".rst", ".adoc")
ENCLOSERS = (('"""', '"""'), ("'''", "'''"), ("/*", "*/"), ("#if", "#endif"))


def about(draft: Draft, circumstances: Circumstances) -> Iterator[str]:
    for file in patches.parse(draft.patch):
        # A confirmed change is never routine, and a warning on each typo would teach people to skip them all.
        mends_a_document = draft.confirmed and file.path.endswith(DOCUMENTS) and file.path in circumstances.changed
        warning = _about_form(file) or ("" if mends_a_document else _about_kind(file, circumstances))
        if warning:
            yield warning
        if is_protected(file.path, circumstances):
            yield f"It changes {file.path}, which is protected."
    for sha in draft.undoes:
        what = "the earlier fix" if sha in circumstances.own_commits else "commit"
        yield f"It undoes {what} {sha[:7]}."


def is_protected(path: str, circumstances: Circumstances) -> bool:
    return any(_matches(path, glob) for glob in circumstances.protected)


def _about_form(file: patches.FilePatch) -> str:
    if file.modes & {SYMLINK, SUBMODULE}:
        return f"It changes {file.path}, which is a link or a submodule."
    if len(file.modes) > 1:
        return f"It changes the mode of {file.path}."
    if file.is_binary:
        return f"It changes the binary file {file.path}."
    return ""


def _about_kind(file: patches.FilePatch, circumstances: Circumstances) -> str:
    kind = kinds.of(file)
    match kind:
        case FileKind.SOURCE:
            return _about_source(file, circumstances)
        case FileKind.TEST:
            return _about_test(file)
        case FileKind.TEST_SUPPORT:
            return f"It changes {file.path}, which is not plainly a test, and may change what the tests do."
        case FileKind.CI if file.path.startswith((".github/workflows/", ".github/actions/")):
            return f"It changes the workflow file {file.path}."
        case FileKind.CI:
            return f"It changes {file.path}, in a folder of CI or another tool."
        case FileKind.TOOLING:
            return f"It changes {file.path}, which is a script or configuration."
        case FileKind.UNKNOWN:
            return f"It changes {file.path}, which Babysit does not know as source code or a test."
        case _:
            assert_never(kind)


def _about_source(file: patches.FilePatch, circumstances: Circumstances) -> str:
    if file.path not in circumstances.changed:
        return f"It changes {file.path}, which the pull request does not."
    # Rust keeps tests in its source files.
    drops_a_test = any(re.search(r"#\[(\w+::|cfg\()?test\b", row) for row in file.removed)
    ignores_a_test = any("#[ignore" in row for row in file.added)
    return f"It may turn tests off, in {file.path}." if drops_a_test or ignores_a_test else ""


def _about_test(file: patches.FilePatch) -> str:
    if file.removed or file.is_deleted:
        return f"It changes or deletes existing lines of the test file {file.path}."
    if any(map(SILENCES.search, file.added)) or _encloses_old_lines(file):
        return f"It may turn tests off, in {file.path}."
    return ""


def _encloses_old_lines(file: patches.FilePatch) -> bool:
    """Whether a run of new lines opens a comment or a string, and leaves it open."""
    for run in re.findall(r"(?m)(?:^\+.*\n)+", file.hunks):
        for opening, closing in ENCLOSERS:
            if opening == closing:
                is_open = run.count(opening) % 2 == 1
            else:
                is_open = len(re.findall(rf"[+\s]{re.escape(opening)}", run)) > run.count(closing)
            if is_open:
                return True
    return False


def _matches(path: str, glob: str) -> bool:
    """Generously: at any depth, and for all that is under a folder."""
    glob = glob.removeprefix("./").strip("/")
    parts = PurePosixPath(path).parts
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    globs = [form + ending for form in (glob, glob.replace("**/", "")) for ending in ("", "/*")]
    return any(fnmatchcase(tail, form) for tail in tails for form in globs)
