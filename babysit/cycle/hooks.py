"""Webhook deliveries. One only makes a read due: what it says is never taken for a fact."""

import hashlib
import hmac
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.db.models import Q
from django.utils import timezone

from babysit.cycle import polling
from babysit.github import parts
from babysit.github.parse import dig
from babysit.github.parts import Fingerprint
from babysit.pulls import vault
from babysit.pulls.models import App, AppSecret, HookDelivery, Pull, Repository, Secret, Site
from babysit.text import storable

ABOUT_FEEDBACK = (
    "issue_comment",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "pull_request_review_thread",
)
ABOUT_CHECKS = ("check_run", "status", "workflow_run")
EVENTS = ABOUT_FEEDBACK + ABOUT_CHECKS
LARGEST_NUMBER = 2**31 - 1


def is_signed(body: bytes, signature: str) -> bool:
    expected = (f"sha256={hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}" for secret in _secrets())
    return any(hmac.compare_digest(each.encode(), signature.encode(errors="replace")) for each in expected)


def is_first(body: bytes) -> bool:
    """By its content, since the signature does not cover a delivery's id."""
    _, is_new = HookDelivery.objects.get_or_create(digest=hashlib.sha256(body).hexdigest())
    return is_new


def heed(event: str, payload: dict[str, Any]) -> None:
    if event not in EVENTS:
        return
    node_id = storable(str(dig(payload, "repository", "node_id")))
    repositories = Repository.objects.filter(node_id=node_id)
    repositories.update(hooked_at=timezone.now())
    for pull in Pull.watched().filter(_subject(event, payload), repository__in=repositories):
        known = Fingerprint.load(pull.noticed or pull.fingerprint)
        if not known:
            polling.want_read(pull)
        elif event in ABOUT_CHECKS:
            polling.notice(pull, str(replace(known, checks=parts.CHANGED)), timezone.now())
        else:
            polling.notice(pull, str(replace(known, feedback=parts.CHANGED)), timezone.now())


def _subject(event: str, payload: dict[str, Any]) -> Q:
    if event in ABOUT_CHECKS:  # by commit, since a fork's check lists no pull request
        return Q(head=storable(str(dig(payload, event, "head_sha") or payload.get("sha"))))
    number = dig(payload, "pull_request", "number") or dig(payload, "issue", "number")
    return Q(number=number) if isinstance(number, int) and 0 < number <= LARGEST_NUMBER else Q(pk__in=())


def _secrets() -> list[str]:
    found = []
    with suppress(vault.OtherKey):  # which the Set-up page tells of
        found.append(Site.load().secret(Secret.HOOK_SECRET))
    with suppress(vault.OtherKey):
        app = App.current()
        found.append(app.secret(AppSecret.WEBHOOK_SECRET) if app else "")
    return [secret for secret in found if secret]
