"""Going through the local GitHub's pages, as a browser does."""

from urllib.parse import urlsplit

import requests
from bs4 import BeautifulSoup
from django.test import Client

from tests.support.driver import Page, form_values


def agree(person, url, data=None, **typed):
    """Press the one button of GitHub's page. Gives the console's page that it leads to, or else the address."""
    with requests.Session() as browser:
        browser.trust_env = False
        asking = browser.request("POST" if data else "GET", url, data=data, timeout=10)
        assert asking.ok, asking.text
        filled = form_values(BeautifulSoup(asking.text, "html.parser").form) | {"agreed": "yes"} | typed
        back = urlsplit(browser.post(url, filled, allow_redirects=False, timeout=10).headers["Location"])
    return visit(person, f"{back.path}?{back.query}")


def visit(person, path):
    """Follows redirects until one leaves the console."""
    response = person.client.get(path)
    if response.status_code != 302:
        return Page(person, response)
    return response.url if response.url.startswith("http") else visit(person, response.url)


def create(admin, organization="acme"):
    """Gives the address at which the App is installed."""
    form = admin.open(f"/-/setup/?organization={organization}").soup.select_one("form:has([name=manifest])")
    return agree(admin, form["action"], form_values(form))


def sign_in(person, login, start="/accounts/login/github/"):
    """Also to link an account, or to join."""
    return agree(person, visit(person, start), login=login)


def set_up(admin, hub):
    """Create the App and install it on acme, as the admin, who is then linked."""
    authorizing = agree(admin, create(admin))
    agree(admin, authorizing, login=hub.viewer)
    return hub.apps[-1]


class Stranger:
    """A browser in which nobody is signed in."""

    def __init__(self):
        self.client = Client(enforce_csrf_checks=True)
