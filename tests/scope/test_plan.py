"""The commits and replies that are proposed, over values."""

from dataclasses import replace

import pytest

from babysit import limits
from babysit.outcomes import Outcome
from babysit.scope import plan
from babysit.scope.values import Answer, Circumstances, Draft, Source

THREAD = Source(key="T", is_thread=True, author="sample-bot", url="https://example.com/1", known_bot=True)
PERSONS = replace(THREAD, author="sample-reviewer", known_bot=False)
REVIEW = replace(THREAD, is_thread=False)
DRAFT = Draft(fix=1, message="Mend it\n\nIt was broken.", patch="", proven=True)
AROUND = Circumstances()


def answer(outcome="skip", finding=1, **fields):
    fields = {"source": THREAD, "claims": (finding,), "statement": f"About {finding}."} | fields
    return Answer(finding=finding, title=f"Title {finding}", outcome=Outcome(outcome), **fields)


def awaiting(**fields):
    return answer("reproduced", cites_fix=1, awaits_commit=True, **fields)


def after_posting(*answers):
    *_, reply = plan.plan({1: DRAFT}, answers, AROUND)
    return Circumstances(answered=frozenset(reply.terms.parts))


@pytest.mark.parametrize(
    ("said", "resolves"),
    [
        (awaiting(), True),
        (answer("fixed", cites_fix=1), True),
        (answer("already_fixed"), True),
        (answer("not_reproduced", flipped=True), True),
        (answer("not_reproduced"), False),
        (answer("skip"), True),
        (answer("dismissed"), True),
        (answer("deferred"), True),
        (answer("disagree"), False),
    ],
)
def test_which_outcomes_resolve_a_bots_thread_and_none_resolves_a_persons(said, resolves):
    replies = [plan.plan({1: DRAFT}, [replace(said, source=each)], AROUND)[-1] for each in (THREAD, PERSONS, REVIEW)]
    assert [reply.terms.resolve for reply in replies] == [resolves, False, False]
    assert [reply.ticked for reply in replies] == [True, False, True]
    assert replies[0].title == "Reply to sample-bot" + " and resolve" * resolves


@pytest.mark.parametrize("outcome", ["pending", "reproduced", "request", "unable", "unsure", "fixed"])
def test_a_finding_with_nothing_to_say_gets_no_reply_and_keeps_its_thread_open(outcome):
    silent = answer(outcome, finding=2, statement="")
    (reply,) = plan.plan({}, [answer(), silent], AROUND)
    assert (plan.plan({}, [silent], AROUND), reply.findings, reply.terms.resolve) == ([], (1,), False)


@pytest.mark.parametrize(
    ("draft", "around", "ticked", "possible"),
    [
        ({}, {}, True, True),
        ({"proven": False}, {}, False, True),
        ({}, {"braked": True}, False, True),
        ({}, {"can_push": False}, False, False),
        ({"undoes": ("abc",)}, {"own_commits": frozenset({"abc"})}, False, True),
    ],
)
def test_a_reply_follows_the_commit_that_it_cites(draft, around, ticked, possible):
    commit, reply = plan.plan({1: replace(DRAFT, **draft)}, [awaiting()], Circumstances(**around))
    assert [(action.ticked, not action.impossible) for action in (commit, reply)] == [(ticked, possible)] * 2
    assert (commit.title, commit.text, reply.needs) == ("Mend it", DRAFT.message, (commit.key,))


def test_the_claims_of_one_review_body_get_one_comment():
    (reply,) = plan.plan({}, [answer(source=REVIEW), answer(finding=2, source=REVIEW)], AROUND)
    assert (reply.findings, reply.terms.thread) == ((1, 2), "")
    assert reply.text.split("\n\n") == [
        "On [the comments by sample-bot](https://example.com/1):",
        "**Title 1**\nAbout 1.",
        "**Title 2**\nAbout 2.",
    ]


def test_a_reply_keeps_its_digest_when_its_commit_is_pushed():
    _, before = plan.plan({1: DRAFT}, [awaiting()], AROUND)
    (after,) = plan.plan({}, [answer("fixed", cites_fix=1)], AROUND)
    assert (after.digest, after.needs) == (before.digest, ())


@pytest.mark.parametrize(
    ("now", "owed"),
    [
        (answer(), False),
        (answer(statement="In other words."), False),
        (answer("deferred"), True),
        (answer(claims=(1, 2)), True),
    ],
)
def test_nothing_is_said_twice(now, owed):
    assert bool(plan.plan({}, [now], after_posting(answer()))) == owed


def test_replies_to_a_person_are_not_capped():
    assert len(plan.plan({}, [answer(source=PERSONS)], Circumstances(replies_in={"T": 9}))) == 1


def test_a_reply_is_cut_to_what_github_takes():
    (reply,) = plan.plan({}, [answer(statement="x" * 2 * limits.REPLY)], AROUND)
    assert len(reply.text) < 65_536


@pytest.mark.parametrize(
    ("now", "posted", "resolvable"),
    [
        ([answer()], [answer()], True),
        ([answer()], [answer("disagree")], False),
        ([answer("disagree")], [answer("disagree")], False),
        ([answer(), answer(finding=2)], [answer()], False),
        ([awaiting()], [awaiting()], False),
        ([answer("fixed", cites_fix=1)], [awaiting()], True),
        ([answer(source=PERSONS)], [answer(source=PERSONS)], False),
    ],
)
def test_a_thread_is_resolvable_once_every_claim_is_settled_and_answered(now, posted, resolvable):
    assert plan.resolvable(now, after_posting(*posted)) == ({"T"} if resolvable else set())
