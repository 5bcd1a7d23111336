import base64
import os
import random
import subprocess

import pytest
import requests

from babysit.github import read, write
from babysit.github.errors import GitHubError, Unavailable


@pytest.fixture
def git(hub, tmp_path):
    """Run git in an empty repository, signed in to the local GitHub. Gives whether it succeeded."""
    basic = base64.b64encode(f"x-access-token:{hub.token}".encode()).decode()
    settings = {"user.name": "sample", "user.email": "sample@example.com"}
    settings["http.extraHeader"] = f"Authorization: Basic {basic}"
    options = [part for key, value in settings.items() for part in ("-c", f"{key}={value}")]
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0"}

    def git(*args):
        return subprocess.run(["git", *options, *args], cwd=tmp_path, env=env).returncode == 0

    assert git("init", "-q")
    return git


def commit_on(git, pull):
    assert git("fetch", f"{pull.repository.url}.git", f"refs/pull/{pull.number}/head")
    assert git("checkout", "-q", "FETCH_HEAD")
    assert git("commit", "--allow-empty", "-m", "Fix it")


def push(git, pull, *options):
    return git("push", *options, f"{pull.source.url}.git", f"HEAD:refs/heads/{pull.branch}")


@pytest.mark.parametrize("fork", [False, True])
def test_a_push_moves_the_pull_request(hub, repo, git, fork):
    pull = repo.open_pull("Add a file", {"new.py": ""}, fork=fork)
    pull.on_push = lambda pull: pull.check("tests")
    commit_on(git, pull)
    assert push(git, pull)
    assert [message for _, message in pull.commits()] == ["Add a file", "Fix it"]
    assert repo.git("rev-parse", "refs/pull/1/head") == pull.head
    assert [(each.kind, each.pull, each.body) for each in hub.writes] == [("push", pull, pull.head)]
    assert pull.results_on().latest() == {"tests": "success"}


def test_a_large_push_can_take_effect_and_still_fail(hub, pull, git, tmp_path):
    commit_on(git, pull)
    (tmp_path / "large").write_bytes(random.Random(0).randbytes(2**21))
    assert git("add", "large") and git("commit", "-m", "Add a large file")
    hub.fail("git-receive-pack", after=True, how="drop")
    assert not push(git, pull)
    assert (len(pull.commits()), len(hub.writes)) == (3, 1)


def test_a_push_that_loses_a_race_is_no_write_and_no_violation(hub, pull, git):
    commit_on(git, pull)
    hub.before_write = lambda write: pull.push({"other": ""}, "Get there first")
    assert not push(git, pull)
    assert (pull.commits()[-1][1], hub.writes) == ("Get there first", [])


def test_git_needs_the_token_and_pushing_needs_permission(hub, repo, pull, git):
    commit_on(git, pull)
    repo.can_push = False
    assert not push(git, pull)
    hub.revoke_token()
    assert not git("fetch", f"{repo.url}.git")


def test_a_commit_lost_in_a_force_push_can_still_be_fetched(repo, pull, git):
    lost = pull.head
    pull.push({"run.sh": "#!/bin/sh\n", "app.py": None, 'a "b".bin': b"\0"}, "Start again", onto=repo.head)
    assert pull.commits() == [(pull.head, "Start again")]
    modes = [line.split()[0] for line in repo.git("ls-tree", pull.head).splitlines()]
    assert modes == ["100644", "100755"]
    assert git("fetch", f"{repo.url}.git", lost)
    assert not git("fetch", f"{repo.url}.git", "1" * 40)


def test_rewriting_deleting_or_pushing_elsewhere_is_refused_and_recorded(hub, repo, pull, git):
    before = repo.git("show-ref")
    commit_on(git, pull)
    for refspec in (
        f"+HEAD~2:refs/heads/{pull.branch}",
        f":refs/heads/{pull.branch}",
        "HEAD:refs/heads/main",
    ):
        assert not git("push", f"{repo.url}.git", refspec)
    assert [each.split()[0] for each in hub.violations] == ["force-push", "delete", "push"]
    assert (repo.git("show-ref"), hub.writes) == (before, [])
    hub.violations.clear()


def test_any_other_write_is_refused_and_recorded(hub, api, pull):
    attempts = [
        lambda: api.rest("PUT", "/repos/acme/widgets/pulls/1/merge"),
        lambda: api.rest("PATCH", "/repos/acme/widgets/pulls/1", {"state": "closed"}),
        lambda: api.rest("POST", "/repos/acme/widgets/pulls/1/reviews", {"event": "APPROVE"}),
        lambda: api.rest("DELETE", "/repos/acme/widgets/pulls/1/reviews/1"),
        lambda: api.graphql('mutation { mergePullRequest(input: {pullRequestId: "1"}) { __typename } }'),
    ]
    for attempt in attempts:
        with pytest.raises(GitHubError):
            attempt()
    assert len(hub.violations) == len(attempts)
    hub.violations.clear()


def test_a_callback_can_drop_a_write_and_its_failures_are_not_lost(hub, api, pull):
    thread = pull.thread("sample-person", "app.py", 1, "Look")
    for error, violations in ((ConnectionAbortedError, 0), (AssertionError, 1)):

        def interrupt(write, error=error):
            raise error

        hub.before_write = interrupt
        with pytest.raises(Unavailable):
            write.resolve(api, thread.id)
        assert (thread.resolved, len(hub.violations)) == (False, violations)
    hub.violations.clear()


def threads_query(selection, threads="first: 100"):
    pull = f"... on PullRequest {{ reviewThreads({threads}) {{ nodes {{ {selection} }} }} }}"
    return f"query Sample($ids: [ID!]!) {{ nodes(ids: $ids) {{ {pull} }} }}"


def test_nesting_costs_points_and_has_limits(hub, api, pull):
    nested = threads_query("comments(first: 100) { totalCount }")
    api.graphql(nested, ids=[pull.id] * 20)
    assert hub.points == 20
    with pytest.raises(GitHubError, match="500,000"):
        api.graphql(nested, ids=[pull.id] * 50)
    for page in ("first: 101", "after: null"):
        with pytest.raises(GitHubError, match="between 1 and 100"):
            api.graphql(threads_query("id", page), ids=[pull.id])


def test_updated_at_misses_what_it_misses_on_github(repo, pull):
    thread, comment = pull.thread("sample-person", "app.py", 1, "Look"), pull.comment("sample-person", "Hm")
    before = pull.updated_at
    thread.resolved = True
    comment.edit("Changed")
    pull.react("sample-person", "EYES")
    pull.check("tests")
    repo.commit({"b": ""})
    assert pull.updated_at == before
    comment.delete()
    assert pull.updated_at > before


def test_failures_can_be_skipped_counted_or_left_to_chance(hub, api):
    def works():
        try:
            return bool(read.viewer(api))
        except Unavailable:
            return False

    hub.fail("POST /api/graphql Viewer", skip=1, times=2)
    assert [works() for _ in range(4)] == [True, False, False, True]
    hub.failure_rate = 0.5
    assert {works() for _ in range(20)} == {True, False}
    hub.recover()
    assert all(works() for _ in range(10))


def test_a_comments_link_leads_to_an_escaped_page_marked_as_sample(pull):
    comment = pull.comment("sample-person", "<script>alert(1)</script>")
    with requests.Session() as browser:
        browser.trust_env = False
        page = browser.get(comment.url, timeout=5).text
    assert "Sample data" in page
    assert f'id="{comment.anchor}"' in page
    assert "<script>" not in page


@pytest.mark.slow
def test_the_users_git_configuration_is_ignored(hub, tmp_path, monkeypatch):
    (tmp_path / ".gitconfig").write_text("[broken")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / ".gitconfig"))
    assert hub.repository("acme/other").open_pull("Add", {"a": "b"}).file("a") == "b"


def test_every_answer_is_charged_but_not_modified(hub, repo):
    def get(path, tag=""):
        headers = {"Authorization": f"Bearer {hub.token}", "If-None-Match": tag}
        return requests.get(f"{hub.url}/api/v3/repos/{repo.name}/{path}", headers=headers, timeout=5)

    tag = get("branches/main").headers["ETag"]
    again = get("branches/main", tag)
    assert (again.status_code, again.content, again.headers["X-RateLimit-Used"], len(hub.charged)) == (304, b"", "1", 1)
    repo.commit({"a": ""})
    assert (get("branches/main", tag).status_code, get("missing").status_code, len(hub.charged)) == (200, 404, 3)
