from dataclasses import replace

import pytest

from babysit.github.parts import Fingerprint, Part, changed

OLD = Fingerprint("h1", "i1", "t1", "f1", "c1", "idle", "main", "b1", "MERGEABLE", "CLEAN")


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
