"""What a person is warned of before approving."""

import pytest

from babysit.github.values import Rules
from babysit.state import cautions
from tests.support.story import COLLEAGUE, Story

MERGES = "Auto-merge is armed. A push or a resolved thread could make GitHub merge this pull request."
VOIDS = "A push will void the approval by sample-reviewer."
ANOTHER = "Someone other than sample-maintainer, whose token pushes, must approve after the last push."
DISMISSES = Rules(dismisses_stale_approvals=True)
LAST_PUSH = Rules(last_push_needs_approval=True)


@pytest.mark.parametrize(
    ("snapshot", "review", "pushes", "expected"),
    [
        ({}, "APPROVED", True, []),
        ({"auto_merge": True}, "COMMENTED", False, [MERGES]),
        ({"rules": DISMISSES}, "APPROVED", True, [VOIDS]),
        ({"rules": DISMISSES}, "COMMENTED", True, []),
        ({"rules": LAST_PUSH}, "COMMENTED", True, [ANOTHER]),
        ({"rules": LAST_PUSH}, "APPROVED", False, []),
        ({"rules": LAST_PUSH, "auto_merge": True}, "APPROVED", True, [MERGES, VOIDS, ANOTHER]),
    ],
)
def test_what_approving_could_set_off(snapshot, review, pushes, expected):
    story = Story(**snapshot).reviewed(COLLEAGUE, state=review)
    assert list(cautions.before_approving(story.pull.snapshot, pushes=pushes)) == expected
