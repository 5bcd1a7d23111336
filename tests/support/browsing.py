"""Steps in a real browser."""

from tests.support.driver import PASSWORD


def join(page, link):
    page.goto(link)
    page.get_by_label("Username").fill("sample-lead")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
