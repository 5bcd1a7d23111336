"""What GitHub says around a comment: who wrote it, whether it still stands, and which side of the diff it is on."""

from dataclasses import replace

import pytest

from babysit.findings.models import Claim, Comment, Finding
from babysit.github import parse, permissions
from tests.support.sample import ADD, BOT, HALF, PERSON

PRIVATE = "sample-private-member"
OUTSIDER = "sample-outsider"


def texts(babysit, pull):
    return [claim["text"] for finding in babysit.status(pull)["findings"] for claim in finding["claims"]]


def asked(hub):
    return [line.split("/")[-2] for line in hub.requests if line.endswith("/permission")]


@pytest.mark.parametrize("role", ["triage", "maintain"])
def test_a_private_member_is_heard_and_each_stranger_is_asked_about_once(babysit, hub, repo, pull, role):
    repo.roles[PRIVATE] = role
    pull.comment(PRIVATE, ADD.comment, "CONTRIBUTOR")
    pull.comment(OUTSIDER, HALF.comment, "CONTRIBUTOR")
    for author, association in [(PERSON, "MEMBER"), (pull.author, "NONE"), ("sample-app[bot]", "NONE"), (None, "NONE")]:
        pull.comment(author, "@coderabbitai pause", association)
    babysit.watch(pull)
    babysit.sync()
    assert (texts(babysit, pull), asked(hub)) == ([ADD.comment], [PRIVATE, OUTSIDER])
    assert "permission_unknown" not in babysit.reasons(pull)

    pull.comment(PRIVATE, "And another thing.", "CONTRIBUTOR")
    hub.fail("/permission", 502)
    babysit.sync()
    assert ADD.comment in texts(babysit, pull)
    del repo.roles[PRIVATE]
    babysit.sync()
    assert texts(babysit, pull) == []


def test_while_github_fails_to_say_the_comment_is_held_and_nothing_looks_ready(babysit, clock, hub, repo, pull):
    repo.roles[PRIVATE] = "write"
    pull.comment(PRIVATE, ADD.comment, "NONE")
    hub.fail("/permission", 502, times=2)
    babysit.watch(pull)
    clock(301)
    assert (texts(babysit, pull), list(babysit.reasons(pull))) == ([], ["permission_unknown"])
    assert babysit.state(pull) == "waiting"
    clock(1)
    assert texts(babysit, pull) == [ADD.comment]


@pytest.mark.parametrize("button", ["Admit", "Stop waiting"])
def test_a_token_that_is_not_told_leaves_it_to_a_person(babysit, clock, hub, repo, pull, approver, button):
    repo.can_push = False
    pull.comment(PRIVATE, ADD.comment, "CONTRIBUTOR")
    pull.comment(PRIVATE, "@coderabbitai pause", "CONTRIBUTOR")
    babysit.watch(pull)
    clock(301)
    assert (babysit.state(pull), list(babysit.reasons(pull))) == ("blocked", ["permission_unknown"])
    assert asked(hub) == [PRIVATE]
    approver.pull(pull).press(button)
    assert "permission_unknown" not in babysit.reasons(pull)


def test_a_crowd_is_asked_about_a_few_at_a_time(babysit, hub, pull):
    for number in range(permissions.MOST_PER_READ + 1):
        pull.comment(f"sample-{number}", "This breaks my build.", "NONE")
    babysit.watch(pull)
    assert (len(asked(hub)), "permission_unknown" in babysit.reasons(pull)) == (permissions.MOST_PER_READ, True)
    babysit.sync()
    assert (len(asked(hub)), "permission_unknown" in babysit.reasons(pull)) == (permissions.MOST_PER_READ + 1, False)


def test_a_dismissed_body_and_a_hidden_comment_are_no_claims(babysit, pull):
    review = pull.review(PERSON, "Rewrite it all.", "CHANGES_REQUESTED")
    hidden = [pull.comment(PERSON, HALF.comment), pull.review(PERSON, "Rename it.")]
    hidden.append(ADD.raise_on(pull).reply(PERSON, "It is the same in the docs."))
    babysit.watch(pull)
    pull.dismiss(review)
    for comment, why in zip(hidden, ["outdated", "RESOLVED", "off-topic"], strict=True):
        comment.hidden_as = why
    babysit.sync()
    assert texts(babysit, pull) == [ADD.comment]
    assert sorted(each["reason"] for each in babysit.status(pull)["ignored"]) == [
        *(f"It was hidden on GitHub as {why}." for why in ("off-topic", "outdated", "resolved")),
        "Its review was dismissed on GitHub.",
    ]
    hidden[0].hidden_as = None
    babysit.sync()
    assert HALF.comment in texts(babysit, pull)


def test_an_approval_that_a_push_dismissed_keeps_its_claim(babysit, repo, pull):
    repo.dismisses_stale_approvals = True
    pull.review(PERSON, ADD.comment, "APPROVED")
    pull.push({"README.md": "Next.\n"})
    babysit.watch(pull)
    assert texts(babysit, pull) == [ADD.comment]


@pytest.fixture
def deleting(repo):
    repo.commit({"pay.py": "def pay(sum):\n    check(sum)\n    log(sum)\n    send(sum)\n"})
    return repo.open_pull("Pay faster", {"pay.py": "def pay(sum):\n    send(sum)\n    done()\n"})


def test_a_comment_on_deleted_lines_has_the_old_side_and_its_hunk(babysit, deleting, approver):
    deleting.thread(BOT, "pay.py", 3, "Without these, any sum goes through.", start_line=2, side="LEFT")
    babysit.watch(deleting)
    (finding,) = babysit.status(deleting)["findings"]
    assert (finding["label"].split()[0], finding["claims"][0]["line"]) == ("[pay.py]", None)
    brief = babysit.next("investigate")["brief"]
    assert 'on the old side of the diff, at "pay.py" lines 2-3' in brief
    assert "-    check(sum)\n-    log(sum)\n" in brief
    page = approver.finding(finding["id"]).text
    assert "old side, lines 2-3" in page
    assert "- check(sum)" in page


def test_a_range_from_the_old_side_to_the_new_keeps_only_its_new_line(babysit, deleting):
    deleting.thread(PERSON, "pay.py", 3, "This is no replacement.", start_line=2).start_side = "LEFT"
    babysit.watch(deleting)
    claim = Claim.objects.get()
    assert (claim.line, claim.end_line, claim.old_line) == (3, 3, None)
    assert claim.hunk.endswith("-    log(sum)\n     send(sum)\n+    done()")


def test_a_claim_that_an_earlier_release_put_on_the_new_side_is_moved(babysit, deleting, monkeypatch):
    deleting.thread(PERSON, "pay.py", 2, "Keep this.", side="LEFT")
    whole = parse.thread
    with monkeypatch.context() as earlier:
        earlier.setattr(parse, "thread", lambda *given: replace(whole(*given), on_old_side=False, hunk=""))
        babysit.watch(deleting)
    assert Finding.objects.get().line == 2
    babysit.sync()
    claim = Comment.objects.get().claims.get()
    assert (claim.finding.line, claim.line, claim.old_lines) == (None, None, "line 2")


def test_a_long_hunk_keeps_its_end(babysit, repo):
    repo.commit({"old.txt": "".join(f"{number}\n" for number in range(1, 501))})
    pull = repo.open_pull("Drop it", {"old.txt": None})
    pull.thread(PERSON, "old.txt", 400, "This one is still used.", side="LEFT")
    babysit.watch(pull)
    lines = Claim.objects.get().hunk.split("\n")
    assert (len(lines), lines[-1]) == (parse.HUNK_LINES + 2, "-400")
