import re

from playwright.sync_api import expect

from babysit.demo import scenario
from babysit.demo.script import script
from tests.support.browsing import join
from tests.support.installation import alive, family
from tests.support.model import Model


def approve_the_sample(page):
    """From the sample pull request's page to "Looks ready"."""
    counts = page.locator(".findings-head .tags")
    expect(counts).to_have_text(
        re.compile("^3 reproduced2 confirmed1 requested1 unable to check1 unsure1 already fixed")
    )
    expect(page.locator("[data-row]", has_text="waiting for approval")).to_have_count(10)
    page.get_by_role("link", name="Review and approve").click()
    for decision, reason in (("Defer", "We have no NFS yet."), ("Dismiss", "Zero counts, on purpose.")):
        row = page.locator("[data-row]", has_text="waiting for a decision").first
        row.get_by_label("Note on").fill(reason)
        row.get_by_role("button", name=decision).click()
        page.locator(".messages").get_by_text(decision).wait_for()
    approve = page.locator("#approve")
    expect(approve).to_have_text("Approve: Push 3 commits, post 10 replies")
    page.get_by_role("button", name="Tick all 2 confirmed changes").click()
    expect(approve).to_have_text("Approve: Push 5 commits, post 12 replies")
    page.get_by_label("How the confirmed changes are committed").select_option("one")
    for box in page.locator("#scope input[type=checkbox]").all():
        box.check()
    expect(approve).to_have_text("Approve: Push 5 commits, post 13 replies, open 2 issues")
    approve.click()
    expect(page.get_by_text("Looks ready. Your call to merge.")).to_be_visible()


def test_from_first_sign_in_through_approval_to_looks_ready(page, installation, hub):
    pull = scenario.open_pull(hub)
    with Model(script) as model:
        installation.env |= {"BABYSIT_AGENT": "openai-chat:scripted", "OPENAI_BASE_URL": model.url}
        server = installation.serve()
        join(page, server.link)
        page.get_by_label("A pull request's URL").fill(f"{pull.url}/files")
        page.get_by_role("button", name="Watch").click()
        approve_the_sample(page)

    (lock_fix, lock_message), (rename, rename_message), *_ = pull.commits()[-5:]
    assert (lock_message, rename_message) == ("Stop the export on TERM", "Rename fmt to format_amount")
    assert "trap 'exit 143' TERM" in pull.file("export.sh")
    assert "def test_is_capped" in pull.file("tests/test_fees.py")
    assert pull.file("EXPORT.md") == "# The nightly export\n\nRun `sh export.sh out.txt cash rent`.\n"
    assert "overflow" not in pull.file("statement.html")
    assert [write.kind for write in hub.writes if write.kind != "resolve"].count("push") == 1
    assert hub.writes[0].kind == "push"
    assert all(len(thread.comments) == 2 and thread.resolved for thread in pull.threads)
    replies = [thread.comments[1].body for thread in pull.threads]
    assert [reply[:49] for reply in (*replies[:2], replies[7])] == [
        f"Fixed in {c}" for c in (lock_fix, lock_fix, rename)
    ]
    assert replies[2].startswith("Not reproduced under these conditions")
    assert replies[3].startswith(f"Already fixed in {pull.commits()[1][0]}")
    assert all("approved by sample-lead" in reply for reply in replies)
    assert "currencies would change every caller" in pull.conversation[-1].body
    said = "".join([*replies, *(comment.body for comment in pull.conversation)])
    assert [issue.url in said for issue in pull.repository.issues] == [True, True]

    assert page.request.get(server.link).status == 410
    page.goto("about:blank")
    started = family(server)
    assert installation.stop(server) == 0
    assert started and alive(started) == []
    assert hub.token not in server.log.read_text()
    assert len(server.log.read_text().splitlines()) == 2, "nothing but the address and the link"
