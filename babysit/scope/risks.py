"""What a person should know before they approve a commit. A commit with a warning is never routine."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from babysit.git import patches
from babysit.scope.values import Circumstances, Draft

SILENCES = re.compile(r"(?i)[.@:]\s?(skip|xfail|only|todo)|#\[ignore|\bx(it|describe)\(|^\s*return;?\s*$")


def about(draft: Draft, circumstances: Circumstances) -> Iterator[str]:
    for file in patches.parse(draft.patch):
        if file.path.startswith((".github/workflows/", ".github/actions/")):
            yield f"It changes the workflow file {file.path}."
        if patches.is_test(file.path):
            yield from _about_test(file)
        if any(_matches(file.path, glob) for glob in circumstances.protected):
            yield f"It changes {file.path}, which is protected."
    for sha in draft.undoes:
        what = "the earlier fix" if sha in circumstances.own_commits else "commit"
        yield f"It undoes {what} {sha[:7]}."


def _about_test(file: patches.FilePatch) -> Iterator[str]:
    is_deleted = "\ndeleted file mode" in file.text
    may_silence = file.path.endswith("conftest.py") or any(map(SILENCES.search, file.added))
    if file.removed or is_deleted:
        yield f"It changes or deletes existing lines of the test file {file.path}."
    elif may_silence:
        yield f"It may turn tests off, in {file.path}."


def _matches(path: str, glob: str) -> bool:
    """Generously: at any depth, and for all that is under a folder."""
    glob = glob.removeprefix("./").strip("/")
    parts = PurePosixPath(path).parts
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    globs = [form + ending for form in (glob, glob.replace("**/", "")) for ending in ("", "/*")]
    return any(fnmatchcase(tail, form) for tail in tails for form in globs)
