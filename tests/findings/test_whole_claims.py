"""Whole claims wait for the group job or a person, and a long one is given in parts with nothing lost."""

import io
import json
import re

import pytest
from django.core.management import call_command

from babysit import limits
from babysit.agents.models import Job
from babysit.bots import bodies
from babysit.bots.values import Content, Stated
from babysit.errors import Problem
from babysit.findings.models import Claim
from tests.support.sample import ADD, BOT, PERSON

SECTIONS = [f'### Fault{n}x\n\nThe "step{n}x" is wrong. ' + f"It drops item{n}x.\n" * 22 for n in range(137)]
LONG = "\n".join(["I read all of it.\n", *SECTIONS])
THREE = "Nice work.\n\nThe sum has the wrong sign.\n\nHalves are rounded down."


def claims(babysit, pull):
    return [claim for finding in babysit.status(pull)["findings"] for claim in finding["claims"]]


def texts(babysit, pull):
    return [[claim["text"] for claim in finding["claims"]] for finding in babysit.status(pull)["findings"]]


def group_jobs(babysit):
    for _ in range(20):
        printed = babysit.run("agent", "next", "--role", "group")
        assert len(printed) < limits.JOB
        job = json.loads(printed)
        if not job["job"]:
            return
        yield job
    pytest.fail("The group jobs do not end.")


def shown(job):
    return {int(number): words for number, words in re.findall(r"(?m)^¶(\d+) (.*)", job["brief"])}


def by_numbers(job, claim):
    faults = {number: words for number, words in shown(job).items() if words.startswith("#")}
    problems = [{"title": words.lstrip("# "), "paragraphs": [number]} for number, words in faults.items()]
    idle = sorted(shown(job).keys() - faults.keys())
    return {"restate": [{"claim": claim, "problems": problems, "asks_nothing": idle, "reason": "A greeting."}]}


def as_released(job, claim, most=None):
    numbers = [number for number, words in shown(job).items() if words.startswith("#")][:most]
    problems = [{"title": f"Fault{number - 2}x", "text": SECTIONS[number - 2]} for number in numbers]
    return {"restate": [{"claim": claim, "problems": problems}]} if problems else {}


@pytest.mark.parametrize(
    ("answer", "findings"),
    [(by_numbers, 137), (as_released, 138), (lambda job, claim: as_released(job, claim, 15), 138), (lambda *_: {}, 5)],
    ids=["by numbers", "quoted", "quoted in part", "accepted as it is"],
)
def test_a_long_review_is_given_in_parts_and_nothing_of_it_is_lost(babysit, pull, answer, findings):
    pull.review(PERSON, LONG)
    babysit.watch(pull)
    (whole,) = claims(babysit, pull)
    assert whole["whole"]
    for job in group_jobs(babysit):
        assert "This brief goes on" not in job["brief"]
        babysit.submit(job, answer(job, whole["id"]))
    status = babysit.status(pull)
    kept = "\n".join(each["text"] for each in [*claims(babysit, pull), *status["ignored"]])
    assert [each for each in ["I read all of it.", *SECTIONS] if kept.count(each.strip()) != 1] == []
    assert (len(status["findings"]), any(claim["whole"] for claim in claims(babysit, pull))) == (findings, False)
    assert len(claims(babysit, pull)) == findings
    assert not Job.objects.filter(end="withdrawn").exists()


def test_a_later_part_can_name_an_earlier_finding_and_giving_up_keeps_the_rest(babysit, pull):
    pull.review(PERSON, LONG)
    babysit.watch(pull)
    (whole,) = claims(babysit, pull)
    job = babysit.next()
    babysit.submit(job, by_numbers(job, whole["id"]))
    job = babysit.next()
    (earlier,) = re.findall(r"Finding (\d+) .*Fault3x", job["brief"])
    result = by_numbers(job, whole["id"])
    result["restate"][0]["problems"][0]["same_as"] = int(earlier)
    babysit.submit(job, result)
    assert [each[0][:11] for each in texts(babysit, pull) if len(each) > 1] == ["### Fault3x"]
    job = babysit.next()
    for _ in range(5):
        with pytest.raises(Problem, match="not accounted for"):
            babysit.submit(job, {"restate": [{"claim": whole["id"], "asks_nothing": [1], "reason": "Idle."}]})
    rest = babysit.status(pull)["findings"][-1]
    assert (rest["stage"], rest["claims"][0]["text"].endswith(SECTIONS[-1].strip())) == ("investigate", True)
    job = babysit.json("agent", "next", "--finding", rest["id"])
    first = babysit.call(job, "read_claim", claim=rest["claims"][0]["id"])
    offset = int(re.search(r"offset=(\d+)", first["truncated"])[1])
    assert "item136x" in babysit.call(job, "read_claim", claim=rest["claims"][0]["id"], offset=offset)["text"]


def test_what_a_quoting_result_leaves_out_is_listed_and_can_be_brought_back(babysit, pull, approver):
    pull.comment(PERSON, THREE)
    babysit.watch(pull)
    problems = [{"title": "Sign", "text": "The sum has the wrong sign."}]
    babysit.submit(babysit.next(), {"restate": [{"claim": claims(babysit, pull)[0]["id"], "problems": problems}]})
    left_out = "Nice work.\n\nHalves are rounded down."
    assert [each["text"] for each in babysit.status(pull)["ignored"]] == [left_out]
    approver.pull(pull).press("Make it a claim")
    assert (texts(babysit, pull), babysit.status(pull)["ignored"]) == ([[problems[0]["text"]], [left_out]], [])


def test_a_problems_own_text_does_not_drop_the_other_paragraphs_that_it_names(babysit, pull):
    pull.comment(PERSON, THREE)
    babysit.watch(pull)
    problems = [{"title": "Sign", "text": "the wrong sign", "paragraphs": [2, 3]}]
    restatement = {"problems": problems, "asks_nothing": [1], "reason": "Praise."}
    babysit.submit(babysit.next(), {"restate": [{"claim": claims(babysit, pull)[0]["id"]} | restatement]})
    assert texts(babysit, pull) == [["the wrong sign\n\nHalves are rounded down."]]


@pytest.mark.parametrize(("more", "outcomes"), [("", {"skip"}), ("\n\nHalves are rounded down.", {"pending"})])
def test_a_long_review_that_is_kept_repeats_another_only_word_for_word(babysit, pull, more, outcomes):
    review = "\n".join(SECTIONS[:10])
    pull.review(PERSON, review)
    babysit.watch(pull)
    babysit.keep_whole_claims()
    babysit.investigate(ADD, "skip")
    pull.review(PERSON, review + more)
    babysit.sync()
    babysit.keep_whole_claims()
    assert set(babysit.outcomes(pull)) == outcomes


def test_any_claim_can_be_restated_and_keeps_what_still_applies(babysit, pull):
    pull.thread(BOT, "calc.py", 2, f"P1: {THREE}\n\n```suggestion\n    total = a + b\n```")
    pull.comment(PERSON, "I am away until Monday.")
    babysit.watch(pull)
    problems = [{"title": "Sign", "paragraphs": [2]}, {"title": "Halves", "paragraphs": [3], "line": 12}]
    restatement = {"claim": claims(babysit, pull)[0]["id"], "problems": problems, "asks_nothing": [1]}
    job = babysit.next()
    for change, why in [({}, "Give the reason"), ({"asks_nothing": [4]}, "none numbered 4")]:
        with pytest.raises(Problem, match=why):
            babysit.submit(job, {"restate": [restatement | change]})
    babysit.submit(job, {"restate": [restatement | {"reason": "Praise."}]})
    parts = Claim.objects.live().exclude(part_of=None).order_by("pk")
    assert [(each.path, each.line, each.severity, each.suggestion.strip()) for each in parts] == [
        ("calc.py", 2, "P1", "total = a + b"),
        ("calc.py", 12, "P1", ""),
    ]


@pytest.fixture
def answered(babysit, pull, approver, monkeypatch):
    """A skipped finding, whose reply is approved; and then a whole reply in its thread."""
    read = bodies.read

    def replies_whole(body, bot, place, *more, **named):
        whole = Content(claims=(Stated(text=body, whole=True),))
        return whole if place == "reply" else read(body, bot, place, *more, **named)

    monkeypatch.setattr(bodies, "read", replies_whole)
    thread = ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.investigate(ADD, "skip")
    approver.approve(pull)
    thread.reply(BOT, "Danke, das sehe ich mir an.")
    babysit.sync()
    assert (babysit.outcomes(pull), len(thread.comments), thread.resolved) == (["skip", "pending"], 3, False)
    return thread


def test_a_reply_that_asks_for_nothing_leaves_the_ruling(babysit, pull, answered):
    assert babysit.next("investigate") == {"job": None}
    job = babysit.next()
    assert f"{BOT.removesuffix('[bot]')}: {ADD.comment}" in job["brief"]
    babysit.submit(job, {"restate": [{"claim": claims(babysit, pull)[1]["id"], "reason": "Only thanks."}]})
    babysit.sync()
    assert (babysit.outcomes(pull), answered.resolved) == (["skip"], True)
    assert "Only thanks." in [each["reason"] for each in babysit.status(pull)["ignored"]]


def test_a_reply_that_is_kept_reopens_its_threads_finding(babysit, pull, answered):
    babysit.submit(babysit.next(), {})
    assert (babysit.outcomes(pull), len(texts(babysit, pull)[0])) == (["pending"], 2)


@pytest.mark.both_databases
def test_a_person_clears_comments_in_one_step_and_can_undo_it(babysit, pull, approver):
    for text in ("I am away until Monday.", "Deployed to the preview.", THREE):
        pull.comment(PERSON, text)
    babysit.watch(pull)
    away, deployed, _ = (claim["id"] for claim in claims(babysit, pull))
    assert "Tick the comments" in approver.pull(pull).press("Clear the ticked").text
    page = approver.pull(pull).press("Keep as a claim", nth=2, claim=[away, deployed])
    assert "Cleared 2 comments" in page.press("Clear the ticked").text
    assert (texts(babysit, pull), babysit.next()["role"]) == ([[THREE]], "investigate")
    page = approver.pull(pull).press("Undo").press("Undo")
    assert [claim["whole"] for claim in claims(babysit, pull)] == [True, True, False]
    page.press("Clear all 2")
    assert len(babysit.status(pull)["ignored"]) == 2


def test_a_whole_claim_has_no_job_and_next_says_what_it_waits_for(babysit, pull):
    pull.comment(PERSON, THREE)
    babysit.watch(pull)
    job = babysit.next()
    for options, said in [((), "wait for group job"), (("--finding", babysit.finding(pull, "sum")), "the group job")]:
        told = io.StringIO()
        call_command("agent", "next", *map(str, options), stdout=io.StringIO(), stderr=told)
        assert said in told.getvalue()
    assert list(Job.objects.values_list("pk", flat=True)) == [job["job"]]
