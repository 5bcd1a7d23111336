"""One Babysit in its own process, with the local GitHub, the scripted model and the clock that they share."""

import contextlib
import heapq
import itertools
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import time_machine

from babysit.demo.github import LocalGitHub
from babysit.demo.model import Step, role_in
from scripts.benchmarks import busy_model, busy_project
from tests.support.model import Model

MORNING = datetime(2026, 3, 3, 9, tzinfo=UTC).timestamp()
POLL_SECONDS = 30
TURN_SECONDS = 10  # that the model takes for each step
ANSWER_SECONDS = 900  # real ones, for one order


class Stage:
    """Times are seconds since the morning."""

    def __init__(self, hub: LocalGitHub, clock: time_machine.Traveller, quick: Connection, long: Connection) -> None:
        self.hub = hub
        self.repository = hub.repository("sample/shop", busy_project.MAIN)
        self.model = Model(self._take_a_turn, lambda: MORNING + self.now)
        self.now = 0
        self.uncached: Counter[str] = Counter()  # tokens of input, by role
        self.in_a_job = ""  # the brief
        self.before_step: Callable[[Step], object] | None = None
        self._clock = clock
        self._quick = quick
        self._long = long
        self._agenda: list[tuple[int, int, Callable[[], object]]] = []
        self._order = itertools.count()
        self._failure: Exception | None = None

    def ask(self, name: str, *arguments: object) -> Any:
        """Call a function of `busy_side`."""
        return _ask(self._quick, name, *arguments)

    def runs(self) -> Counter[str]:
        """By label."""
        return Counter(label for (label,) in self.ask("rows", "environments.Run", "label"))

    def after(self, seconds: int, action: Callable[[], object]) -> None:
        heapq.heappush(self._agenda, (self.now + seconds, next(self._order), action))

    def work_for(self, seconds: int) -> None:
        end = self.now + seconds
        while self.now < end:
            worked = _ask(self._long, "do_a_job")
            self.in_a_job = ""
            if self._failure:
                raise self._failure
            if not worked:
                self.let_pass(POLL_SECONDS - self.now % POLL_SECONDS)

    def let_pass(self, seconds: int) -> None:
        """The agenda and the polls go on, but no job is begun."""
        end = self.now + seconds
        while self._agenda[0][0] <= end:
            moment, _, action = heapq.heappop(self._agenda)
            self._move_clock(moment)
            action()
        self._move_clock(end)

    def keep_polling(self) -> None:
        self.ask("poll")
        self.after(POLL_SECONDS, self.keep_polling)

    def _move_clock(self, moment: int) -> None:
        if moment != self.now:
            self.now = moment
            self._clock.move_to(MORNING + moment)
            self.ask("move_clock", MORNING + moment)

    def _take_a_turn(self, brief: str, answers: list[Any]) -> Step:
        self.in_a_job = brief
        self.uncached[role_in(brief)] += self.model.totals.uncached - self.uncached.total()
        self.model.requests.clear()  # a day's would fill the memory
        try:
            step = busy_model.next_step(brief, answers)
            if self.before_step:
                self.before_step(step)
            self.let_pass(TURN_SECONDS)
        except Exception as error:  # on the model's thread, it would pass for an outage
            self._failure = error
            raise
        return step


@contextlib.contextmanager
def staged(source: Path) -> Iterator[Stage]:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        clock = stack.enter_context(time_machine.travel(MORNING, tick=False))
        hub = stack.enter_context(LocalGitHub(folder / "hub"))
        (quick, their_quick), (long, their_long) = Pipe(), Pipe()
        stage = Stage(hub, clock, quick, long)
        stack.enter_context(stage.model)
        theirs = [their_quick.fileno(), their_long.fileno()]
        command = [sys.executable, "-P", Path(__file__).with_name("busy_side.py"), str(MORNING), *map(str, theirs)]
        process = subprocess.Popen(command, cwd=source, env=_variables(stage, source, folder), pass_fds=theirs)
        stack.callback(process.wait, 60)
        stack.callback(quick.close)  # which ends it
        their_quick.close()
        their_long.close()
        stage.ask("start", stage.repository.url)
        stage.keep_polling()
        yield stage


def _variables(stage: Stage, source: Path, folder: Path) -> dict[str, str]:
    """`tests.settings` has taken the user's own out of this process's."""
    inherited = {name: value for name, value in os.environ.items() if name != "BABYSIT_SETTLE_SECONDS"}
    return inherited | {
        "PYTHONPATH": str(source),
        "DJANGO_SETTINGS_MODULE": "babysit.settings",
        "DATABASE_URL": "",
        "TMPDIR": str(folder),  # to another Babysit on the machine, scratch folders with this date seem abandoned
        "BABYSIT_HOME": str(folder / "home"),
        "BABYSIT_POLL_SECONDS": str(POLL_SECONDS),
        "BABYSIT_AGENT": "anthropic:scripted",
        "ANTHROPIC_BASE_URL": stage.model.url,
        "ANTHROPIC_API_KEY": "sample-key",
        "GITHUB_SERVER_URL": stage.hub.url,
        "GITHUB_TOKEN": stage.hub.token,
    }


def _ask(connection: Connection, name: str, *arguments: object) -> Any:
    connection.send((name, arguments))
    if not connection.poll(ANSWER_SECONDS):
        raise TimeoutError(f"Babysit did not end `{name}`.")
    answer, failure = connection.recv()
    if failure:
        raise RuntimeError(f"Babysit failed in `{name}`:\n{failure}")
    return answer
