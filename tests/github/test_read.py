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


def test_a_log_is_fetched_without_the_token_or_its_byte_order_mark(hub, api, repo, pull):
    job = pull.check("tests", "failure", log="naïve failure\n")
    repo.rename("acme/gadgets")
    assert read.job_log(api, "acme/widgets", job.number) == "naïve failure\n"
    assert hub.violations == []


def test_only_the_end_of_a_long_log_is_kept(api, pull):
    job = pull.check("tests", "failure", log="é" * 3 * read.LOG_BYTES + "the end")
    log = read.job_log(api, "acme/widgets", job.number)
    assert log.endswith("éthe end")
    assert len(log) < read.LOG_BYTES


@pytest.mark.parametrize(
    ("where", "status", "error"),
    [("/logs", 410, NotFound), ("/downloads/", 404, NotFound), ("/downloads/", 401, Unavailable)],
)
def test_a_log_that_cannot_be_had_does_not_blame_the_token(hub, api, pull, where, status, error):
    job = pull.check("tests", "failure")
    hub.fail(where, status)
    with pytest.raises(error):
        read.job_log(api, "acme/widgets", job.number)
