"""Commits that a repository's rules accept."""

import subprocess

import pytest

from babysit.demo.github import signatures
from babysit.errors import Problem
from babysit.git import conventions, signing
from babysit.git.trees import Who
from babysit.proofs import drafts
from babysit.proofs.models import Fix
from babysit.pulls.models import Event, Pull
from babysit.scope.models import Delivery
from tests.support import shop
from tests.support.sample import ADD, CALC, HALF, diff

SIGNER = "signer@example.com"
SIGNED_OFF = "Signed-off-by: Sample Ada <ada@example.com>"


def give_key(admin, hub):
    key = signatures.new_key(hub, SIGNER)
    typed = {"signing_key": key.replace("\n", "\r\n").strip(), "signer_name": "Sample signer", "signer_email": SIGNER}
    assert "Saved." in admin.open("/-/setup/").press("Apply", **typed).text
    return key


def give_name(person):
    person.open("/-/account/").press("Use these", name="Sample Ada", email="ada@example.com")


def last(pull, form):
    return pull.repository.git("log", "-1", f"--format={form}", pull.head)


def verify(pull, commit):
    """Raises unless git accepts its signature."""
    pull.repository.git("-c", signatures.allowed_signers(pull.hub), "verify-commit", commit)


@pytest.mark.parametrize("rules", ["signed_branches", "protected_signed_branches"])
@pytest.mark.parametrize("branch", ["main", "sample-1"])
def test_a_key_signs_wherever_a_rule_wants_it(babysit, hub, repo, pull, admin, settings, rules, branch):
    getattr(repo, rules).add(branch)
    key = give_key(admin, hub)
    babysit.settle(pull, ADD)
    assert f"their committer is Sample signer <{SIGNER}>" in admin.scope(pull).text
    admin.approve(pull)
    babysit.sync()
    verify(pull, pull.head)
    assert (pull.head, last(pull, "%ce")) == (Delivery.objects.get().tip, SIGNER)
    assert key.splitlines()[2] not in admin.open("/-/setup/").text


@pytest.mark.parametrize("answer_is_lost", [False, True])
def test_github_signs_all_fixes_as_one_commit_with_the_verified_tree(
    babysit, hub, repo, pull, approver, answer_is_lost
):
    repo.signed_branches.add("main")
    threads = babysit.settle(pull, ADD, HALF)
    head = pull.head
    assert "Approve: Push 1 commit, post 2 replies" in approver.scope(pull).text
    approver.approve(pull)
    if answer_is_lost:
        hub.fail("Commit", after=True, how="drop")
    babysit.sync()
    verify(pull, pull.head)
    assert [write.kind for write in hub.writes] == ["commit", "reply", "reply", "resolve", "resolve"]
    assert (last(pull, "%P"), last(pull, "%B")) == (head, "Apply fixes from review\n\nMake add add\n\nKeep the half")
    assert pull.file("calc.py") == CALC.replace("a - b", "a + b").replace("n // 2", "n / 2")
    assert all(thread.comments[1].body.startswith(f"Fixed in {pull.head}") for thread in threads)
    assert babysit.state(pull) == "ready"


def test_github_signs_on_no_other_head_than_the_verified_one(babysit, hub, repo, pull, approver):
    repo.signed_branches.add("main")
    babysit.settle(pull, ADD)
    approver.approve(pull)
    warden = hub.before_write

    def get_there_first(write):
        hub.before_write = warden
        pull.push({"notes.txt": "Later.\n"})

    hub.before_write = get_there_first
    babysit.sync()
    assert [each.head for each in Delivery.objects.exclude(pushed_at=None)] == [last(pull, "%P")]
    assert pull.file("notes.txt") == "Later.\n"


def test_what_github_cannot_sign_is_said_before_the_approval(babysit, hub, repo, pull, approver, admin):
    repo.signed_branches.add("main")
    pull.push(
        {"calc.py": f"#!/usr/bin/env python3\n{CALC}".replace("# These gaps keep the functions' patches apart.\n", "")}
    )
    ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.prove(babysit.finding(pull, "add"), ADD.proof | {"target": "calc.py"})
    job = babysit.next("fix")
    babysit.call(job, "edit_file", path="calc.py", old="a - b", new="a + b")
    babysit.submit(job, {"message": ADD.message})
    page = approver.scope(pull)
    assert "calc.py is executable" in page.text
    assert page.soup.find("a", string="Download the patch")
    assert "Approved." not in approver.approve(pull, everything=True).text

    give_key(admin, hub)
    approver.approve(pull, everything=True)
    babysit.sync()
    assert repo.git("ls-tree", pull.head, "calc.py").startswith("100755")
    assert hub.writes[0].kind == "push"


def test_a_rule_that_comes_after_the_approval_holds_the_push(babysit, hub, repo, pull, approver):
    babysit.settle(pull, ADD)
    approver.approve(pull)
    repo.signed_branches.add(pull.branch)
    babysit.sync()
    assert hub.writes == []
    assert "how commits are signed here has changed" in babysit.reasons(pull)["write_held"]


def test_a_github_that_does_not_sign_is_told_of_and_not_asked_again(babysit, hub, repo, pull, approver):
    repo.signed_branches.add("main")
    hub.signs_commits = False
    babysit.settle(pull, ADD, HALF)
    approver.scope(pull).tick("", on=False).tick("Push", nth=0).press("Approve")
    babysit.sync()
    assert Event.objects.filter(text__startswith=f"GitHub did not sign {pull.head[:7]}").exists()
    assert f"Commits must be signed here. GitHub did not sign {pull.head[:7]}" in approver.scope(pull).text


def test_a_key_that_github_does_not_know_is_told_of_and_not_used_again(babysit, hub, repo, pull, admin):
    repo.signed_branches.add("main")
    give_key(admin, hub)
    public = hub.signing_keys.pop(SIGNER)
    babysit.settle(pull, ADD, HALF)
    admin.scope(pull).tick("", on=False).tick("Push", nth=0).press("Approve")
    babysit.sync()
    fault = f"Commits must be signed here. GitHub could not verify the signature of {pull.head[:7]} (unknown_key)"
    assert fault in admin.scope(pull).text

    hub.signing_keys[SIGNER] = public
    admin.open("/-/setup/").press("Apply")
    admin.approve(pull)
    babysit.sync()
    verify(pull, pull.head)


def test_another_committer_than_was_shown_holds_the_push(babysit, hub, repo, pull, admin):
    repo.signed_branches.add("main")
    give_key(admin, hub)
    babysit.settle(pull, ADD)
    admin.approve(pull)
    admin.open("/-/setup/").press("Apply", signer_name="Another sample signer")
    babysit.sync()
    assert (hub.writes, "how commits are signed here has changed" in babysit.reasons(pull)["write_held"]) == ([], True)


def test_a_commit_that_github_may_yet_make_is_not_asked_for_again_at_once(babysit, hub, repo, pull, approver, clock):
    repo.signed_branches.add("main")
    babysit.settle(pull, ADD)
    approver.approve(pull)
    hub.fail("Commit", how="drop")
    with pytest.raises(Problem):
        babysit.sync()
    babysit.sync()
    assert hub.writes == []
    clock(61)
    babysit.sync()
    assert [write.kind for write in hub.writes] == ["commit", "reply", "resolve"]


def test_undoing_one_fix_of_a_shared_commit_is_noticed(babysit, repo, pull, approver):
    repo.signed_branches.add("main")
    babysit.settle(pull, ADD, HALF)
    approver.approve(pull)
    babysit.sync()
    now = pull.file("calc.py")
    patch = diff("calc.py", now, now.replace("n / 2", "n // 2"))
    undoing = Fix(pull=Pull.objects.get(), patch=f"diff --git a/calc.py b/calc.py\n{patch}")
    assert drafts.check(undoing, pull.head).check.undoes == [pull.head]


WANTING_A_SIGN_OFF = [
    lambda pull: pull.check("DCO", app="dco"),
    lambda pull: pull.push({"notes.txt": ""}, "Add notes\n\nSigned-off-by: Sample author <author@example.com>"),
]


@pytest.mark.parametrize("wanting", WANTING_A_SIGN_OFF)
def test_the_approver_signs_off_as_the_author(babysit, pull, approver, wanting):
    wanting(pull)
    babysit.settle(pull, ADD)
    assert "Give your name and address" in approver.approve(pull).text
    give_name(approver)
    assert SIGNED_OFF in approver.scope(pull).text
    approver.approve(pull)
    babysit.sync()
    assert last(pull, "%(trailers)") == last(pull, "Signed-off-by: %an <%ae>") == SIGNED_OFF


@pytest.mark.parametrize("agrees", [False, True])
def test_a_standing_grant_signs_off_only_if_its_person_agreed(babysit, hub, pull, approver, agrees):
    pull.check("DCO", app="dco")
    give_name(approver)
    babysit.settle(pull, ADD)
    approver.scope(pull).press("Grant routine work", signs_off=agrees and "on")
    babysit.sync()
    assert (bool(hub.writes), last(pull, "%(trailers)")) == (agrees, SIGNED_OFF if agrees else "")


def test_a_draft_follows_conventional_commits(babysit, pull, approver):
    pull.push({"notes.txt": ""}, "docs(notes): add some")
    babysit.settle(pull, ADD)
    approver.approve(pull)
    babysit.sync()
    assert last(pull, "%B") == "fix: make add add"


@pytest.mark.parametrize(
    ("message", "conventional", "styled"),
    [
        ("Make add add", False, "Make add add"),
        ("Make add add\n\nIt subtracted.", True, "fix: make add add\n\nIt subtracted."),
        ("HTTP errors are kept", True, "fix: HTTP errors are kept"),
        ("deps(api)!: drop it", True, "deps(api)!: drop it"),
        ("Mend it\n\nSigned-off-by: Someone <else@example.com>", False, "Mend it"),
    ],
)
def test_styling_a_draft(message, conventional, styled):
    assert conventions.styled(message, conventions.Kind.FIX, conventional=conventional) == styled


def test_a_name_is_written_as_git_will_record_it():
    who = Who.given(' "Sample  <Ada> Jr." ', "ada@example.com")
    assert (str(who), Who.parse(str(who))) == ("Sample Ada Jr <ada@example.com>", who)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "suffix", "refusal"),
    [
        (["-t", "ed25519", "-N", "sample passphrase"], "", "passphrase"),
        (["-t", "ed25519", "-N", ""], ".pub", "no OpenSSH private key"),
        (["-t", "ecdsa", "-N", ""], "", "only with Ed25519 and RSA"),
    ],
)
def test_a_key_that_cannot_be_used_is_refused_with_its_cause(tmp_path, options, suffix, refusal):
    subprocess.run(["ssh-keygen", "-q", *options, "-f", tmp_path / "key"], check=True, timeout=30)
    with pytest.raises(Problem, match=refusal):
        signing.usable_key((tmp_path / f"key{suffix}").read_text())


def test_a_merge_of_the_base_is_signed_with_the_key(babysit, hub, admin):
    pull = shop.diverge(hub)
    pull.repository.signed_branches.add("main")
    give_key(admin, hub)
    parents = [pull.head, pull.repository.head]
    babysit.watch(pull)
    shop.resolve(babysit)
    admin.approve(pull, everything=True)
    babysit.sync()
    assert shop.parents(pull) == parents
    assert pull.head not in signatures.unverified(pull.repository, parents[0], pull.head)
