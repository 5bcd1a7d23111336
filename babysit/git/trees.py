"""New trees and commits, built in an index with no working copy."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple, Self

from babysit import limits, process
from babysit.errors import Problem
from babysit.git import command, signing
from babysit.git.mirror import EXECUTABLE, REGULAR, Mirror

# Hand-written diffs miscount their lines or leave out "a/"; the result is the same when one applies.
LENIENCE = ((), ("--recount",))
UNPREFIXED = (("-p0",), ("-p0", "--recount"))
# Read with no prefix, such a patch would always apply: to a new folder named "b".
ADDS_WITH_PREFIX = re.compile(r'(?m)^--- /dev/null.*\n\+\+\+ "?b/|^diff --git "?a/.*\nnew file mode')


class DoesNotApply(Problem):
    pass


class Version(NamedTuple):
    """Of a file."""

    mode: str
    blob: str


class Who(NamedTuple):
    """A commit's author or committer."""

    name: str
    email: str

    def __str__(self) -> str:
        return f"{self.name} <{self.email}>"

    @classmethod
    def parse(cls, text: str) -> Self:
        name, _, email = text.removesuffix(">").rpartition(" <")
        return cls(name, email)

    @classmethod
    def given(cls, name: str, email: str) -> Self:
        """As git will record it, so that a sign-off matches its author. Git drops these characters."""
        return cls(" ".join(re.sub("[<>]", "", name).split()).strip(" .,:;\"'\\"), email)


BABYSIT = Who("Babysit", "babysit@localhost")  # of commits that are never pushed


def check_path(path: str, existing: Mapping[str, object]) -> str:
    """The plain form of a path that can be written among the existing files without leaving the tree."""
    pure = PurePosixPath(path)
    if pure.is_absolute() or not pure.parts or {"..", ".git"} & {part.lower() for part in pure.parts}:
        raise Problem(f"{path!r} is outside the repository. Give a path from its root, without '..' or '.git'.")
    if not path.isprintable() or any(len(part.encode()) > 255 for part in pure.parts):
        raise Problem(f"{path!r} cannot be a file's name. Choose a short, printable one.")
    for parent in pure.parents:
        if str(parent) in existing:
            raise Problem(f"{path} lies under {parent}, which is a file or a link. Choose another path.")
    if any(other.startswith(f"{pure}/") for other in existing):
        raise Problem(f"{path} is a folder. Name a file.")
    return str(pure)


def patched(mirror: Mirror, revision: str, patch: str, *how: str) -> str:
    """The tree that results from a unified diff, taken to the byte. See `handwritten` for one from outside."""
    given = (patch if patch.endswith("\n") else patch + "\n").encode()
    if len(given) > limits.PATCH:
        raise Problem(f"The patch has {len(given):,} bytes; the limit is {limits.PATCH:,}. Make it smaller.")
    apply = ("apply", "--cached", "--whitespace=nowarn", *how)
    with _index(mirror, revision) as env:
        errors = []
        for options in LENIENCE if ADDS_WITH_PREFIX.search(patch) else LENIENCE + UNPREFIXED:
            done = command.run(mirror.folder, *apply, *options, stdin=given, env=env)
            if done.code == 0:
                return mirror.text("write-tree", env=env)
            errors.append(done.err)
    raise DoesNotApply(f"The patch does not apply: {errors[0]}")


def merged(mirror: Mirror, revision: str, patch: str) -> str:
    """Like `patched`, also where lines near its own have changed. Those right next to them must not have."""
    try:
        return patched(mirror, revision, patch)
    except DoesNotApply:
        return patched(mirror, revision, patch, "--3way")


def has_change(mirror: Mirror, revision: str, patch: str) -> bool:
    """Whether it could be taken out again. Only the lines right next to it must be as they were."""
    try:
        patched(mirror, revision, patch, "--reverse", "-C1")
    except DoesNotApply:
        return False
    return True


def edited(mirror: Mirror, revision: str, edits: Mapping[str, str | None]) -> str:
    """The tree with these files written, or deleted where the text is None."""
    existing = mirror.files(revision)
    versions: dict[str, Version | None] = {}
    for path, text in edits.items():
        if text is None:
            versions[path] = None
            continue
        blob = mirror.text("hash-object", "-w", "--stdin", stdin=text.encode(errors="surrogateescape"))
        runs = existing[path].mode == EXECUTABLE if path in existing else text.startswith("#!")
        versions[path] = Version(EXECUTABLE if runs else REGULAR, blob)
    return with_versions(mirror, revision, versions)


def version(mirror: Mirror, revision: str, path: str) -> Version | None:
    entry = mirror.files(revision).get(path)
    return Version(entry.mode, entry.blob) if entry else None


def with_versions(mirror: Mirror, revision: str, versions: Mapping[str, Version | None]) -> str:
    """The tree with these files, and without those whose version is None."""
    gone = Version("0", "0" * 40)
    rows = [f"{' '.join(each or gone)}\t{path}\0" for path, each in versions.items()]
    with _index(mirror, revision) as env:
        mirror.git("update-index", "-z", "--index-info", stdin="".join(rows).encode(), env=env)
        return mirror.text("write-tree", env=env)


def patch_between(mirror: Mirror, old: str, new: str) -> str:
    """Git's own spelling of a change, so that what people approve is exactly what is applied."""
    try:
        return mirror.git("diff", "--binary", "--no-renames", old, new, max_bytes=limits.PATCH).decode()
    except UnicodeDecodeError:
        raise Problem("The change touches text that is not UTF-8. Make this change by hand.") from None


def commit(
    mirror: Mirror,
    tree: str,
    parent: str,
    message: str,
    *,
    author: Who,
    committer: Who,
    at: datetime,
    key: str = "",
    merging: str = "",
) -> str:
    """The same arguments give the same commit on any machine. With an SSH key, it is signed.

    `merging` is a second parent.
    """
    date = f"{int(at.timestamp())} +0000"
    env = {
        "GIT_AUTHOR_NAME": author.name,
        "GIT_AUTHOR_EMAIL": author.email,
        "GIT_AUTHOR_DATE": date,
        "GIT_COMMITTER_NAME": committer.name,
        "GIT_COMMITTER_EMAIL": committer.email,
        "GIT_COMMITTER_DATE": date,
    }
    parents = [option for each in (parent, merging) if each for option in ("-p", each)]
    with signing.options(key) as signed:
        return mirror.text("commit-tree", *signed, tree, *parents, stdin=f"{message.strip()}\n".encode(), env=env)


@contextlib.contextmanager
def _index(mirror: Mirror, revision: str) -> Iterator[dict[str, str]]:
    with process.scratch() as folder:
        env = {"GIT_INDEX_FILE": str(folder / "index")}
        mirror.git("read-tree", revision, env=env)
        yield env
