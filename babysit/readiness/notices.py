"""Telling the team that a pull request needs a decision or looks ready, once for each change."""

import html
from datetime import timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from babysit import logs
from babysit.errors import Later, Problem
from babysit.pulls.models import Pull, Site
from babysit.text import one_line

MOST_ATTEMPTS = 3
LOOPBACK = {("http", host) for host in ("127.0.0.1", "localhost", "::1")}


def webhook(site: Site) -> str:
    return logs.conceal(settings.WEBHOOK_URL or site.webhook_url)


def check_webhook(url: str) -> None:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if not (parts.hostname and (parts.scheme == "https" or (parts.scheme, parts.hostname) in LOOPBACK)):
        raise Problem("A webhook's address starts with https://, or with http:// on this machine.")


def announce(pull: Pull, key: str, text: str, site: Site) -> None:
    """Not the same news twice running, as when GitHub was unreadable in between."""
    if pull.notices.order_by("pk").values_list("key", flat=True).last() != key:
        pull.notices.create(key=key, text=one_line(text, 300), unsent=bool(webhook(site)))


def send(pull: Pull, pk: int) -> None:
    import requests  # late, for start-up time

    notices, url = pull.notices.filter(pk=pk), webhook(Site.load())
    # Marked first: after a crash, a lost notice is better than a repeated one.
    if not notices.filter(unsent=True).update(unsent=False, attempts=F("attempts") + 1) or not url:
        return
    notice = notices.get()
    text = html.escape(f"{pull} {one_line(pull.title)}: {notice.text}", quote=False)  # <!channel> would ping
    body = {"text": f"{text}\n{settings.CONSOLE_URL}{pull.get_absolute_url()}", "parse": "none"}
    try:
        with requests.post(url, json=body, timeout=10, allow_redirects=False, stream=True) as answer:
            failure, again = (
                f"It answered {answer.status_code}." * (answer.status_code >= 300),
                answer.status_code >= 429,
            )
    except requests.RequestException as error:
        failure, again = "It did not answer.", not isinstance(error, requests.ReadTimeout)
    if failure and again and notice.attempts < MOST_ATTEMPTS:
        notices.update(unsent=True)
        raise Later("", timezone.now() + timedelta(seconds=30))
    if failure:
        pull.record(f"The webhook did not take a notice. {failure} Check its address on the Set-up page.")
