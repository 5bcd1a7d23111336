"""A resolution among moving branches, grants, rules and people."""

import subprocess

import pytest

from babysit.agents.models import Job
from babysit.merges.models import Merge
from tests.support import sample, shop
from tests.support.shop import PRICES, RESOLVED, diverge, parents, resolve


@pytest.fixture
def resolved(babysit, hub):
    pull = diverge(hub)
    babysit.watch(pull)
    resolve(babysit)
    return pull


def test_no_standing_grant_covers_it(babysit, hub, approver, resolved):
    approver.scope(resolved).press("Grant routine work")
    babysit.sync()
    assert hub.writes == []
    assert "waits for approval" in babysit.reasons(resolved)["check_action"]


@pytest.mark.both_databases
def test_it_is_checked_again_when_the_base_moves(babysit, approver, resolved):
    approver.approve(resolved, everything=True)
    head = resolved.head
    base = resolved.repository.commit({"prices.py": shop.FLOORING["prices.py"] + "a = 1\n"})
    babysit.sync()

    assert parents(resolved) == [head, base]
    assert resolved.file("prices.py") == RESOLVED + "a = 1\n"
    assert Merge.objects.get(base=base).result == "passed"


def test_its_approval_can_be_withdrawn_while_it_is_checked_again(babysit, hub, approver, resolved):
    approver.approve(resolved, everything=True)
    resolved.repository.commit({"README": "Shop.\n"})
    babysit.read(resolved)

    page = approver.scope(resolved)
    assert "waits for a new check" in page.text
    page.press("Withdraw")
    babysit.sync()
    assert hub.writes == []
    assert "waits for approval" in babysit.reasons(resolved)["check_action"]


def test_it_can_be_read_and_downloaded_while_it_is_checked_again(babysit, approver, resolved):
    old_base = resolved.repository.head
    resolved.repository.commit({"README": "Shop.\n"})
    babysit.read(resolved)

    page = approver.pull(resolved, "conflict/")
    assert f"as it was checked on {resolved.head[:7]} and {old_base[:7]}" in page.text
    link = page.soup.find("a", string="Download the resolution")
    assert shop.BOTH in approver.client.get(link["href"]).content.decode()

    resolved.push({"NOTES": "Later work.\n"})
    babysit.read(resolved)
    assert "Download the resolution" not in approver.pull(resolved, "conflict/").text


def test_it_is_checked_again_when_the_head_moves(babysit, hub, approver, resolved):
    approver.approve(resolved, everything=True)
    resolved.push({"test_refund.py": shop.checking("refund", [-2], -2)})
    babysit.sync()

    assert hub.writes == []
    assert approver.scope(resolved).ticks == []
    assert "test_refund" in babysit.next("resolve")["brief"].partition("It must be made again")[2]


def test_an_approval_does_not_pass_to_another_resolution(babysit, hub, approver, resolved):
    approver.approve(resolved, everything=True)
    resolved.repository.commit({"prices.py": PRICES.replace(shop.SUM, "max(sum(prices), 0)")})
    babysit.sync()
    resolve(babysit)
    babysit.sync()

    assert hub.writes == []
    assert [ticked for _, ticked in approver.scope(resolved).ticks] == [False]


def test_a_job_goes_on_while_the_base_moves(babysit, hub, approver):
    pull = diverge(hub)
    babysit.watch(pull)
    job = babysit.next("resolve")
    babysit.call(job, "write_file", path="prices.py", text=RESOLVED)
    base = pull.repository.commit({"README": "Shop.\n"})
    pull.mergeable = "UNKNOWN"
    babysit.sync()

    babysit.submit(job, {"message": "Merge main"})
    babysit.sync()
    pull.mergeable = None
    approver.approve(pull, everything=True)
    babysit.sync()
    assert parents(pull)[1] == base


def test_nothing_is_pushed_once_the_author_has_resolved_it(babysit, hub, approver, resolved):
    approver.approve(resolved, everything=True)
    resolved.push({"prices.py": RESOLVED}, onto=resolved.repository.head)
    babysit.sync()
    assert hub.writes == []
    assert babysit.state(resolved) == "ready"


def test_fixes_are_pushed_before_the_merge(babysit, hub, approver):
    pull = diverge(hub, shop.ROUNDING | sample.BRANCH)
    babysit.settle(pull, sample.ADD)
    resolve(babysit)
    approver.approve(pull, everything=True)
    babysit.sync()

    assert [message for _, message in pull.commits()] == ["Round totals", sample.ADD.message, "Merge main"]
    assert babysit.outcomes(pull) == ["fixed"]
    assert babysit.state(pull) == "ready"


def test_a_push_whose_answer_is_lost_is_made_once(babysit, hub, approver, resolved):
    approver.approve(resolved, everything=True)
    hub.fail("git-receive-pack", after=True)
    babysit.sync()
    babysit.sync()
    assert [write.kind for write in hub.writes] == ["push"]
    assert babysit.state(resolved) == "ready"


def test_a_resolve_job_that_gave_up_leads_to_the_conflicts(babysit, hub, approver):
    babysit.watch(diverge(hub))
    resolve(babysit, {}, message="", unable="One side rounds, and the other must not.")
    page = approver.open(Job.objects.get(role="resolve").get_absolute_url())
    assert "See the conflicts" in page.text
    assert "kept as one claim" not in page.text


def test_a_clash_goes_to_a_person_who_says_what_should_hold(babysit, hub, approver):
    pull = diverge(hub)
    babysit.watch(pull)
    resolve(babysit, {}, message="", unable="One side rounds, and the other must not.")

    pull.repository.commit({"README": "Shop.\n"})
    babysit.sync()
    assert babysit.next("resolve")["job"] is None
    page = approver.pull(pull, "conflict/")
    for quoted in (shop.ROUNDED, shop.FLOORED, "Round totals", "Never charge less than nothing"):
        assert quoted in babysit.reasons(pull)["resolve_by_hand"]
        assert quoted in page.text

    page.press("Resolve again", guidance="Do both.")
    late = page.press("Resolve again", guidance="Only round.")
    assert "since you opened the page" in late.text
    assert late.soup.select_one("#guidance").text == "Only round."
    assert "Do both." in babysit.next("resolve")["brief"]


def test_having_it_resolved_again_ends_its_approval(babysit, hub, approver, resolved):
    approver.approve(resolved, everything=True)
    approver.pull(resolved, "conflict/").press("Resolve again", guidance="Round last.")
    resolve(babysit)
    babysit.sync()
    assert hub.writes == []


def test_a_linear_history_gets_a_download(babysit, hub, approver, tmp_path):
    pull = diverge(hub)
    pull.repository.wants_linear_history = True
    babysit.watch(pull)
    resolve(babysit)
    assert "want a linear history" in babysit.reasons(pull)["resolve_by_hand"]
    approver.approve(pull, everything=True)
    babysit.sync()
    assert hub.writes == []

    link = approver.scope(pull).soup.find("a", string="Download the resolution")["href"]
    patch = approver.client.get(link).content
    clone = tmp_path / "clone"
    subprocess.run(["git", "clone", "-q", pull.repository.bare.path, clone], check=True)
    subprocess.run(["git", "apply", "--index"], input=patch, cwd=clone, check=True)
    assert (clone / "prices.py").read_text() == RESOLVED
    assert subprocess.check_output(["git", "write-tree"], cwd=clone).strip() in patch


def test_without_a_key_no_unsigned_merge_is_pushed(babysit, hub):
    pull = diverge(hub)
    pull.repository.signed_branches = {"main"}
    babysit.watch(pull)
    resolve(babysit)
    assert "GitHub signs no merge commit" in babysit.reasons(pull)["resolve_by_hand"]
