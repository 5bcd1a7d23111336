"""The local GitHub itself: its one account, its record of what it was asked, and its switches."""

import base64
import itertools
import random
import secrets
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from babysit.demo.github import git_api, graphql_api, pages, rest_api
from babysit.demo.github.bare import Files
from babysit.demo.github.faults import Fault, How, by_chance
from babysit.demo.github.limits import Quota
from babysit.demo.github.pull import Pull
from babysit.demo.github.repository import Repository
from babysit.demo.github.server import Server
from babysit.demo.github.wire import GRAPHQL, REST, Refusal, Request, Response, Write, respond

FIRST_NUMBER = 2**33  # GitHub's ids have outgrown 32 bits


class LocalGitHub:
    def __init__(self, folder: Path | str, port: int = 0) -> None:
        self.folder = Path(folder).resolve()
        self.port = port
        self.token = f"sample-token-{secrets.token_hex(12)}"
        self.viewer = "sample-maintainer"
        self.now: Callable[[], datetime] = lambda: datetime.now(UTC)
        self.lock = threading.RLock()  # never held while a callback runs
        self.repositories: list[Repository] = []
        self.downloads: dict[str, bytes] = {}
        self.quotas = {name: Quota(name, lambda: self.now()) for name in ("core", "graphql")}

        self.fine_grained = False
        self.failure_rate = 0.0
        # Either may raise ConnectionError to drop the connection at that point.
        self.before_write: Callable[[Write], object] | None = None
        self.after_write: Callable[[Write], object] | None = None

        self.requests: list[str] = []
        self.points = 0
        self.writes: list[Write] = []  # those that took effect
        self.violations: list[str] = []  # forbidden attempts, all refused, and exceptions from callbacks

        self._numbers = itertools.count(FIRST_NUMBER)
        self._chance = random.Random(0)
        self._faults: list[Fault] = []
        self._revoked = False
        self._stopping = threading.Event()
        self._server: Server | None = None

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> Self:
        self._stopping = threading.Event()
        self._server = Server(self.port, self._answer, self._stopping)
        self.port = self._server.server_address[1]
        self._server.start()
        return self

    def stop(self) -> None:
        if self._server:
            self._server.stop()
            self._server = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    # State

    def repository(self, name: str, files: Files | None = None) -> Repository:
        repository = Repository(self, name)
        repository.commit(files or {}, "Start the project")
        self.repositories.append(repository)
        return repository

    def find(self, key: str) -> Repository | None:
        """By number, by name in any case, or by a former name."""
        current = {name.lower(): r for r in self.repositories for name in (r.name, str(r.number))}
        former = {name.lower(): r for r in self.repositories for name in r.former_names}
        return (former | current).get(key.lower())

    @property
    def pulls(self) -> list[Pull]:
        return [pull for repository in self.repositories for pull in repository.pulls]

    def next_number(self) -> int:
        return next(self._numbers)

    def publish(self, content: bytes) -> str:
        """An unguessable address that serves this content without the token."""
        path = f"/downloads/{secrets.token_hex(12)}"
        self.downloads[path] = content
        return self.url + path

    @contextmanager
    def writing(self, write: Write) -> Iterator[None]:
        if self.before_write:
            self.before_write(write)
        yield
        self.writes.append(write)
        if self.after_write:
            self.after_write(write)

    # Failures

    def fail(
        self,
        match: str,
        status: int = 502,
        times: int | None = 1,
        skip: int = 0,
        after: bool = False,
        how: How = "status",
        seconds: float = 60,
        message: str = "Sample failure",
    ) -> None:
        """Fail requests whose line in `requests` holds `match`. With `after`: only writes, once made."""
        self._faults.append(Fault(match, status, times, skip, after, how, seconds, message))

    def recover(self) -> None:
        self._faults.clear()
        self.failure_rate = 0.0

    def revoke_token(self) -> None:
        self._revoked = True

    def restore_token(self) -> None:
        self._revoked = False

    def set_remaining(self, resource: str, remaining: int) -> None:
        """Start a new hour for "core" or "graphql" with this much left."""
        self.quotas[resource].reset(remaining)

    # Requests

    def _answer(self, request: Request) -> Response:
        self.requests.append(str(request))
        if (request.is_git or request.path.startswith("/api/")) and not self._is_signed(request):
            return respond({"message": "Bad credentials"}, 401, {"WWW-Authenticate": 'Basic realm="GitHub"'})
        if not (fault := self._fault_for(request)):
            return self._route(request)
        if fault.after:
            self._route(request)
        return fault.response(self._stopping)

    def _is_signed(self, request: Request) -> bool:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if request.is_git:
            schemes, expected = ["basic"], base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        else:
            schemes, expected = ["bearer", "token"], self.token
        return not self._revoked and scheme.lower() in schemes and given == expected

    def _fault_for(self, request: Request) -> Fault | None:
        with self.lock:
            if fault := next((fault for fault in self._faults if fault.strikes(request)), None):
                return fault
            if self.failure_rate and self._chance.random() < self.failure_rate:
                return by_chance(self._chance, request)
        return None

    def _route(self, request: Request) -> Response:
        if request.path == GRAPHQL:
            return self._run(graphql_api.answer, request, self.quotas["graphql"])
        if request.path.startswith(f"{REST}/"):
            return self._run(rest_api.answer, request, self.quotas["core"])
        return self._run(git_api.answer if request.is_git else pages.answer, request)

    def _run(self, api: Callable[[Self, Request], Response], request: Request, quota: Quota | None = None) -> Response:
        try:
            response = api(self, request)
        except Refusal as refusal:
            response = refusal.response
        except ConnectionError:
            raise
        except Exception:
            # On this thread, a failed assertion in a callback would otherwise go unseen.
            self.violations.append(f"{request} raised: {traceback.format_exc()}")
            response = respond({"message": "Server Error"}, 500)
        response.headers |= quota.headers() if quota else {}
        return response
