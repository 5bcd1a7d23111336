"""The local GitHub itself: it serves the state, checks each token, and fails on demand."""

import base64
import random
import secrets
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Self

from babysit.demo.github import app_api, consent, git_api, graphql_api, pages, rest_api
from babysit.demo.github.callers import Caller, Kind
from babysit.demo.github.faults import Fault, How, by_chance
from babysit.demo.github.host import CALLER
from babysit.demo.github.limits import Quota
from babysit.demo.github.server import Server
from babysit.demo.github.state import State
from babysit.demo.github.wire import GRAPHQL, REST, Refusal, Request, Response, respond


class LocalGitHub(State):
    def __init__(self, folder: Path | str, port: int = 0) -> None:
        super().__init__(folder, port)
        self.token = f"sample-token-{secrets.token_hex(12)}"
        self.failure_rate = 0.0
        self.requests: list[str] = []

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
        caller = self._caller_of(request)
        CALLER.set(caller)
        needs_a_token = request.is_git or request.path.startswith("/api/")
        if needs_a_token and not caller and not app_api.CONVERSION.fullmatch(request.path):
            return respond({"message": "Bad credentials"}, 401, {"WWW-Authenticate": 'Basic realm="GitHub"'})
        if not (fault := self._fault_for(request)):
            return self._route(request)
        if fault.after:
            self._route(request)
        return fault.response(self._stopping)

    def _caller_of(self, request: Request) -> Caller | None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() not in (["basic"] if request.is_git else ["bearer", "token"]):
            return None
        if request.is_git:
            token = base64.b64decode(token).decode(errors="replace").partition("x-access-token:")[2]
        if token == self.token:
            return None if self._revoked else Caller(Kind.TOKEN, self.viewer, self.quotas)
        with self.lock:
            return next(filter(None, (app.caller(token, self.repositories) for app in self.apps)), None)

    def _fault_for(self, request: Request) -> Fault | None:
        with self.lock:
            if fault := next((fault for fault in self._faults if fault.strikes(request)), None):
                return fault
            if self.failure_rate and self._chance.random() < self.failure_rate:
                return by_chance(self._chance, request)
        return None

    def _route(self, request: Request) -> Response:
        caller = self.caller
        if app_api.CONVERSION.fullmatch(request.path):
            return self._run(app_api.convert, request)
        if consent.PATHS.fullmatch(request.path):
            return self._run(consent.answer, request)
        if caller.kind is Kind.APP:
            return self._run(app_api.answer, request)
        if request.path == f"{REST}/user":
            return self._run(app_api.person, request)
        if request.path == GRAPHQL:
            return self._run(graphql_api.answer, request, caller.quotas["graphql"])
        if request.path.startswith(f"{REST}/"):
            return self._run(rest_api.answer, request, caller.quotas["core"])
        return self._run(git_api.answer if request.is_git else pages.answer, request)

    def _run(self, api: Callable[[State, Request], Response], request: Request, quota: Quota | None = None) -> Response:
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
