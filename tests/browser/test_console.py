"""Each page's main action, in a real browser, for each role."""

import re

from playwright.sync_api import expect

from babysit.environments.models import Run
from babysit.pulls import watching
from tests.support import npm, routes
from tests.support.sample import ADD, DOUBLE, HALF, OTHER_BOT, PERSON

PULL = "/acme/widgets/pull/1/"


def test_axe_finds_nothing_serious_and_nothing_overflows(signed_in, page, babysit, pull):
    pull.react(OTHER_BOT, "EYES")
    pull.check("Cursor Bugbot", app=OTHER_BOT, workflow="")
    pull.check("lint", "failure", log="Error: sample\n")
    pull.comment("sample-stranger", "Hello", association="NONE")
    HALF.raise_on(pull, PERSON)
    babysit.settle(pull, ADD, DOUBLE)
    url, axe = signed_in("admin"), npm.file("axe-core", "4.11.0", "axe.min.js")
    whole_pages = [path for path in routes.paths() if not path.endswith("/row/")]
    paths = [*whole_pages, f"{PULL}?open=all", f"/-/findings/{babysit.finding(pull, 'subtracts')}/"]
    pages = [p for p in paths if (got := page.request.get(url + p)).ok and "html" in got.headers["content-type"]]
    assert len(pages) >= 14
    faults = []
    for path in pages:
        page.goto(url + path)
        page.evaluate(axe)
        page.evaluate("document.querySelectorAll('details:not(.menu)').forEach((fold) => (fold.open = true))")
        for scheme, width in (("light", 1440), ("dark", 390)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 900})
            found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")["violations"]
            serious = (each for each in found if each["impact"] in ("serious", "critical"))
            faults += [(path, scheme, each["id"], each["nodes"][0]["html"][:100]) for each in serious]
            faults += [(path, "overflows")] if page.evaluate("document.documentElement.scrollWidth") > width else []
    assert faults == []


def test_an_approver_goes_from_the_inbox_to_an_approval_by_keyboard(signed_in, page, babysit, pull):
    babysit.settle(pull, ADD)
    signed_in("approver")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()
    for key in ("Escape", "j", "a"):
        page.keyboard.press(key)
    page.get_by_label("Reply to").first.uncheck()
    page.get_by_role("button", name="Approve: Push 1 commit", exact=True).click()
    expect(page.get_by_text("Approved, and on its way")).to_be_visible()
    babysit.sync()
    expect(page.get_by_text("Delivered")).to_be_visible()

    page.goto(page.url.replace(f"{PULL}authorize/", "/"))
    page.get_by_role("link", name="Approve routine items").click()
    expect(page.get_by_label("Reply to")).not_to_be_checked()
    page.get_by_label("Reply to").check()
    page.get_by_role("button", name="Approve: Post 1 reply").click()
    page.get_by_text("Approved.").wait_for()
    babysit.sync()
    expect(page.get_by_text("Your call to merge")).to_be_visible()
    page.keyboard.type("gh")
    page.get_by_label("Text or person").fill("Pushed")
    page.keyboard.press("Enter")
    expect(page.locator("[data-row]")).to_have_count(1)


def test_a_viewer_follows_the_evidence_and_has_nothing_to_press(signed_in, page, babysit, pull):
    babysit.settle(pull, ADD)
    url = signed_in("viewer")
    for path in (f"{PULL}authorize/", PULL):
        page.goto(url + path)
        expect(page.locator("main button")).to_have_count(0)
    page.get_by_role("link", name=re.compile(r"^\[calc.py:2\]")).click()
    expect(page.locator("main button")).to_have_count(0)
    page.get_by_role("link", name="Log").first.click()
    expect(page.locator(".line:target")).to_contain_text("IS_WRONG")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the raw log").click()
    assert "IS_WRONG" in download.value.path().read_text()


def test_an_admin_invites_sets_up_and_decides(signed_in, page, babysit, pull):
    ADD.raise_on(pull)
    babysit.watch(pull)
    url = signed_in("admin")
    page.get_by_role("link", name="Team").click()
    page.get_by_role("button", name="Invite").click()
    expect(page.locator("#link")).to_have_value(re.compile("/-/join/"))
    page.goto(f"{url}/-/setup/")
    page.get_by_role("button", name="Test Sandbox").click()
    expect(page.get_by_text("A test command ran.")).to_be_visible()
    page.goto(f"{url}/acme/widgets/")
    page.get_by_role("button", name="Test this environment").click()
    page.locator("#tryout").wait_for()
    babysit.sync()
    expect(page.locator("#tryout")).to_contain_text("The last test")
    page.goto(url + PULL)
    page.get_by_role("link", name="Work the job").click()
    page.get_by_role("button", name="Take this job").click()
    page.locator("[name=read_file-path]").fill("calc.py")
    page.get_by_role("button", name="Call read_file").click()
    expect(page.locator("#latest + pre")).to_contain_text("2|     total = a - b")
    page.get_by_role("link", name=re.compile("^Finding")).click()
    page.get_by_role("button", name="Defer").click()
    expect(page.locator(".verdict")).to_contain_text("Deferred by sample-admin")


def test_an_approver_watches_constrains_proves_and_exports(signed_in, page, babysit, pull):
    ADD.raise_on(pull)
    signed_in("approver")
    page.get_by_label("A pull request's URL").fill(pull.url)
    page.get_by_role("button", name="Watch").click()
    page.get_by_text("It has not been read yet.").wait_for()
    babysit.sync()
    page.get_by_role("link", name=re.compile(r"^\[calc.py:2\]")).wait_for()
    page.get_by_label("What every agent is told").fill("Leave the retries.")
    page.get_by_role("button", name="Save constraints").click()
    page.get_by_text("Saved the constraints.").wait_for()
    with page.expect_download() as download:
        page.get_by_role("link", name="Markdown").click()
    assert ADD.comment in download.value.path().read_text()

    page.get_by_role("link", name=re.compile(r"^\[calc.py:2\]")).click()
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator("[name=reason]:invalid")).to_be_focused()
    page.get_by_role("link", name="Write a proof").click()
    typed = {"New file": "proof.py", "Text": ADD.proof["files"]["proof.py"], "Command": ADD.proof["command"]}
    for label, text in (typed | {"Fails with": "IS_RIGHT", "Passes with": "IS_RIGHT"}).items():
        page.get_by_label(label, exact=True).fill(text)
    with page.expect_console_message() as refusal:  # the browser logs the status of a refused form
        page.get_by_role("button", name="Save and run").click()
    page.errors.remove(refusal.value.text)
    expect(page.get_by_role("alert")).to_have_text("fails_with and passes_with must differ. Change one of them.")
    page.get_by_label("Fails with").fill("IS_WRONG")
    page.get_by_role("button", name="Save and run").click()
    page.locator(".verdict").wait_for()
    babysit.sync()
    expect(page.locator(".verdict")).to_contain_text("Reproduced")

    page.get_by_role("link", name="Reviewers").click()
    page.get_by_label("Period").select_option("All time")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_role("row", name="Codex").first).to_contain_text("1 of 1")


def test_an_approver_imports_a_log_and_accepts_its_recommendation(signed_in, page, babysit, pull):
    babysit.watch(pull)
    watching.repository_named("acme/another")
    page.goto(f"{signed_in('approver')}/-/feedback/")
    log = b"date,file,line,rule_source,severity,issue,verdict,rationale\n2026-01-05,a,1,sample/a:b,,x,REJECT,Linted\n"
    page.get_by_text("Import a log").click()
    page.get_by_label("A feedback log").set_input_files({"name": "log.csv", "mimeType": "text/csv", "buffer": log})
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_label("Whose briefs")).to_have_value("")  # the first by name is no likelier than another
    page.get_by_label("Whose briefs").select_option("acme/widgets")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_text("Added a note on sample/a:b to the later briefs of acme/widgets")).to_be_visible()


def test_a_live_update_disturbs_no_typing_scrolling_or_fold(signed_in, page, babysit, pull):
    pull.comment(PERSON, "@coderabbitai pause")
    babysit.settle(pull, ADD)
    url = signed_in("approver")
    page.set_viewport_size({"width": 1000, "height": 300})
    page.goto(url + PULL)
    page.get_by_text("Ignored comments").click()
    scrolled = page.evaluate("scrollY")
    pull.title = "Renamed"
    babysit.sync()
    expect(page.locator("h1")).to_contain_text("Renamed")
    assert (page.evaluate("scrollY"), page.locator("#ignored").evaluate("fold => fold.open")) == (scrolled, True)
    assert scrolled > 0

    field = page.get_by_label("What every agent is told")
    field.press_sequentially("Leave the")
    pull.title = "Renamed again"
    babysit.sync()
    page.wait_for_timeout(3_500)  # one turn of the live update
    page.keyboard.type(" retries.")
    expect(field).to_have_value("Leave the retries.")


def test_a_page_says_when_it_can_no_longer_update(signed_in, page, browser, babysit):
    url = signed_in("viewer")
    tab = browser.new_context(storage_state=page.context.storage_state()).new_page()  # it will log the failures
    tab.goto(url)
    expect(tab.get_by_text("Babysit is not answering")).to_be_hidden()
    tab.context.set_offline(True)
    expect(tab.get_by_text("Babysit is not answering")).to_be_visible()
    tab.context.set_offline(False)
    expect(tab.get_by_text("Babysit is not answering")).to_be_hidden()
    tab.close()


def test_a_log_is_live_while_it_runs(signed_in, page, babysit, pull):
    babysit.settle(pull, ADD)
    running = Run.objects.filter(pk=Run.objects.earliest("pk").pk)
    running.update(seconds=None, output="first\n")
    page.goto(signed_in("viewer") + running.get().get_absolute_url())
    running.update(output="first\n\x1b[31msecond\x1b[0m\n")
    expect(page.locator("#L2 .ansi-red")).to_have_text("second")
    running.update(seconds=1, truncated=True)
    expect(page.get_by_text("The output was truncated.")).to_be_visible()


def test_a_notice_reaches_the_title_and_the_browser_once(signed_in, page, babysit, pull):
    page.add_init_script(
        "window.shown = []; window.Notification = class { static permission = 'granted';"
        " constructor(title, { body }) { shown.push(body); } }"
    )
    signed_in("viewer")
    page.evaluate("readNews()")
    babysit.watch(pull)
    for _ in range(2):
        page.evaluate("readNews()")
    assert (page.title(), page.evaluate("shown")) == ("(1) Inbox · Babysit", ["Looks ready. Your call to merge."])
