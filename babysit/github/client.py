"""Authenticated calls to GitHub's two APIs. The token goes to them and nowhere else."""

import contextlib
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Self

from babysit.github import refusals
from babysit.github.address import Server
from babysit.github.errors import NotFound, Refused, Unauthorized, Unavailable, expecting_shape
from babysit.github.memory import Memory, Store
from babysit.github.transport import Limits, Response, Stream, Transport

Json = dict[str, Any]

SECONDS = 20  # GitHub gives up on a request after 10
MAX_BYTES = 32 * 2**20
MAX_DOWNLOAD_BYTES = 2**30
MAX_PAGES = 200
PAGE = 100
MAX_REDIRECTS = 3
WRITE_GAP_SECONDS = 1  # what GitHub asks for, to stay clear of its secondary limit
_MOVED = (301, 307, 308)


@dataclass(frozen=True)
class Quota:
    limit: int
    remaining: int
    resets_at: datetime


@dataclass(frozen=True)
class Result:
    """A GraphQL answer, with the errors that the caller chose to tolerate."""

    data: Json
    errors: list[Json]


class Client:
    _next_write = 0.0  # shared, since each write may have a client of its own

    def __init__(
        self,
        server: Server,
        token: str,
        *,
        seconds: float = SECONDS,
        store: Store | None = None,
        remedies: refusals.Remedies = refusals.FOR_A_TOKEN,
    ) -> None:
        self.server = server
        self.quotas: dict[str, Quota] = {}  # by resource: "core" is REST, and "graphql"
        self._token = token.strip()
        self.memory = Memory(store, self._token)
        self._limits = Limits(seconds, MAX_BYTES)
        self._transport = Transport(server)
        self._remedies = remedies

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def rest(self, method: str, path: str, body: Json | None = None) -> Any:
        url = self.server.rest + path
        answer = self._get(url) if method == "GET" else self._call(method, url, body, writes=True)
        return answer.json()

    def rest_if_allowed(self, path: str) -> Any:
        """None if it is refused. A refusal is charged every time, so the question then rests for a while."""
        url = self.server.rest + path
        if self.memory.was_refused(url):
            return None
        try:
            return self._get(url).json()
        except (NotFound, Refused):
            self.memory.note_refusal(url)
            return None

    def rest_list(self, path: str, key: str | None = None, *, keep: bool = True) -> list[Json]:
        """Every item of a paged list. `key` names the list where it comes wrapped in an object."""

        def listed(answer: Response) -> list[Json]:
            with expecting_shape():
                return list((answer.json()[key] if key else answer.json()) or [])

        def may_keep(answer: Response) -> bool:
            # A full page stays the same when the list grows past it.
            return keep and not answer.next_page and len(listed(answer)) < PAGE

        answer = self._get(f"{self.server.rest}{path}{'&' if '?' in path else '?'}per_page={PAGE}", may_keep)
        items: list[Json] = []
        for _ in range(MAX_PAGES):
            items += listed(answer)
            if not answer.next_page:
                return items
            try:
                answer = self._get(answer.next_page, may_keep)
            except (NotFound, Refused) as error:
                # Callers may take these two for "there is no such list", and by now we know there is.
                raise Unavailable("GitHub gave only part of a list. Try again.", error.status) from error
        raise endless_list()

    def graphql(self, query: str, **variables: Any) -> Json:
        return self.partial_graphql(query, variables, tolerate=lambda error: False).data

    def partial_graphql(self, query: str, variables: Json, *, tolerate: Callable[[Json], bool]) -> Result:
        request: Json = {"query": query, "variables": variables}
        if named := re.match(r"\s*(?:query|mutation) (\w+)", query):
            request["operationName"] = named[1]
        answer = self._call("POST", self.server.graphql, request, writes=query.lstrip().startswith("mutation"))
        with expecting_shape():
            document = answer.json()
            data, errors = document.get("data"), document.get("errors") or []
            errors = [error | {"message": self._redact(str(error.get("message")))} for error in errors]
            fatal = [e for e in errors if not data or refusals.is_graphql_rate_limit(e) or not tolerate(e)]
            if fatal:
                raise refusals.from_graphql(fatal, answer.headers, self._remedies)
            return Result(dict(data), errors)

    def download(self, path: str, receive: Callable[[bytes], None]) -> None:
        """Pass on a file that the API redirects to. Its host is not given the token."""
        limits = Limits(self._limits.seconds * 6, MAX_BYTES, Stream(receive, MAX_DOWNLOAD_BYTES))
        answer = self._follow("GET", self.server.rest + path, None, limits)
        if not answer.location:
            self._checked(answer)
            return
        schemes = ("https://", "http://") if self.server.is_loopback else ("https://",)
        for _ in range(MAX_REDIRECTS):
            if not answer.location.startswith(schemes):
                break
            answer = self._transport.exchange("GET", answer.location, token="", limits=limits)
        if answer.status == 200:
            return
        kind = NotFound if answer.status in (404, 410) else Unavailable
        raise kind(f"GitHub's download failed (HTTP {answer.status}). Try again in a moment.", answer.status)

    def _get(self, url: str, may_keep: Callable[[Response], bool] = lambda answer: True) -> Response:
        earlier = self.memory.answer(url)
        answer = self._follow("GET", url, None, self._limits, earlier.headers["ETag"] if earlier else "")
        if earlier and answer.status == 304:
            return earlier
        self._checked(answer).json()  # what is not JSON is not kept
        if may_keep(answer):
            self.memory.keep_answer(url, answer)
        return answer

    def _call(self, method: str, url: str, body: Json | None, *, writes: bool) -> Response:
        if not writes or self.server.is_loopback:
            return self._checked(self._follow(method, url, body, self._limits))
        time.sleep(max(0, Client._next_write - time.monotonic()))
        try:
            return self._checked(self._follow(method, url, body, self._limits))
        finally:
            Client._next_write = time.monotonic() + WRITE_GAP_SECONDS

    def _follow(self, method: str, url: str, body: Json | None, limits: Limits, tag: str = "") -> Response:
        """Send a request, and again wherever a renamed repository has moved to within the API."""
        if not self._is_api(url):
            raise Unavailable(f"GitHub pointed away from {self.server.rest}. Check GITHUB_SERVER_URL.")
        for _ in range(MAX_REDIRECTS):
            answer = self._transport.exchange(
                method, url, token=self._usable_token(), limits=limits, body=body, tag=tag
            )
            self._note_quota(answer.headers, "graphql" if url == self.server.graphql else "core")
            if answer.status not in _MOVED or not self._is_api(answer.location):
                break
            url = answer.location
        return answer

    def _checked(self, answer: Response) -> Response:
        if not 200 <= answer.status < 300:
            said = self._redact(answer.body.decode(errors="replace"))
            raise refusals.from_status(replace(answer, body=said.encode()), self._remedies)
        return answer

    def _is_api(self, url: str) -> bool:
        return url == self.server.graphql or url.startswith(f"{self.server.rest}/")

    def _usable_token(self) -> str:
        if not self._token:
            raise Unauthorized(f"No GitHub token is set. {refusals.TOKEN_REMEDY}")
        if not re.fullmatch(r"[!-~]+", self._token):
            raise Unauthorized(f"The GitHub token holds spaces or odd characters. {refusals.TOKEN_REMEDY}")
        return self._token

    def _redact(self, text: str) -> str:
        """Errors are quoted to people, and a proxy's may repeat the request."""
        return text.replace(self._token, "[token]")

    def _note_quota(self, headers: Mapping[str, str], resource: str) -> None:
        # Enterprise Server has no limits by default, and then sends none of these.
        with contextlib.suppress(KeyError, ValueError, OverflowError):
            self.quotas[headers.get("X-RateLimit-Resource", resource)] = Quota(
                int(headers["X-RateLimit-Limit"]),
                int(headers["X-RateLimit-Remaining"]),
                datetime.fromtimestamp(int(headers["X-RateLimit-Reset"]), UTC),
            )


def endless_list() -> Unavailable:
    return Unavailable(f"A list on GitHub did not end within {MAX_PAGES} pages. Read it on GitHub instead.")
