from datetime import UTC, datetime

import pytest

from babysit.demo.github import nodes
from babysit.github import paging, read
from babysit.github.address import Address
from babysit.github.errors import GitHubError, NotFound, RateLimited, Unavailable
from babysit.github.values import Author, RequiredCheck, Rules

BOT = "sample-reviewer[bot]"


def test_a_snapshot_holds_what_github_shows_for_one_point(hub, repo, pull, snapshot):
    hub.now = lambda: datetime(2030, 1, 2, tzinfo=UTC)
    first = pull.thread(BOT, "app.py", 4, "Off by one", association="NONE", start_line=3).comments[0]
    pull.review("sample-person", "Not yet", "CHANGES_REQUESTED")
    pull.comment("sample-person", "Draft").edit("Final")
    pull.requested_reviewers = [BOT]
    pull.draft = pull.auto_merge = True

    found = snapshot(pull)

    assert (found.url, found.head, found.base, found.viewer) == (pull.url, pull.head, repo.head, hub.viewer)
    assert (found.state, found.draft, found.auto_merge, found.from_fork) == ("open", True, True, False)
    assert (found.mergeable, found.review_decision) == ("MERGEABLE", "CHANGES_REQUESTED")
    assert found.requested_reviewers == (Author(login="sample-reviewer", is_bot=True),)
    assert [comment.body for comment in found.comments] == ["Off by one", "Not yet", "Final"]
    assert (found.threads[0].start_line, found.threads[0].line) == (3, 4)
    assert (found.comments[0].url, found.comments[0].created_at) == (first.url, hub.now())
    assert found.comments[0].number == first.number > 2**32
    assert found.reviews[0].state == "CHANGES_REQUESTED"
    assert found.conversation[0].edited_at == hub.now()
    assert hub.points == 1


def test_a_bot_is_known_by_its_type_and_a_deleted_account_is_a_ghost(pull, snapshot):
    for login in (BOT, "sample-reviewer", None):
        pull.comment(login, "Hello")
    authors = [(each.author.login, each.author.is_bot) for each in snapshot(pull).conversation]
    assert authors == [("sample-reviewer", True), ("sample-reviewer", False), ("ghost", False)]


@pytest.mark.parametrize("named_as_user", [False, True])
def test_a_bots_reaction_is_found_whether_or_not_it_comes_as_a_user(pull, snapshot, monkeypatch, named_as_user):
    if named_as_user:
        plain = nodes._reaction
        monkeypatch.setattr(nodes, "_reaction", lambda it: plain(it) | {"user": {"login": it.author}})
    pull.react("sample-person", "THUMBS_UP")
    pull.react(BOT, "EYES")
    found = [(each.author.login, each.author.is_bot, each.content) for each in snapshot(pull).reactions]
    assert found == [("sample-person", False, "THUMBS_UP"), ("sample-reviewer", True, "EYES")]


def test_a_thread_follows_its_line_until_that_changes_and_keeps_the_reviewed_commit(pull, snapshot):
    reviewed = pull.head
    for line in (2, 4, None):
        pull.thread(BOT, "app.py", line, "Look")
    pull.push({"app.py": "zero\none\ntwo\nthree\nFOUR\n"})
    threads = snapshot(pull).threads
    assert [(each.line, each.outdated) for each in threads] == [(3, False), (4, True), (None, False)]
    assert {each.comments[0].commit for each in threads} == {reviewed}


def test_drafts_are_dropped_but_noticed(hub, pull, snapshot):
    thread = pull.thread(BOT, "app.py", 1, "Sent")
    pull.review("sample-person", "Someone else's", "PENDING")
    assert not snapshot(pull).viewer_has_draft_review

    pull.review(hub.viewer, "Unsent", "PENDING")
    pull.thread(hub.viewer, "app.py", 2, "Unsent", pending=True)
    thread.reply(hub.viewer, "Unsent", pending=True)
    found = snapshot(pull)
    assert found.viewer_has_draft_review
    assert len(found.threads) == 1
    assert [comment.body for comment in found.comments] == ["Sent"]


LISTS = {
    "MoreThreads": (lambda pull, n: pull.thread(BOT, "app.py", 1, n), lambda found: found.threads),
    "MoreReplies": (
        lambda pull, n: pull.threads[0].reply(BOT, n) if pull.threads else pull.thread(BOT, "app.py", 1, n),
        lambda found: found.threads[0].comments,
    ),
    "MoreReviews": (lambda pull, n: pull.review(BOT, n), lambda found: found.reviews),
    "MoreComments": (lambda pull, n: pull.comment(BOT, n), lambda found: found.conversation),
    "MoreReactions": (lambda pull, n: pull.react(n, "EYES"), lambda found: found.reactions),
    "MoreReviewRequests": (
        lambda pull, n: pull.requested_reviewers.append(n),
        lambda found: found.requested_reviewers,
    ),
    "MoreChecks": (lambda pull, n: pull.check(n), lambda found: found.checks),
    "&page=": (lambda pull, n: pull.workflow_run(n, "success"), lambda found: found.workflow_runs),
}


@pytest.mark.parametrize("later_page", LISTS)
def test_every_list_is_read_to_its_end_or_not_at_all(hub, pull, snapshot, later_page):
    add, listed = LISTS[later_page]
    for n in range(201):
        add(pull, f"sample-{n}")
    assert len(set(listed(snapshot(pull)))) == 201

    for status in (502, 404):
        hub.fail(later_page, status)
        with pytest.raises(GitHubError):
            snapshot(pull)


def test_too_many_comments_is_said_plainly(pull, snapshot, monkeypatch):
    monkeypatch.setattr(paging, "MAX_COMMENTS", 2)
    pull.thread(BOT, "app.py", 1, "One").reply(BOT, "Two")
    pull.review(BOT)
    snapshot(pull)
    pull.comment(BOT, "Three")
    with pytest.raises(GitHubError, match="more than 2 comments"):
        snapshot(pull)


def push_before(operation, api, pull, monkeypatch, times):
    ask, pushes = api.partial_graphql, list(range(times))

    def interrupted(query, variables, **options):
        if operation in query and pushes:
            pull.push({"app.py": str(pushes.pop())})
        return ask(query, variables, **options)

    monkeypatch.setattr(api, "partial_graphql", interrupted)


@pytest.mark.parametrize("later_page", ["MoreComments", "MoreChecks"])
def test_a_head_that_moves_between_pages_is_read_again(api, pull, snapshot, monkeypatch, later_page):
    pull.check("old")
    for n in range(101):
        LISTS[later_page][0](pull, str(n))
    push_before(later_page, api, pull, monkeypatch, times=1)
    found = snapshot(pull)
    assert (found.head, found.checks) == (pull.head, ())


def test_a_head_that_never_rests_is_a_failed_read(api, pull, snapshot, monkeypatch):
    for n in range(101):
        pull.comment(BOT, str(n))
    push_before("MoreComments", api, pull, monkeypatch, times=9)
    with pytest.raises(Unavailable, match="kept changing"):
        snapshot(pull)


def test_checks_include_earlier_attempts_and_statuses(pull, snapshot):
    failed = pull.check("tests", "failure")
    pull.check("tests", None)
    pull.check("review", "neutral", app="sample-reviewer", summary="Skipped")
    pull.status("deploy", "error", "No room", "sample-ci[bot]")
    pull.status("scan", "pending")
    checks = snapshot(pull).checks
    assert [(each.name, each.conclusion, each.app, each.summary) for each in checks] == [
        ("tests", "failure", "github-actions", ""),
        ("tests", "", "github-actions", ""),
        ("review", "neutral", "sample-reviewer", "Skipped"),
        ("deploy", "failure", "sample-ci", "No room"),
        ("scan", "", "sample-ci", ""),
    ]
    assert (checks[0].number, checks[0].run, checks[0].workflow) == (failed.number, failed.run.number, "CI")


def test_a_rollup_that_still_describes_the_last_head_does_not_count(pull, snapshot, monkeypatch):
    pull.check("tests")
    stale = nodes._rollup(pull.results_on())
    pull.push({"app.py": "new\n"})
    monkeypatch.setattr(nodes, "_rollup", lambda results: stale)
    found = snapshot(pull)
    assert (found.checks, found.workflow_runs) == ((), ())


def test_runs_that_have_no_checks_yet_are_seen(pull, snapshot):
    pull.workflow_run("Held", "action_required")
    pull.workflow_run("Queued", None)
    runs = {run.name: run.conclusion for run in snapshot(pull).workflow_runs}
    assert runs == {"Held": "action_required", "Queued": ""}


def test_a_fine_grained_token_sees_jobs_and_statuses_and_knows_it_misses_the_rest(hub, pull, snapshot):
    pull.check("tests", "failure")
    pull.check("review", app="sample-reviewer")
    pull.status("deploy")
    hub.fine_grained = True
    found = snapshot(pull)
    assert not found.checks_readable
    assert sorted((each.name, each.conclusion, each.app) for each in found.checks) == [
        ("deploy", "success", "sample-ci"),
        ("tests", "failure", "github-actions"),
    ]


def test_rules_are_the_union_of_rulesets_and_classic_protection(repo, pull, snapshot):
    repo.required_checks = ["lint", ("tests", 7)]
    repo.protected_checks = ["tests", "build"]
    repo.dismisses_stale_approvals = repo.last_push_needs_approval = True
    assert snapshot(pull).rules == Rules(
        checks=(
            RequiredCheck(name="lint"),
            RequiredCheck(name="tests", app_id=7),
            RequiredCheck(name="build"),
        ),
        dismisses_stale_approvals=True,
        last_push_needs_approval=True,
    )


@pytest.mark.parametrize("endpoint", ["/rules/branches/", "widgets/branches/", "/actions/runs"])
def test_an_optional_endpoint_may_refuse_but_not_fail(hub, pull, snapshot, endpoint):
    for status in (403, 404):
        hub.fail(endpoint, status)
        assert snapshot(pull).rules == Rules()
    hub.fail(endpoint, 500)
    with pytest.raises(Unavailable):
        snapshot(pull)
    hub.fail(endpoint, how="secondary")
    with pytest.raises(RateLimited):
        snapshot(pull)


def test_the_base_is_its_live_tip(repo, pull, snapshot):
    tip = repo.commit({"app.py": "one\ntwo\nthree\nfive\n"}, "Add five")
    found = snapshot(pull)
    assert (found.base, found.mergeable, found.merge_state) == (tip, "CONFLICTING", "DIRTY")


def test_pushing_to_a_fork_takes_an_invitation_and_write_access(repo, snapshot):
    pull = repo.open_pull("From afar", {"new.py": ""}, fork=True)
    found = snapshot(pull)
    assert (found.head_repository, found.can_push) == ("sample-author/widgets", True)
    pull.maintainer_can_modify = False
    assert not snapshot(pull).can_push
    pull.maintainer_can_modify, repo.can_push = True, False
    assert not snapshot(pull).can_push
    pull.fork_deleted = repo.can_push = True
    found = snapshot(pull)
    assert (found.head_repository, found.can_push) == (None, False)


def test_a_node_id_finds_a_pull_request_whose_old_name_was_taken(hub, api, repo, pull):
    repo.rename("acme/gadgets")
    hub.repository("acme/widgets").open_pull("Another", {"a": ""})
    found = read.snapshot(api, Address("acme", "widgets", 1), pull.id)
    assert (found.repository, found.title) == ("acme/gadgets", "Add four")


@pytest.mark.parametrize("address", [Address("acme", "widgets", 9), Address("acme", "nothing", 1)])
def test_a_missing_pull_request_is_named(api, pull, address):
    with pytest.raises(NotFound, match=f"{address}.*token can see"):
        read.snapshot(api, address)
