import shutil

import pytest
from django.db import connection
from playwright.sync_api import expect, sync_playwright

from tests.support import sandboxes
from tests.support.driver import PASSWORD, Person

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=90_000)


@pytest.fixture
def browser(monkeypatch):
    sandboxes.require("bubblewrap")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed; scripts/test says how to get it.")
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps an event loop on this thread
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)
        connection.close()  # Django keeps a separate one for that loop


@pytest.fixture
def page(browser):
    """A tab. Whatever it logs as an error fails the test."""
    page = browser.new_page()
    page.errors = errors = []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield page
    assert errors == []


@pytest.fixture
def colleague(babysit, live_server, browser):
    """A second approver's tab, in a browser of their own."""
    tab = browser.new_page()
    sign_in_at(tab, live_server.url, Person("approver", "sample-second").user)
    yield tab
    tab.goto("about:blank")


def sign_in_at(page, url, person):
    person.set_password(PASSWORD)
    person.save()
    page.goto(f"{url}/accounts/login/")
    page.get_by_label("Username").fill(person.username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("heading", name="Inbox").wait_for()


@pytest.fixture
def signed_in(babysit, live_server, page):
    """Returns a function that signs a person of some role in, through the form. It gives the console's address."""

    def sign_in(role):
        sign_in_at(page, live_server.url, Person(role).user)
        return live_server.url

    yield sign_in
    page.goto("about:blank")  # or its live updates would outlast the database
