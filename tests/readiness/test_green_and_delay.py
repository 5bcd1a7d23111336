"""No false green and no false delay, on a controlled clock."""

import re

import pytest

from babysit.errors import Problem
from tests.support.sample import ADD, BOT, BRANCH, OTHER_BOT, PERSON

RABBIT = "coderabbitai[bot]"
CLEAN = "Codex Review: Didn't find any major issues."


@pytest.fixture
def pull(clock, pull):
    return pull


def quiet(babysit, clock, pull):
    babysit.watch(pull)
    clock(301)
    return list(babysit.reasons(pull))


def review_check(pull, conclusion="success", name="Cursor Bugbot", summary=""):
    return pull.check(name, conclusion, app=OTHER_BOT, workflow="", summary=summary)


def judge(babysit, verdict, kind="check"):
    job = babysit.next("judge")
    cites = re.findall(rf"(?m)^{kind}, [a-z ]+, (\S+)", job["brief"])
    return babysit.submit(job, {"verdict": verdict, "cites": cites[:1], "reason": "So it seems."})


def test_ready_comes_after_the_quiet_time_and_is_withdrawn_when_it_stops_being_true(babysit, clock, pull):
    babysit.watch(pull)
    clock(299)
    assert (babysit.state(pull), list(babysit.reasons(pull))) == ("waiting", ["not_quiet"])
    clock(1)
    assert babysit.state(pull) == "ready"
    pull.draft = True
    clock(30)
    assert babysit.state(pull) == "blocked"


def test_eyes_for_ever_beside_a_finished_check_cost_no_extra_wait(babysit, clock, pull):
    pull.react(OTHER_BOT, "EYES")
    review_check(pull)
    babysit.watch(pull)
    clock(100)
    judge(babysit, "finished")
    clock(200)
    assert babysit.state(pull) == "ready"


def test_with_no_agent_a_person_judges_with_one_click(babysit, clock, pull, approver):
    pull.react(OTHER_BOT, "EYES")
    review_check(pull, summary="No bugs found.")
    assert (quiet(babysit, clock, pull), babysit.state(pull)) == (["reviewer_unjudged"], "blocked")
    page = approver.pull(pull)
    assert "No bugs found." in page.text
    assert "Looks ready" in page.press("Finished").text


def test_an_unrelated_check_is_no_review_and_outstanding_is_not_asked_twice(babysit, clock, pull, approver):
    pull.react(OTHER_BOT, "EYES")
    review_check(pull, name="Cursor Agent")
    assert quiet(babysit, clock, pull) == ["reviewer_unjudged"]
    judge(babysit, "outstanding")
    clock(600)
    assert (list(babysit.reasons(pull)), babysit.next()) == (["reviewer_outstanding"], {"job": None})
    clock(300)
    assert (list(babysit.reasons(pull)), babysit.next()) == (["reviewer_missing"], {"job": None})
    review_check(pull)
    clock(30)
    assert babysit.next()["role"] == "judge"


@pytest.mark.parametrize("how", ["timed_out", "skipped", "rate limited"])
def test_a_reviewer_that_stopped_is_for_a_person_to_ask_again_or_waive(babysit, clock, pull, approver, how):
    if how == "rate limited":
        pull.status("CodeRabbit", "success", "Review rate limited", RABBIT)
    else:
        review_check(pull, how)
    assert quiet(babysit, clock, pull) == ["reviewer_stopped"]
    job = babysit.next("judge")
    cites = re.findall(r"check, ended, (\S+)", job["brief"])
    with pytest.raises(Problem, match="never finished"):
        babysit.submit(job, {"verdict": "finished", "cites": cites})
    babysit.submit(job, {"verdict": "stopped", "cites": cites})
    assert "Stopped without reviewing" in approver.pull(pull).text
    approver.approve(pull, everything=True)
    clock(1)
    assert "reviewer_outstanding" in babysit.reasons(pull)
    approver.pull(pull).press("Stop waiting", reason="It is out of quota.")
    clock(301)
    assert babysit.state(pull) == "ready"
    assert "It is out of quota." in approver.pull(pull).text


def test_what_a_judgment_cites_must_exist_be_the_reviewers_on_this_head_and_have_ended(babysit, clock, pull):
    old = [pull.review(BOT, CLEAN).url, pull.comment(BOT, CLEAN).url]
    pull.react(BOT, "THUMBS_UP")
    babysit.watch(pull)
    pull.push({"README.md": "Next.\n"})
    clock(5)
    pull.react(BOT, "EYES")
    someone_elses = pull.review(PERSON, state="APPROVED").url
    clock(5)
    job = babysit.next("judge")
    for url in (*old, someone_elses, "https://example.invalid/"):
        with pytest.raises(Problem, match="nothing that this reviewer produced on this head"):
            babysit.submit(job, {"verdict": "finished", "cites": [url]})
    with pytest.raises(Problem, match="has not ended"):
        babysit.submit(job, {"verdict": "finished", "cites": [pull.url]})
    assert babysit.state(pull) == "waiting"
    pull.react(BOT, "THUMBS_UP")
    clock(5)
    assert babysit.submit(babysit.next("judge"), {"verdict": "finished", "cites": [pull.url]})["accepted"]


@pytest.mark.parametrize(("earlier", "waited_for"), [(1, False), (2, True)])
@pytest.mark.both_databases
def test_a_bot_is_expected_after_two_earlier_heads_and_a_person_never(
    babysit, clock, pull, approver, earlier, waited_for
):
    pull.react(BOT, "EYES")
    babysit.watch(pull)
    for number in range(earlier):
        clock(120)
        pull.review(BOT, CLEAN)
        pull.review(PERSON, "", state="APPROVED")
        clock(10)
        pull.push({"README.md": f"{number}\n"})
        clock(1)
    pull.requested_reviewers = [PERSON]
    assert quiet(babysit, clock, pull) == ["reviewer_outstanding"] * waited_for
    assert f"median 2 min p90 2 min, of {earlier}" in approver.pull(pull).text


@pytest.mark.parametrize("why", ["requested", "commanded", "listed"])
def test_a_silent_bot_is_expected_if_it_was_asked_or_listed(babysit, clock, pull, approver, why):
    babysit.watch(pull)
    if why == "requested":
        pull.requested_reviewers = [BOT]
    elif why == "commanded":
        pull.comment(PERSON, "@codex review")
    else:
        approver.open("/acme/widgets/").press("Save", expected_reviewers=BOT)
    assert quiet(babysit, clock, pull) == ["reviewer_outstanding"]
    pull.review(BOT, CLEAN)
    clock(1)
    assert ("over 1 reviews" in babysit.next("judge").get("brief", "")) == (why != "requested")


def test_a_forks_run_held_for_approval_is_not_green(babysit, clock, pull):
    pull.workflow_run("Fork CI", "action_required")
    assert quiet(babysit, clock, pull) == ["workflow_held"]


def test_checks_of_an_earlier_head_do_not_count_and_missing_ones_name_the_likely_cause(
    babysit, clock, pull, repo, approver
):
    repo.required_checks, pull.on_push = ["test"], None
    assert quiet(babysit, clock, pull) == []
    pull.push({"README.md": "By a workflow.\n"})
    assert (quiet(babysit, clock, pull), babysit.state(pull)) == (["required_check_missing", "no_checks"], "waiting")
    clock(900)
    assert re.search("it is missing.*Actions token", babysit.reasons(pull)["required_check_missing"])
    assert babysit.state(pull) == "blocked"


def test_zero_checks_is_green_only_where_there_is_no_ci(babysit, clock, repo, approver):
    pull = repo.open_pull("No CI", BRANCH)
    assert quiet(babysit, clock, pull) == ["no_checks"]
    approver.open("/acme/widgets/").press("Save", has_no_ci="on")
    assert babysit.state(pull) == "ready"


def test_unknown_mergeability_is_not_ready(babysit, clock, pull):
    pull.mergeable = "UNKNOWN"
    assert quiet(babysit, clock, pull) == ["mergeability_unknown"]


def test_the_live_base_is_compared_and_its_movement_alone_does_not_block(babysit, clock, pull, repo):
    quiet(babysit, clock, pull)
    repo.commit({"other.txt": "x\n"}, "Move on")
    clock(1)
    assert babysit.state(pull) == "ready"
    repo.commit({"calc.py": "other = 1\n"}, "Collide")
    clock(1)
    assert "calc.py" in babysit.reasons(pull)["conflicts"]


def test_an_answered_person_is_waited_for_and_can_be_asked_again(babysit, clock, pull, approver):
    (thread,) = babysit.settle(pull, ADD, author=PERSON)
    approver.approve(pull, everything=True)
    clock(1)
    assert quiet(babysit, clock, pull) == ["waiting_for_reviewer"]
    assert approver.scope(pull).ticks == [(f"Ask {PERSON} to review again", False)]
    thread.resolved = True
    assert quiet(babysit, clock, pull) == []


def test_an_open_finding_can_be_waived_on_the_record(babysit, clock, pull, approver):
    ADD.raise_on(pull)
    quiet(babysit, clock, pull)
    approver.pull(pull).press("Stop waiting", reason="Tracked elsewhere.")
    assert (babysit.state(pull), babysit.outcomes(pull)) == ("ready", ["pending"])


@pytest.mark.parametrize("state", ["merged", "closed"])
def test_the_watch_ends_and_the_history_stays(babysit, clock, hub, pull, state):
    ADD.raise_on(pull)
    babysit.watch(pull)
    pull.state = state
    clock(1)
    hub.requests.clear()
    clock(600)
    assert (babysit.state(pull), babysit.outcomes(pull), babysit.next(), hub.requests) == (
        state,
        ["pending"],
        {"job": None},
        [],
    )


@pytest.mark.parametrize("how", ["commanded", "requested"])
def test_a_bot_that_is_asked_again_after_finishing_is_waited_for(babysit, clock, pull, how):
    pull.react(BOT, "EYES")
    pull.review(BOT, CLEAN)
    quiet(babysit, clock, pull)
    judge(babysit, "finished", "review")
    clock(3600)
    if how == "requested":
        pull.request_review(BOT)
    else:
        pull.comment(PERSON, "@codex review")
    assert quiet(babysit, clock, pull) == ["reviewer_outstanding"]
