import pytest

from babysit.github import read, write
from babysit.github.errors import DraftReviewOpen, NotFound, Refused, StillRunning, Unavailable

REPO = "acme/widgets"


@pytest.fixture
def thread(pull):
    return pull.thread("sample-reviewer[bot]", "app.py", 4, "Off by one")


def reply(api, thread):
    return write.reply(api, REPO, thread.pull.number, thread.comments[0].number, "Fixed.")


def test_a_reply_a_comment_a_resolve_and_a_review_request_arrive(hub, api, pull, thread):
    assert reply(api, thread) == thread.comments[1].url
    assert write.comment(api, REPO, pull.number, "Done.") == pull.conversation[0].url
    write.resolve(api, thread.id)
    write.request_review(api, REPO, pull.number, "sample-person")
    assert (thread.resolved, pull.requested_reviewers) == (True, ["sample-person"])
    assert [(each.kind, each.target, each.body) for each in hub.writes] == [
        ("reply", thread.id, "Fixed."),
        ("comment", "", "Done."),
        ("resolve", thread.id, ""),
        ("request_review", "sample-person", ""),
    ]


def test_a_draft_review_holds_a_reply_and_is_left_alone(hub, api, pull, thread):
    draft = pull.review(hub.viewer, "Unsent", "PENDING")
    with pytest.raises(DraftReviewOpen, match="Submit or discard"):
        reply(api, thread)
    assert (pull.reviews, draft.state, hub.writes) == ([draft], "PENDING", [])


@pytest.mark.parametrize("how", ["status", "drop", "garbage"])
def test_a_write_whose_answer_is_lost_is_not_sent_again(hub, api, thread, how):
    hub.fail("/replies", after=True, how=how)
    with pytest.raises(Unavailable):
        reply(api, thread)
    assert (len(hub.requests), len(thread.comments)) == (1, 2)


def test_a_write_follows_a_rename_and_stays_a_write(api, repo, thread):
    repo.rename("acme/gadgets")
    assert reply(api, thread) == thread.comments[1].url


def test_resolving_is_refused_without_access_or_a_thread(api, repo, thread):
    with pytest.raises(NotFound):
        write.resolve(api, "PRRT_0")
    repo.can_push = False
    with pytest.raises(Refused, match="permission"):
        write.resolve(api, thread.id)


def test_a_rerun_waits_for_the_workflow_and_raises_its_attempt(api, pull):
    run = pull.check("tests", "failure").run.number
    pull.check("lint", None)
    with pytest.raises(StillRunning):
        write.rerun_failed_jobs(api, REPO, run)
    pull.check("lint", "success")
    assert read.run_attempt(api, REPO, run) == 1

    write.rerun_failed_jobs(api, REPO, run)
    assert read.run_attempt(api, REPO, run) == 2
    assert pull.results_on().latest() == {"tests": None, "lint": "success"}


@pytest.mark.parametrize("fork", [False, True])
def test_a_branch_is_updated_only_from_the_expected_head(api, repo, fork):
    pull = repo.open_pull("Add a file", {"new.py": ""}, fork=fork)
    stale = pull.head
    pull.push({"new.py": "more"})
    repo.commit({"base.txt": "moved"})
    with pytest.raises(Refused, match="expected head"):
        write.update_branch(api, REPO, pull.number, stale)

    write.update_branch(api, REPO, pull.number, pull.head)
    assert (pull.file("base.txt"), pull.file("new.py")) == ("moved", "more")
    assert pull.source.git("rev-parse", pull.branch) == pull.head
