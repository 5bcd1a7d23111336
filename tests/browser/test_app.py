from playwright.sync_api import expect

from tests.support.browsing import join
from tests.support.sample import ADD


def test_from_an_empty_start_through_the_app_to_a_delivered_fix(page, browser, installation, hub, pull):
    del installation.env["GITHUB_TOKEN"]
    server = installation.serve()
    join(page, server.link)
    page.get_by_role("link", name="Set-up").first.click()
    page.get_by_label("Owner").fill("acme")
    for button in ("Set up an App", "Create the App for acme", "Create GitHub App", "Install", "Authorize"):
        page.get_by_role("button", name=button).click()
    expect(page.get_by_text("The App babysit-for-acme is installed on acme.")).to_be_visible()

    page.get_by_label("A pull request's URL").fill(pull.url)
    page.get_by_role("button", name="Watch").click()
    expect(page.get_by_text("Looks ready. Your call to merge.")).to_be_visible()
    installation.settle(pull, ADD)

    again = browser.new_page()
    again.goto(f"{page.url}authorize/")
    again.get_by_role("link", name="Sign in with GitHub").click()
    again.get_by_role("button", name="Authorize").click()
    expect(again.get_by_text("each write goes out as babysit-for-acme[bot]")).to_be_visible()
    again.locator("#approve").click()
    expect(again.get_by_text("Looks ready. Your call to merge.")).to_be_visible()

    assert "a + b" in pull.file("calc.py")
    assert {write.by for write in hub.writes} == {"babysit-for-acme[bot]"}
    for tab in (page, again):
        tab.goto("about:blank")
    assert len(server.log.read_text().splitlines()) == 2, "nothing but the address and the link"
