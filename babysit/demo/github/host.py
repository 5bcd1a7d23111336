"""What everything on the local GitHub shares: its address, its accounts, its clock and its numbers."""

import itertools
import threading
from collections.abc import Callable
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path

from babysit.demo.github.callers import Caller, Kind
from babysit.demo.github.hooks import Hook
from babysit.demo.github.limits import Quota

FIRST_NUMBER = 2**33  # GitHub's ids have outgrown 32 bits
CALLER: ContextVar[Caller | None] = ContextVar("caller", default=None)  # of the request on this thread


class Host:
    def __init__(self, folder: Path | str, port: int) -> None:
        self.folder = Path(folder).resolve()
        self.port = port
        self.viewer = "sample-maintainer"  # whose the personal token is
        self.fine_grained = False  # the kind of the viewer's token
        self.now: Callable[[], datetime] = lambda: datetime.now(UTC)
        self.lock = threading.RLock()  # never held while a callback runs
        self._numbers = itertools.count(FIRST_NUMBER)
        self.quotas = self.new_quotas()  # the personal token's
        self.organizations: set[str] = set()
        self.account_numbers: dict[str, int] = {}
        self.signing_keys: dict[str, str] = {}  # by the address of their account
        self.signs_commits = True  # an Enterprise Server may not
        self.hook: Hook | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def caller(self) -> Caller:
        return CALLER.get() or Caller(Kind.TOKEN, self.viewer, self.quotas)

    def next_number(self) -> int:
        return next(self._numbers)

    def account_number(self, login: str) -> int:
        return self.account_numbers.setdefault(login, self.next_number())

    def new_quotas(self) -> dict[str, Quota]:
        return {name: Quota(name, lambda: self.now()) for name in ("core", "graphql")}
