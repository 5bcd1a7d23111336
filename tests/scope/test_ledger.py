"""What the record of grants and writes adds up to."""

import pytest

from tests.support.story import Story, drafted, skipped


def granted(s, passes=2):
    s.grant(passes=passes)
    return s


def pushed(s):
    return s.raised().fixed().story


@pytest.mark.parametrize(
    ("steps", "in_force", "left"),
    [
        (lambda s: s, False, 0),
        (lambda s: skipped(s).approved(), False, 0),
        (granted, True, 2),
        (lambda s: granted(s).revoked(), False, 0),
        (lambda s: granted(granted(s), 5), True, 5),
        (lambda s: granted(pushed(s)), True, 2),
        (lambda s: pushed(granted(s)), True, 1),
        (lambda s: drafted(drafted(granted(s))).approved().pushed(), True, 1),
        (lambda s: drafted(granted(s)).approved().verified(), True, 2),
        (lambda s: pushed(pushed(granted(s, 1))), True, 0),
    ],
)
def test_each_push_uses_one_pass_of_the_standing_grant(steps, in_force, left):
    ledger = steps(Story()).facts().ledger
    assert (ledger.standing_grant is not None, ledger.passes_left) == (in_force, left)


def test_commits_are_listed_in_the_order_of_their_pushes():
    story = drafted(Story()).approved("commit").held()
    drafted(story).approved("commit").pushed()
    first, second = story.rows["approvals"]
    first.commit, first.done_at = "a" * 40, story.tick()
    ledger = story.facts().ledger
    assert (ledger.pushed, ledger.own_commits) == ([second, first], {first.commit, second.commit})


def test_a_reply_counts_once_it_is_posted():
    story = skipped(Story(), thread="T").approved()
    ledger = story.facts().ledger
    assert (ledger.answered, ledger.replies_in) == (set(), {})
    ledger = story.posted().facts().ledger
    assert (ledger.answered, ledger.replies_in) == ({f"{story.findings[0].rows['claims'][0].pk}:skip"}, {"T": 1})


def test_re_runs_are_counted_by_head():
    story = Story().failed(blame="flaky").reran(2).approved()
    assert [story.facts().ledger.reruns(head) for head in (story.pull.head, "another")] == [2, 0]


@pytest.mark.parametrize(
    ("kind", "state", "in_doubt", "resolved"),
    [
        ("resolve", "pending", 0, set()),
        ("resolve", "sent", 1, {"T"}),
        ("resolve", "done", 0, {"T"}),
        ("reply", "sent", 1, set()),
    ],
)
def test_a_write_that_was_sent_may_have_happened(kind, state, in_doubt, resolved):
    ledger = skipped(Story(), thread="T").approved().wrote(kind, state).facts().ledger
    assert (len(ledger.in_doubt), ledger.resolved) == (in_doubt, resolved)
