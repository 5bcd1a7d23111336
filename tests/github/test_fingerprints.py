import copy

import pytest

from babysit.github.errors import NotFound, RateLimited, Unauthorized, Unavailable
from babysit.github.fingerprints import MAX_FAILURES_IN_A_ROW, fingerprints


@pytest.fixture
def ids(repo, pull):
    for number in range(2, 101):
        repo.pulls.append(twin := copy.copy(pull))
        twin.number, twin.id = number, f"PR_{number}"
    return [each.id for each in repo.pulls]


def failed(found):
    return {node_id: type(value) for node_id, value in found.items() if not isinstance(value, str)}


def test_a_hundred_idle_pull_requests_take_five_requests_and_five_points(hub, api, ids):
    found = fingerprints(api, ids)
    assert (list(found), failed(found)) == (ids, {})
    assert (len(hub.requests), hub.points) == (5, 5)
    assert fingerprints(api, ids) == found


def test_every_change_that_matters_shows(api, repo, pull):
    older, _ = pull.comment("sample-person", "One"), pull.comment("sample-person", "Two")
    thread, review = pull.thread("sample-person", "app.py", 1, "Look"), pull.review("sample-person", "Hm")
    changes = [
        lambda: None,
        lambda: older.edit("Changed"),
        lambda: review.edit("Changed"),
        lambda: thread.reply("sample-person", "Again"),
        lambda: setattr(thread, "resolved", True),
        lambda: pull.react("sample-reviewer[bot]", "EYES"),
        lambda: pull.check("tests", None),
        lambda: pull.check("tests", "success"),
        lambda: pull.status("deploy"),
        lambda: pull.push({"a": ""}),
        lambda: repo.commit({"b": ""}),
        lambda: repo.rename("acme/gadgets"),
        lambda: setattr(pull, "auto_merge", True),
        lambda: setattr(pull, "requested_reviewers", ["sample-person"]),
        lambda: setattr(pull, "state", "merged"),
    ]
    seen = set()
    for count, change in enumerate(changes, 1):
        change()
        seen.add(fingerprints(api, [pull.id])[pull.id])
        assert len(seen) == count


def test_one_unreadable_pull_request_leaves_the_rest_of_its_batch(hub, api, repo, ids):
    repo.pulls[7].unreadable = True
    assert failed(fingerprints(api, ids)) == {ids[7]: NotFound}
    assert len(hub.requests) == 5


def test_a_batch_that_times_out_is_halved(hub, api, ids):
    hub.fail("Fingerprints", 504)
    assert failed(fingerprints(api, ids[:20])) == {}
    assert len(hub.requests) == 3


@pytest.mark.parametrize("slow", [0, 9, 19])
def test_halving_singles_out_a_pull_request_that_always_times_out(api, ids, monkeypatch, slow):
    ask = api.partial_graphql

    def stalling(query, variables, **options):
        if ids[slow] in variables["ids"]:
            raise Unavailable("Timed out.")
        return ask(query, variables, **options)

    monkeypatch.setattr(api, "partial_graphql", stalling)
    assert failed(fingerprints(api, ids[:40])) == {ids[slow]: Unavailable}


def test_an_outage_is_not_hammered(hub, api, ids):
    hub.fail("Fingerprints", times=None)
    assert failed(fingerprints(api, ids)) == dict.fromkeys(ids, Unavailable)
    assert len(hub.requests) == MAX_FAILURES_IN_A_ROW


def test_errors_of_the_whole_account_are_raised(hub, api, pull):
    hub.set_remaining("graphql", 0)
    with pytest.raises(RateLimited):
        fingerprints(api, [pull.id])
    hub.revoke_token()
    with pytest.raises(Unauthorized):
        fingerprints(api, [pull.id])


def test_a_read_knows_the_fingerprint_that_a_poll_would_see(api, pull, snapshot):
    for number in range(101):
        pull.thread("sample-person", "app.py", 1, f"Look {number}").resolved = number % 2 == 0
        pull.review("sample-person", "Hm")
        pull.comment("sample-person", "So")
        pull.react(f"sample-{number}", "EYES")
        pull.check(f"test {number}", None if number % 2 else "failure")
    pull.conversation[3].edit("Changed")
    pull.status("deploy", "pending")
    assert snapshot(pull).fingerprint == fingerprints(api, [pull.id])[pull.id]
