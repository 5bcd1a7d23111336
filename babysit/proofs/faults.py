"""The two patches behind a claim that a test is missing: the fault, and the test that would catch it."""

import difflib
import re
from collections.abc import Mapping

from babysit.errors import Problem
from babysit.git import handwritten, patches, trees
from babysit.git.mirror import Mirror
from babysit.git.trees import DoesNotApply
from babysit.proofs import places
from babysit.proofs.functions import Function, SourceFile

RUST_TESTS = re.compile(rb"#\[cfg\(test\)\]\s*mod \w+\s*\{")


def checked_fault(mirror: Mirror, head: str, diff: str) -> patches.FilePatch:
    """As git's own patch. One file only, or it could also switch off the tests that would notice."""
    changed = patches.parse(_as_patch(mirror, head, diff, "fault"))
    if len(changed) != 1:
        raise Problem(f"The fault changes {len(changed)} files. It must change exactly one.")
    fault = changed[0]
    before = places.content(mirror, head, fault.path)
    after = places.content(mirror, trees.patched(mirror, head, fault.text), fault.path)
    if before is None or after is None or not fault.hunks:
        raise Problem("The fault must change lines of a file that exists, and leave the file in place.")
    inline = RUST_TESTS.search(after)
    reaches_inline_tests = inline and max(_changed_lines(before, after)) > after.count(b"\n", 0, inline.start())
    if patches.is_test(fault.path) or reaches_inline_tests:
        raise Problem(f"The fault changes tests, in {fault.path}. Put it in the code that they should guard.")
    return fault


def checked_test(mirror: Mirror, head: str, files: Mapping[str, str], diff: str) -> str:
    """New files and a diff, as one patch."""
    for path in files.keys() & mirror.files(head).keys():
        raise Problem(f"{path} exists. Add to it with `patch`.")
    tree = trees.patched(mirror, head, _as_patch(mirror, head, diff, "patch")) if diff else head
    patch = trees.patch_between(mirror, head, trees.edited(mirror, tree, files)) if files or diff else ""
    for file in patches.parse(patch):
        adds_inline_tests = file.path.endswith(".rs") and not file.removed
        if not (patches.is_test(file.path) or adds_inline_tests):
            raise Problem(f"The new test changes {file.path}, which is not among the tests. Name it as they are named.")
    return patch


def planted(mirror: Mirror, revision: str, fault: str) -> str:
    """The tree with the fault. Only the lines right next to it must be as they were. Raises DoesNotApply."""
    return trees.patched(mirror, revision, fault, "-C1")


def applies(mirror: Mirror, revision: str, fault: str) -> bool:
    try:
        planted(mirror, revision, fault)
    except DoesNotApply:
        return False
    return True


def functions(path: str, before: bytes, after: bytes) -> list[Function]:
    """Those that hold the fault, in the file that has it."""
    source = SourceFile(path, after)
    holding = (function for line in _changed_lines(before, after) for function in source.holding(line, line))
    return [function for function in dict.fromkeys(holding) if function.takes_statements]


def _changed_lines(before: bytes, after: bytes) -> list[int]:
    """In the later text. Where lines were only taken out, the one before them."""
    matcher = difflib.SequenceMatcher(None, before.split(b"\n"), after.split(b"\n"), autojunk=False)
    changes = [(start, end) for kind, _, _, start, end in matcher.get_opcodes() if kind != "equal"]
    return [line for start, end in changes for line in range(start + 1, end + 1) or [start]]


def _as_patch(mirror: Mirror, head: str, diff: str, name: str) -> str:
    try:
        patch = handwritten.as_patch(mirror, head, diff)
    except DoesNotApply as problem:
        raise Problem(f"`{name}` cannot be used. {problem}") from None
    if not patch:
        raise Problem(f"`{name}` changes nothing.")
    return patch
