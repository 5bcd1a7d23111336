"""What the reviewers are told about a finding."""

import pytest

from babysit.state import answers
from tests.support.story import CODEX, COLLEAGUE, Story

# As 0.1 worded them. Its drafts have no summary, and keep these words so that their approvals stand.
PROVEN = "Fixed in {commit}. A reproduction failed before this commit and passes on it."
UNPROVEN = "Fixed in {commit}. No reproduction was run."


def answers_to(finding, peoples_threads=()):
    return answers.of(finding.state(), peoples_threads)


STATEMENTS = {
    "new": (lambda f: f, ""),
    "reproduced": (lambda f: f.proven(), ""),
    "unable": (lambda f: f.proven("unable"), ""),
    "unsure": (lambda f: f.investigated("unsure"), ""),
    "drafted": (lambda f: f.proven().drafted(), PROVEN),
    "pushed, and not run yet": (lambda f: f.proven().drafted().pushed(), ""),
    "fixed": (lambda f: f.fixed(), PROVEN),
    "a request's draft": (lambda f: f.investigated("request").drafted(proven=False), UNPROVEN),
    "fixed anyway": (lambda f: f.proven("unable").decided("fix_anyway").drafted(proven=False).pushed(), UNPROVEN),
    "a request that someone met": (
        lambda f: f.investigated("request").drafted("contained", proven=False),
        "This change is on the branch already.",
    ),
    "already fixed": (
        lambda f: f.proven("already_fixed", fixed_by="b" * 40, failed_on="a" * 40),
        f"Already fixed in {'b' * 40}. A reproduction fails on aaaaaaa and passes from there on.",
    ),
    "skipped": (lambda f: f.investigated("skip"), "No change made. It is meant."),
    "out of scope": (lambda f: f.investigated("disagree"), "Not changed in this pull request. It is meant."),
    "dismissed": (lambda f: f.investigated("skip").decided("dismissed"), "No change made. We know."),
    "deferred": (lambda f: f.decided("deferred"), "Left for later. We know."),
}


@pytest.mark.parametrize("row", STATEMENTS)
def test_what_there_is_to_say(row):
    steps, statement = STATEMENTS[row]
    assert [answer.statement for answer in answers_to(steps(Story().raised()))] == [statement]


@pytest.mark.parametrize("outcome", ["not_reproduced", "already_fixed"])
def test_the_words_do_not_change_with_the_head(outcome):
    finding = Story().raised().proven(outcome, observed="4")
    (before,) = answers_to(finding)
    assert finding.story.pull.head[:7] in before.statement
    assert answers_to(finding.moved().ran(outcome, observed="4, later")) == [before]


def test_the_words_change_once_the_proof_has_a_flip():
    finding = Story().raised().proven("not_reproduced").moved().ran("not_reproduced", flipped=True)
    (answer,) = answers_to(finding)
    assert (answer.flipped, "fails when the described bug is put in" in answer.statement) == (True, True)


@pytest.mark.parametrize(
    ("steps", "cites", "awaits"),
    [
        (lambda f: f.investigated("skip"), 0, False),
        (lambda f: f.proven().drafted(), 1, True),
        (lambda f: f.fixed(), 1, False),
        (lambda f: f.fixed().proven().drafted(), 2, True),
    ],
)
def test_which_fix_is_cited(steps, cites, awaits):
    (answer,) = answers_to(steps(Story().raised()))
    assert (answer.cites_fix, answer.awaits_commit) == (cites, awaits)


def test_each_source_gets_one_answer_for_all_its_claims():
    finding = Story().raised(thread="A").claimed(thread="A").claimed(thread="")
    assert [(answer.source.is_thread, len(answer.claims)) for answer in answers_to(finding)] == [(True, 2), (False, 1)]


def test_babysits_own_review_is_answered_nowhere():
    finding = Story().raised().proven().drafted()
    finding.rows["claims"][0].comment = None
    assert answers_to(finding) == []


@pytest.mark.parametrize(
    ("authors", "peoples_threads", "known_bot"),
    [([CODEX], [], True), ([COLLEAGUE], [], False), ([COLLEAGUE, CODEX], [], False), ([CODEX], ["A"], False)],
)
def test_a_thread_is_a_bots_only_while_no_person_has_been_heard_there(authors, peoples_threads, known_bot):
    finding = Story().raised(authors[0], thread="A")
    for author in authors[1:]:
        finding.claimed(author, thread="A")
    assert [answer.source.known_bot for answer in answers_to(finding, peoples_threads)] == [known_bot]


@pytest.mark.parametrize(
    ("reviewers", "investigators", "serious"),
    [
        ("", "", False),
        ("P2", "minor", False),
        ("Critical", "minor", True),
        ("High", "", True),
        ("P1", "", True),
        ("nitpick", "major", True),
    ],
)
def test_a_claim_is_serious_if_the_reviewer_or_the_investigator_says_so(reviewers, investigators, serious):
    finding = Story().raised(severity=reviewers).investigated("skip", severity=investigators)
    assert [answer.serious for answer in answers_to(finding)] == [serious]


def test_a_claim_made_after_the_fix_gets_its_own_ruling():
    finding = Story().raised().fixed().reopened(COLLEAGUE).investigated("skip")
    assert [(answer.source.author, answer.statement) for answer in answers_to(finding)] == [
        (CODEX.login, PROVEN),
        (COLLEAGUE.login, "No change made. It is meant."),
    ]
