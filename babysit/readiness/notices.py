"""Telling the team that a pull request needs a decision or looks ready, once for each change."""

import html
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from babysit import logs
from babysit.errors import Later, Problem
from babysit.pulls import vault
from babysit.pulls.models import Pull, Secret, Site
from babysit.readiness.models import Notice
from babysit.text import one_line

MOST_ATTEMPTS = 3
LOOPBACK = {("http", host) for host in ("127.0.0.1", "localhost", "::1")}


@dataclass(frozen=True)
class _Failure:
    text: str
    may_retry: bool


def webhook(site: Site) -> str:
    return logs.conceal(settings.WEBHOOK_URL or site.secret(Secret.WEBHOOK_URL))


def check_webhook(url: str) -> None:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    is_https = parts.scheme == "https" and bool(parts.hostname)
    is_loopback = (parts.scheme, parts.hostname) in LOOPBACK
    if not (is_https or is_loopback):
        raise Problem("A webhook's address starts with https://, or with http:// on this machine.")


def announce(pull: Pull, key: str, text: str, site: Site) -> None:
    """Not the same news twice running, as when GitHub was unreadable in between."""
    last_key = pull.notices.order_by("pk").values_list("key", flat=True).last()
    if last_key != key:
        pull.notices.create(key=key, text=one_line(text, 300), unsent=bool(settings.WEBHOOK_URL or site.webhook_url))


def was_announced(text: str) -> bool:
    """Lately, for any pull request."""
    return Notice.objects.filter(text=one_line(text, 300), at__gt=timezone.now() - timedelta(days=1)).exists()


def send(pull: Pull, pk: int) -> None:
    notices = pull.notices.filter(pk=pk)
    # Marked first: after a crash, a lost notice is better than a repeated one.
    claimed = notices.filter(unsent=True).update(unsent=False, attempts=F("attempts") + 1)
    if not claimed:
        return
    try:
        url = webhook(Site.load())
    except vault.OtherKey as other_key:
        pull.record(f"A notice was not sent. {other_key}")
        return
    if not url:
        return
    notice = notices.get()
    text = html.escape(f"{pull} {one_line(pull.title)}: {notice.text}", quote=False)  # <!channel> would ping
    failure = _post(url, f"{text}\n{settings.CONSOLE_URL}{pull.get_absolute_url()}")
    if failure is None:
        return
    if failure.may_retry and notice.attempts < MOST_ATTEMPTS:
        notices.update(unsent=True)
        raise Later("", timezone.now() + timedelta(seconds=30))
    pull.record(f"The webhook did not take a notice. {failure.text} Check its address on the Set-up page.")


def _post(url: str, text: str) -> _Failure | None:
    import requests  # late, for start-up time

    body = {"text": text, "parse": "none"}
    try:
        with requests.post(url, json=body, timeout=10, allow_redirects=False, stream=True) as answer:
            status = answer.status_code
    except requests.RequestException as error:
        may_have_arrived = isinstance(error, requests.ReadTimeout)
        return _Failure("It did not answer.", may_retry=not may_have_arrived)
    if status >= 300:
        return _Failure(f"It answered {status}.", may_retry=status >= 429)
    return None
