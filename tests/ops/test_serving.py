"""Serving the console."""

import requests

from tests.support.installation import eventually


def test_a_console_behind_https_takes_its_own_host_and_origin(installation):
    installation.env["BABYSIT_URL"] = "https://babysit.example"
    served = installation.start("serve", "--port", 0, "--no-browser")
    eventually(lambda: "link: https://babysit.example/-/join/" in served.log.read_text())
    address = (installation.home / "served-at").read_text() + "/accounts/login/"
    page = requests.get(address, headers={"Host": "babysit.example"}, timeout=30)
    assert "Secure" in page.headers["Set-Cookie"]
    token = page.cookies["csrftoken"]
    headers = {"Host": "babysit.example", "Origin": "https://babysit.example", "Cookie": f"csrftoken={token}"}
    assert requests.post(address, {"csrfmiddlewaretoken": token}, headers=headers, timeout=30).status_code == 200
