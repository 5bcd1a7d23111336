"""The built wheel, installed outside the checkout, runs the demo's whole cycle."""

import subprocess
import sys
import sysconfig

from playwright.sync_api import expect

from tests.browser.test_whole_cycle import approve_the_sample
from tests.support.browsing import join
from tests.support.installation import CHECKOUT, Installation


def install(folder):
    """Its dependencies are borrowed from the tests' environment, and `pip check` holds them to its ranges."""
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=CHECKOUT, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    (packages,) = (folder / "venv").glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip = [folder / "venv/bin/python", "-m", "pip"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", *folder.glob("*.whl")], cwd=folder, check=True)
    subprocess.run([*pip, "check"], cwd=folder, check=True)
    return folder / "venv/bin/babysit"


def approve_the_merge(page):
    page.get_by_role("link", name="Inbox").click()
    page.locator("li", has_text="Take vouchers off the total").get_by_role("link", name="Review and approve").click()
    expect(page.get_by_text("max(0, sum(prices) - voucher)")).to_be_visible()
    page.get_by_label("Merge main into the branch").check()
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("Looks ready. Your call to merge.")).to_be_visible(timeout=120_000)


def test_the_demo_from_the_wheel(page, hub, tmp_path):
    with Installation(tmp_path / "elsewhere", hub, [install(tmp_path)]) as installed:
        join(page, installed.serve("demo").link)
        expect(page.get_by_text("the agent's answers are scripted")).to_be_visible()
        page.get_by_role("link", name="Export balances every night").click()
        approve_the_sample(page)
        approve_the_merge(page)
        page.get_by_role("link", name="Reviewers").click()
        expect(page.get_by_text("invented sample history")).to_be_visible()
        expect(page.get_by_role("rowheader", name="sample-chatty").first).to_be_visible()
        page.get_by_role("link", name="Feedback").click()
        expect(page.get_by_text("Rejected 4 of 6 times")).to_be_visible()
        page.goto("about:blank")
    assert hub.requests == [], "the demo has a GitHub of its own"
