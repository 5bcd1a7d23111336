"""Where a finding stands: each row tells what was recorded, then the outcome, the stage and what is needed."""

import pytest

from babysit.outcomes import Outcome
from babysit.state import sentences
from babysit.state.needs import JobNeed
from babysit.state.progress import Stage
from tests.support.story import Story, obstacle


def requested(f):
    return f.investigated("request")


def amended(f):
    return f.proven().proof(amends=f.rows["proofs"][0])


def given_up(f):
    f.story.opened(end="gave_up", note="Too hard.")
    return f


def unproven_push(f):
    return requested(f).drafted(proven=False).pushed()


BEFORE_A_FIX = {
    "new": (lambda f: f, "pending investigate job:investigate"),
    "whole": (lambda f: f.withdrawn().claimed(whole=True), "pending group job:group"),
    "a candidate": (lambda f: f.investigated("candidate"), "pending prove job:prove"),
    "skipped": (lambda f: f.investigated("skip"), "skip settled"),
    "out of scope": (lambda f: f.investigated("disagree"), "disagree settled"),
    "skipped, on another head's code": (
        lambda f: f.investigated("skip", citations=[{"path": "calc.py"}], checked_on="earlier"),
        "pending recheck task:check_citations",
    ),
    "unsure": (lambda f: f.investigated("unsure"), "unsure decide"),
    "confirmed": (lambda f: f.investigated("confirmed"), "confirmed fix job:fix"),
    "requested": (requested, "request fix job:fix"),
    "reopened": (lambda f: f.investigated("skip").reopened(), "pending investigate job:investigate"),
    "its job was given up": (given_up, "pending decide"),
    "a proof that has not run": (lambda f: f.proof(), "pending recheck task:prove"),
    "reproduced": (lambda f: f.proven(), "reproduced fix job:fix"),
    "not reproduced": (lambda f: f.proven("not_reproduced"), "not_reproduced settled"),
    "already fixed": (lambda f: f.proven("already_fixed"), "already_fixed settled"),
    "the proof said nothing": (lambda f: f.proven("unable"), "unable decide"),
    "nothing can be run": (lambda f: f.proof(unable="It needs a GPU."), "unable decide"),
    "a proof beats a skip": (lambda f: f.investigated("skip").proven(), "reproduced fix job:fix"),
    "a verdict on an old head": (lambda f: f.proven("not_reproduced").moved(), "pending recheck task:prove"),
    "a proof of an old round": (lambda f: f.proven().reopened(), "pending investigate job:investigate"),
    "a rejected proof": (lambda f: f.investigated("candidate").proof(rejected=True), "pending prove job:prove"),
    "asked to prove again": (lambda f: f.investigated("candidate").proven().hinted("prove"), "pending prove job:prove"),
    "proven after the hint": (lambda f: f.hinted("prove").proven(), "reproduced fix job:fix"),
    "an obstacle": (lambda f: f.proven("unable", obstacle=obstacle()), "unable decide"),
    "the run's obstacle is gone": (lambda f: f.proven("unable", obstacle=obstacle(True)), "pending recheck task:prove"),
    "the prover's obstacle is gone": (
        lambda f: f.investigated("candidate").proof(unable="No sandbox.", obstacle=obstacle(True)),
        "pending prove job:prove",
    ),
}
DECISIONS = {
    "dismissed": (lambda f: f.proven().decided("dismissed"), "dismissed settled"),
    "deferred": (lambda f: f.decided("deferred"), "deferred settled"),
    "undone": (lambda f: f.proven().decided("dismissed").decided("undone"), "reproduced fix job:fix"),
    "decided in an old round": (lambda f: f.decided("dismissed").reopened(), "pending investigate job:investigate"),
    "fix an unable one anyway": (lambda f: f.proven("unable").decided("fix_anyway"), "unable fix job:fix"),
    "fix a skipped one anyway": (lambda f: f.investigated("skip").decided("fix_anyway"), "skip fix job:fix"),
    "fix anyway, too early": (lambda f: f.decided("fix_anyway"), "pending investigate job:investigate"),
    "fix anyway, too late": (lambda f: f.proven("already_fixed").decided("fix_anyway"), "already_fixed settled"),
}
DRAFTS = {
    "sound": (lambda f: f.proven().drafted(), "reproduced drafted"),
    "unchecked on this head": (
        lambda f: f.proven().drafted().moved().ran("reproduced"),
        "reproduced recheck task:check_fix",
    ),
    "unsound": (lambda f: f.proven().drafted("unsound"), "reproduced fix job:fix"),
    "uncheckable": (lambda f: f.proven().drafted("unable"), "reproduced decide"),
    "sent back": (lambda f: f.proven().drafted(sent_back="No."), "reproduced fix job:fix"),
    "on the branch, yet it fails": (lambda f: f.proven().drafted("contained"), "reproduced fix job:fix"),
    "a request that someone met": (lambda f: requested(f).drafted("contained", proven=False), "already_fixed settled"),
    "a request's draft": (lambda f: requested(f).drafted(proven=False), "request drafted"),
    "for an old round": (lambda f: requested(requested(f).drafted(proven=False).reopened()), "request fix job:fix"),
    "for an earlier proof": (lambda f: f.proven().drafted().proven(), "reproduced fix job:fix"),
    "amended, and not run": (lambda f: amended(f).drafted(), "reproduced recheck task:prove"),
    "amended, and it fails": (lambda f: amended(f).ran("reproduced").drafted(), "reproduced drafted"),
    "amended, and it passes": (lambda f: amended(f).ran("not_reproduced").drafted(), "reproduced fix job:fix"),
}
AFTER_A_PUSH = {
    "not read yet": (lambda f: f.proven().drafted().pushed(read=False), "fixed recheck task:read"),
    "not run yet": (lambda f: f.proven().drafted().pushed(), "fixed recheck task:prove"),
    "it holds": (lambda f: f.fixed(), "fixed settled"),
    "it was lost": (lambda f: f.fixed().moved().ran("reproduced"), "reproduced recheck task:check_fix"),
    "its proof says nothing now": (lambda f: f.fixed().moved().ran("unable"), "unable decide"),
    "unproven": (unproven_push, "fixed settled"),
    "unproven and rebased": (lambda f: unproven_push(f).moved(), "fixed recheck task:check_fix"),
    "unproven, rebased and kept": (lambda f: unproven_push(f).moved().checked("contained"), "fixed settled"),
    "unproven, rebased and lost": (lambda f: unproven_push(f).moved().checked("sound"), "request drafted"),
    "unproven and rewritten": (lambda f: unproven_push(f).moved().checked("unsound"), "unsure decide"),
    "reopened": (lambda f: f.fixed().reopened(), "pending investigate job:investigate"),
    "reopened before the run": (lambda f: f.proven().drafted().pushed().reopened(), "pending recheck task:prove"),
    "reopened for nothing": (lambda f: f.fixed().reopened().investigated("skip"), "fixed settled"),
    "reopened and deferred": (lambda f: f.fixed().reopened().decided("deferred"), "deferred settled"),
    "a newer proof fails": (lambda f: f.fixed().proven(), "reproduced fix job:fix"),
    "a newer proof passes": (lambda f: f.fixed().proven("not_reproduced"), "fixed settled"),
}
BUGS = {
    "its comment was withdrawn": (lambda f: f.proven().withdrawn(), "reproduced fix job:fix"),
    "withdrawn, on a new head": (lambda f: f.proven().withdrawn().moved(), "pending recheck task:prove"),
    "withdrawn, and its proof says nothing": (lambda f: f.proven().withdrawn().moved().ran("unable"), "unable decide"),
    "an agent skips it later": (lambda f: f.proven().reopened().investigated("skip"), "reproduced fix job:fix"),
    "an agent's other proof passes": (
        lambda f: f.proven().reopened().proven("not_reproduced"),
        "reproduced fix job:fix",
    ),
    "a person's other proof passes": (
        lambda f: f.proven().proof(job_id=None).ran("not_reproduced"),
        "not_reproduced settled",
    ),
    "a person had it proven again": (
        lambda f: f.proven().hinted("prove").proven("not_reproduced"),
        "not_reproduced settled",
    ),
    "dismissed, then skipped": (
        lambda f: f.proven().decided("dismissed").reopened().investigated("skip"),
        "skip settled",
    ),
    "only another claim was dismissed": (
        lambda f: f.proven().reopened().decided("dismissed", covers=[0]),
        "reproduced fix job:fix",
    ),
    "dismissed before it was seen": (lambda f: f.decided("dismissed").proven(), "reproduced fix job:fix"),
    "withdrawn, and its proof is edited": (
        lambda f: f.proven().withdrawn().proof(job_id=None, covers=f.rows["proofs"][0].covers),
        "pending recheck task:prove",
    ),
    "a hint about another proof": (
        lambda f: f.proven().hinted("prove", None).proven("not_reproduced"),
        "reproduced fix job:fix",
    ),
    "only one side of a split is dismissed": (
        lambda f: f.claimed().proven().split_off().decided("dismissed", covers=f.claims()),
        "unsure decide",
    ),
    "fixed anyway once its proof said nothing": (
        lambda f: f.proven().moved().ran("unable").decided("fix_anyway").drafted(proven=False).pushed().ran("unable"),
        "fixed settled",
    ),
    "a stale proof of a pushed fix is replaced": (
        lambda f: f.fixed().moved().ran("unable").proof(job_id=None).ran("already_fixed"),
        "already_fixed settled",
    ),
    "a stale proof of a pushed fix is made again": (
        lambda f: f.investigated("candidate").fixed().moved().ran("unable").hinted("prove"),
        "pending prove job:prove",
    ),
    "split, and not said which": (lambda f: f.claimed().proven().split_off(), "pending investigate job:investigate"),
    "split, then skipped": (lambda f: f.claimed().proven().split_off().investigated("skip"), "unsure decide"),
    "split after its fix": (lambda f: f.claimed().fixed().split_off().investigated("skip"), "skip settled"),
    "its fix is lost behind a dismissal": (
        lambda f: f.fixed().reopened().decided("dismissed", covers=f.claims()[1:]).moved().ran("reproduced"),
        "reproduced recheck task:check_fix",
    ),
}


def taken_up(f):
    return f.inherited().traced(taken_up_as_id=1)


def layer_moved(f):
    f.story.stacked(head="later")
    return f


IN_A_STACK = {
    "a bug that the base has too is traced": (lambda f: f.inherited(), "reproduced recheck task:trace"),
    "a bug that a lower layer takes up": (taken_up, "reproduced below"),
    "it is traced again when that layer moves": (lambda f: layer_moved(taken_up(f)), "reproduced recheck task:trace"),
    "a bug that no layer takes up": (lambda f: f.inherited().traced(), "reproduced fix job:fix"),
    "a person wants it fixed here": (lambda f: taken_up(f).decided("fix_anyway"), "reproduced fix job:fix"),
}
ROWS = {
    f"{table}: {name}": row
    for table, rows in {
        "ruling": BEFORE_A_FIX,
        "person": DECISIONS,
        "draft": DRAFTS,
        "pushed": AFTER_A_PUSH,
        "bug": BUGS,
        "stack": IN_A_STACK,
    }.items()
    for name, row in rows.items()
}


def told(state):
    need = state.need
    if isinstance(need, JobNeed):
        return f"{state.outcome} {state.stage} job:{need.question.role}"
    return f"{state.outcome} {state.stage}" + (f" task:{need.kind}" if need else "")


@pytest.mark.parametrize("row", ROWS)
def test_where_a_finding_stands(row):
    steps, expected = ROWS[row]
    assert told(steps(Story().raised()).state()) == expected


@pytest.mark.parametrize(
    "steps",
    [
        lambda f: f,
        lambda f: f.investigated("skip"),
        lambda f: f.proven("not_reproduced"),
        lambda f: f.proven().decided("dismissed"),
        lambda f: f.proven().moved().ran("already_fixed"),
    ],
)
def test_a_finding_with_no_open_bug_goes_with_its_claims(steps):
    assert steps(Story().raised()).withdrawn().state() is None


def test_a_fixed_claim_stays_fixed_while_a_later_one_is_in_question():
    finding = Story().raised().fixed().reopened().investigated("unsure")
    assert [finding.state().outcome_of(claim) for claim in finding.facts().claims] == ["fixed", "unsure"]
    assert finding.story.actions("reply") == []


def test_a_second_request_in_a_thread_is_for_the_first_too():
    finding = unproven_push(Story().raised(thread="T"))
    finding.finding.round += 1
    requested(finding.claimed(thread="T").claimed(thread="other"))
    assert finding.state().need.question.covers == finding.claims()


def test_a_fix_that_is_lost_takes_no_other_with_it():
    finding = requested(unproven_push(Story().raised()).checked("contained").reopened())
    first = finding.facts().fixes[0]
    finding.drafted(proven=False, covers=finding.claims()[1:]).pushed().story.check(first, "unsound")
    finding.decided("dismissed", covers=finding.claims()[:1])
    assert [finding.state().outcome_of(claim) for claim in finding.facts().claims] == ["dismissed", "fixed"]


def test_the_rows_reach_every_outcome_and_stage():
    words = [expected.split() for _, expected in ROWS.values()]
    assert ({each[0] for each in words}, {each[1] for each in words}) == (set(Outcome), set(Stage))


@pytest.mark.parametrize(
    ("steps", "sentence"),
    [
        (lambda f: f, "It has yet to be investigated."),
        (lambda f: f.investigated("candidate"), "It has yet to be reproduced."),
        (lambda f: f.proof(), "It has yet to be checked again on this head."),
        (given_up, "The investigate job was given up. Too hard."),
        (lambda f: f.investigated("skip"), "It is meant."),
        (lambda f: f.proof(unable="It needs a GPU."), "It needs a GPU."),
        (lambda f: f.proof(unable="It needs a GPU.").decided("fix_anyway"), "It needs a GPU."),
        (lambda f: f.proven(on_base="fails"), "It ran. It fails on the base too."),
        (lambda f: f.proven(on_base="passes"), "It ran. This pull request introduced it."),
        (lambda f: f.proven("not_reproduced"), "Not reproduced under these conditions. It ran."),
        (lambda f: f.proven("already_fixed", fixed_by="abcdef0123"), "It ran. Commit abcdef0 fixed it."),
        (lambda f: requested(f).drafted("contained", proven=False), "It is meant."),
        (lambda f: f.decided("deferred"), "Deferred by sample-approver. We know."),
        (lambda f: f.fixed(), "Fixed in {}. Its proof passes on this head."),
        (lambda f: f.proven().drafted().pushed(), "Fixed in {}."),
        (unproven_push, "Fixed in {}. It has no proof."),
    ],
)
def test_what_is_said_of_it(steps, sentence):
    finding = steps(Story().raised())
    assert sentences.summary(finding.state()) == sentence.format(finding.story.pull.head[:7])


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (lambda f: f.story.opened(), "investigate job waiting"),
        (lambda f: f.proof(), "to be checked again on this head"),
        (lambda f: f.investigated("unsure"), "waiting for a decision"),
        (lambda f: f.investigated("skip"), "waiting for approval"),
        (lambda f: f.investigated("skip").story.approved(), "being delivered"),
        (lambda f: f.investigated("skip").story.approved().posted(), "done"),
    ],
)
def test_where_it_is_in_the_cycle(steps, words):
    finding = Story().raised()
    steps(finding)
    assert sentences.whereabouts(finding.state(), finding.story.overview().table) == words


def test_a_draft_is_made_again_with_the_reason():
    finding = Story().raised().proven().drafted(sent_back="Put b first.")
    question = finding.state().need.question
    assert (question.replaces, question.because) == (finding.state().fix.pk, "Put b first.")


@pytest.mark.parametrize(
    ("steps", "may"),
    [
        (lambda f: f.proven("unable"), True),
        (lambda f: f.proven("not_reproduced"), True),
        (lambda f: f.investigated("disagree"), True),
        (lambda f: f, False),
        (lambda f: f.proven(), False),
        (lambda f: f.investigated("skip").decided("fix_anyway").drafted(proven=False), False),
    ],
)
def test_which_may_be_fixed_anyway(steps, may):
    assert steps(Story().raised()).state().may_fix_anyway == may
