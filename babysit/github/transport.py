"""One HTTP exchange, bounded in time and size. It follows no redirect and never tries twice."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

import requests
import urllib3

from babysit.github.address import Server
from babysit.github.errors import Unavailable

HEADERS = {
    "Accept": "application/vnd.github+json",
    "User-Agent": "babysit",
    "X-GitHub-Api-Version": "2022-11-28",
}
FORM_HEADERS = {"Accept": "application/json", "Content-Type": "application/x-www-form-urlencoded"}
CONNECT_SECONDS = 10
CHUNK_BYTES = 64 * 1024


@dataclass(frozen=True)
class Stream:
    """Takes the body of a successful answer piece by piece, so that it is never held whole."""

    receive: Callable[[bytes], None]
    max_bytes: int


@dataclass(frozen=True)
class Limits:
    seconds: float
    max_bytes: int
    stream: Stream | None = None


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes
    location: str = ""  # where a redirect leads
    next_page: str = ""

    def json(self) -> Any:
        try:
            return json.loads(self.body) if self.body else None
        except (ValueError, RecursionError):
            raise Unavailable(
                "GitHub's answer was not JSON. Try again; if it lasts, check GITHUB_SERVER_URL.", self.status
            ) from None


class Transport(requests.Session):
    def __init__(self, server: Server) -> None:
        super().__init__()
        self.trust_env = not server.is_loopback  # a proxy would see the token in the clear

    def get_redirect_target(self, resp: requests.Response) -> None:
        """Hide redirects from requests, which reads their bodies without limit even when not following."""

    def exchange(
        self, method: str, url: str, *, token: str, limits: Limits, body: Any = None, tag: str = ""
    ) -> Response:
        """With the `tag` of an earlier answer, the status is 304 if that still holds. A text is sent as a form."""
        # A socket's timeout starts again with every byte, so only a second thread can enforce a deadline.
        result: Future[Response] = Future()

        def work() -> None:
            try:
                result.set_result(self._exchange(method, url, token, limits, body, tag))
            except Exception as error:
                result.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        try:
            return result.result(limits.seconds)
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            # Not chained: the cause quotes the URL, which for a log is a credential.
            raise Unavailable(_explain(error)) from None

    def _exchange(self, method: str, url: str, token: str, limits: Limits, body: Any, tag: str) -> Response:
        def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if token:
                request.headers["Authorization"] = f"Bearer {token}"
            return request

        headers = HEADERS | ({"If-None-Match": tag} if tag else {})
        content: dict[str, Any] = {"json": body}
        if isinstance(body, str):
            headers |= FORM_HEADERS
            content = {"data": body}
        deadline = time.monotonic() + limits.seconds
        timeout = (min(CONNECT_SECONDS, limits.seconds), limits.seconds)
        # `auth` is given even with no token, or requests would take credentials from .netrc.
        with self.request(method, url, headers=headers, auth=sign, timeout=timeout, stream=True, **content) as response:
            next_page = response.links.get("next", {}).get("url")
            return Response(
                response.status_code,
                response.headers,
                _read(response, limits, deadline),
                location=urljoin(url, response.headers["Location"]) if response.is_redirect else "",
                next_page=urljoin(url, next_page) if next_page else "",
            )


def _read(response: requests.Response, limits: Limits, deadline: float) -> bytes:
    if limits.stream and response.status_code == 200:
        for chunk in _chunks(response, limits.stream.max_bytes, deadline):
            limits.stream.receive(chunk)
        return b""
    return b"".join(_chunks(response, limits.max_bytes, deadline))


def _chunks(response: requests.Response, max_bytes: int, deadline: float) -> Iterator[bytes]:
    total = 0
    for chunk in iter(lambda: response.raw.read1(CHUNK_BYTES, decode_content=True) or b"", b""):
        total += len(chunk)
        if total > max_bytes:
            raise Unavailable(f"GitHub's answer is over the limit of {max_bytes:,} bytes. Read it on GitHub instead.")
        if time.monotonic() > deadline:
            raise TimeoutError
        yield chunk


def _explain(error: Exception) -> str:
    if isinstance(error, TimeoutError | requests.Timeout | urllib3.exceptions.ReadTimeoutError):
        return "GitHub did not answer in time. Try again in a moment."
    if isinstance(error, requests.exceptions.SSLError):
        return "No secure connection to GitHub could be made. For a private CA, set REQUESTS_CA_BUNDLE."
    return "GitHub could not be reached, or the connection dropped. Check the network and try again."
