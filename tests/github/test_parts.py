from dataclasses import replace

import pytest

from babysit.github.parts import CHANGED, Fingerprint, Part, after_read, changed

OLD = Fingerprint("h1", "i1", "t1", "f1", "c1", "idle", "main", "b1", "MERGEABLE", "CLEAN")
READ = replace(OLD, updated_at="t3", feedback="f3", checks="c3")


@pytest.mark.parametrize(
    ("news", "part"),
    [
        ({"base": "b2", "mergeable": "UNKNOWN", "merge_state": "UNKNOWN"}, Part.MERGEABILITY),
        ({"mergeable": "CONFLICTING", "merge_state": "DIRTY"}, Part.MERGEABILITY),
        ({"merge_state": "BEHIND"}, Part.MERGEABILITY),
        ({"merge_state": "BLOCKED"}, Part.ALL),
        ({"checks": "c2", "merge_state": "BLOCKED"}, Part.CHECKS),
        ({"feedback": "f2", "base": "b2"}, Part.FEEDBACK),
        ({"updated_at": "t2"}, Part.FEEDBACK),
        ({"feedback": "f2", "checks": "c2"}, Part.ALL),
        ({"head": "h2"}, Part.ALL),
        ({"identity": "i2"}, Part.ALL),
    ],
)
def test_the_least_is_read(news, part):
    assert changed(OLD, replace(OLD, **news)) is part


@pytest.mark.parametrize("stored", ["", "0" * 64])
def test_without_a_fingerprint_of_this_release_all_is_read(stored):
    assert changed(Fingerprint.load(stored), Fingerprint.load(str(OLD))) is Part.ALL


@pytest.mark.parametrize(
    ("part", "noticed", "known"),
    [
        (Part.ALL, None, ("t3", "f3", "c3")),
        (Part.ALL, replace(OLD, checks="c2"), ("t3", "f3", "c2")),
        (Part.CHECKS, replace(OLD, checks=CHANGED), ("t1", "f1", "c3")),
        (Part.FEEDBACK, replace(OLD, feedback="f2"), ("t3", "f2", "c1")),
    ],
)
def test_a_read_answers_only_for_its_own_part(part, noticed, known):
    found = after_read(part, OLD, noticed, READ)
    assert (found.updated_at, found.feedback, found.checks) == known
