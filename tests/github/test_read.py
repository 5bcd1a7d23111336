import copy

import pytest

from babysit.github import read
from babysit.github.errors import NotFound, Unavailable


def test_the_viewer_is_the_tokens_account(hub, api):
    assert read.viewer(api) == hub.viewer


def test_open_pull_requests_are_listed_past_the_first_page(api, repo, pull):
    for number in range(2, 104):
        repo.pulls.append(twin := copy.copy(pull))
        twin.number, twin.labels = number, ["watch"]
    pull.state = "closed"
    found = read.open_pulls(api, "acme/widgets")
    assert [each.number for each in found] == list(range(2, 104))
    assert (found[-1].author.login, found[-1].labels) == ("sample-author", ("watch",))


def test_a_log_is_fetched_piece_by_piece_without_the_token(hub, api, repo, pull):
    log = "naïve failure\n" * 300_000
    job = pull.check("tests", "failure", log=log)
    repo.rename("acme/gadgets")
    pieces = []
    read.job_log(api, "acme/widgets", job.number, pieces.append)
    assert b"".join(pieces).decode("utf-8-sig") == log
    assert max(map(len, pieces)) < 100_000
    assert hub.violations == []


@pytest.mark.parametrize(
    ("where", "status", "error"),
    [("/logs", 410, NotFound), ("/downloads/", 404, NotFound), ("/downloads/", 401, Unavailable)],
)
def test_a_log_that_cannot_be_had_does_not_blame_the_token(hub, api, pull, where, status, error):
    job = pull.check("tests", "failure")
    hub.fail(where, status)
    pieces = []
    with pytest.raises(error):
        read.job_log(api, "acme/widgets", job.number, pieces.append)
    assert pieces == []
