"""Webhook deliveries."""

import pytest
from django.test import Client

from babysit.cycle import polling
from babysit.cycle.models import Summary, Task
from babysit.demo.github import hooks
from babysit.pulls.models import Site
from babysit.worker import runner
from tests.support.sample import ADD

SECRET = "sample-hook-secret"


@pytest.fixture
def deliver(babysit, pull, admin):
    admin.open("/-/setup/").press("Save", hook_secret=SECRET)
    babysit.watch(pull)

    def send(event, secret=SECRET, **payload):
        body, headers = hooks.signed(event, {"repository": {"node_id": pull.repository.id}, **payload}, secret)
        client = Client(enforce_csrf_checks=True)
        return client.post("/-/hook/", body, headers.pop("Content-Type"), headers=headers).status_code

    return send


@pytest.mark.both_databases
def test_a_delivery_makes_one_read_due_and_its_words_count_for_nothing(deliver, babysit, hub, pull):
    ADD.raise_on(pull)
    said = {"pull_request": {"number": 1, "state": "closed"}, "comment": {"body": "Never written."}}
    hub.charged.clear()
    assert [deliver("pull_request_review_comment", **said) for _ in range(2)] == [202, 409]
    runner.drain()
    assert hub.charged == ["POST /api/graphql SnapshotFeedback"]
    assert [claim["text"] for each in babysit.status(pull)["findings"] for claim in each["claims"]] == [ADD.comment]


def test_a_check_is_found_by_its_commit(deliver, babysit, pull):
    pull.check("lint", "failure", app="sample-ci")
    deliver("check_run", check_run={"head_sha": pull.head})
    runner.drain()
    assert "check_failed" in babysit.reasons(pull)


def test_bad_deliveries_are_refused_and_cost_no_read(deliver, hub):
    hub.requests.clear()
    about = {"pull_request": {"number": 1}}
    assert deliver("pull_request", "another secret", **about) == 403
    assert deliver("pull_request", filler="x" * 2**20, **about) == 413
    assert deliver("pull_request", pull_request=[1]) == 400
    assert deliver("pull_request", pull_request={"number": 10**30}) == 202
    assert deliver("check_run", check_run={"head_sha": "\0"}) == 202
    Site.change(hook_secret="")
    assert deliver("pull_request", "", **about) == 403
    assert (Task.objects.exists(), hub.requests) == (False, [])


def test_polling_slows_down_while_deliveries_come_and_catches_a_dropped_one(deliver, babysit, hub, pull, clock):
    def turns_until_it_shows(text):
        pull.comment("sample-reviewer", text)
        for turn in range(1, 10):
            clock(30, poll=False)
            polling.poll_if_due()
            runner.drain()
            if text in str(babysit.status(pull)):
                return turn
        return None

    babysit.sync()
    deliver("issue_comment", issue={"number": 1})
    runner.drain()
    assert turns_until_it_shows("Why is it so?") == 4
    clock(15 * 60)
    assert turns_until_it_shows("And this?") == 1


def test_what_only_waits_for_time_to_pass_is_not_left_to_deliveries(deliver, babysit, pull, clock, settings):
    settings.SETTLE_SECONDS = 20
    pull.push({"more.py": ""})
    deliver("pull_request", pull_request={"number": 1})
    runner.drain()
    assert Summary.objects.get().code == "not_quiet"
    clock(30, poll=False)
    polling.poll_if_due()
    runner.drain()
    assert Summary.objects.get().group == "ready"
