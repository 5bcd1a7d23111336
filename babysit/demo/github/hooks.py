"""Webhook deliveries, to a console on this machine."""

import hashlib
import hmac
import json
import threading
import uuid
from contextlib import suppress
from urllib.parse import urlsplit

import requests

from babysit.demo.github.wire import Json

SECONDS = 10  # for which GitHub waits


class Hook:
    def __init__(self, url: str, secret: str) -> None:
        if urlsplit(url).hostname not in ("127.0.0.1", "localhost"):
            raise ValueError("The local GitHub delivers only on loopback.")
        self.url = url
        self.secret = secret
        self.is_dropping = False

    def deliver(self, event: str, payload: Json) -> None:
        """In the background, and once. GitHub repeats no delivery by itself."""
        if not self.is_dropping:
            threading.Thread(target=self._post, args=signed(event, payload, self.secret), daemon=True).start()

    def _post(self, body: bytes, headers: dict[str, str]) -> None:
        with suppress(requests.RequestException), requests.Session() as session:
            session.trust_env = False
            session.post(self.url, body, headers=headers, timeout=SECONDS)


def signed(event: str, payload: Json, secret: str) -> tuple[bytes, dict[str, str]]:
    body = json.dumps(payload).encode()
    return body, {
        "Content-Type": "application/json",
        "X-GitHub-Event": event,
        "X-GitHub-Delivery": str(uuid.uuid4()),
        "X-Hub-Signature-256": f"sha256={hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}",
    }
