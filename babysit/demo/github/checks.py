"""Check runs, commit statuses and Actions runs. A conclusion of None means not ended yet."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field
from datetime import datetime

from babysit.demo.github.host import Host

ACTIONS = "github-actions"
PASSING = ("success", "neutral", "skipped")


@dataclass(eq=False)
class CheckRun:
    number: int
    name: str
    app: str
    run: Run | None = field(repr=False)
    started_at: datetime
    ended_at: datetime | None = None
    conclusion: str | None = None
    summary: str = ""
    log: str = field(default="", repr=False)
    url: str = ""

    @property
    def app_id(self) -> int:
        return zlib.crc32(self.app.encode()) % 1_000_000 + 1


@dataclass(frozen=True)
class Status:
    name: str
    state: str
    description: str
    author: str | None
    created_at: datetime
    url: str

    @property
    def conclusion(self) -> str | None:
        return None if self.state in ("pending", "expected") else self.state


@dataclass(eq=False)
class Run:
    number: int
    name: str
    head: str
    url: str
    attempt: int = 1
    jobs: dict[str, CheckRun] = field(default_factory=dict)  # the latest attempt of each
    follows_jobs: bool = True
    stated: str | None = None  # the conclusion, where it does not follow from the jobs

    @property
    def conclusion(self) -> str | None:
        if not self.follows_jobs:
            return self.stated
        conclusions = [job.conclusion for job in self.jobs.values()]
        if None in conclusions:
            return None
        return "success" if all(each in PASSING for each in conclusions) else "failure"


class Results:
    """All that CI has reported on one commit of a pull request."""

    def __init__(self, hub: Host, head: str, url: str) -> None:
        self.hub = hub
        self.head = head
        self.url = url
        self.checks: list[CheckRun] = []
        self.statuses: dict[str, Status] = {}
        self.runs: dict[str, Run] = {}

    def check(self, name: str, conclusion: str | None, app: str, workflow: str) -> CheckRun:
        """End the check of this name if it is running. Otherwise this is a new attempt."""
        run = self.run(workflow) if app == ACTIONS else None
        running = (c for c in self.checks if (c.name, c.app, c.run, c.conclusion) == (name, app, run, None))
        if not (check := next(running, None)):
            check = CheckRun(self.hub.next_number(), name, app, run, self.hub.now())
            check.url = f"{self.url}#check-{check.number}"
            self.checks.append(check)
        check.conclusion = conclusion and conclusion.lower()
        check.ended_at = self.hub.now() if conclusion else None
        if run:
            run.jobs[name] = check
            run.follows_jobs = True
        return check

    def status(self, name: str, state: str, description: str, author: str | None) -> Status:
        url = f"{self.url}#status-{self.hub.next_number()}"
        self.statuses[name] = Status(name, state.lower(), description, author, self.hub.now(), url)
        return self.statuses[name]

    def run(self, name: str) -> Run:
        if name not in self.runs:
            number = self.hub.next_number()
            self.runs[name] = Run(number, name, self.head, f"{self.url}#run-{number}")
        return self.runs[name]

    def rerun_failed_jobs(self, run: Run) -> None:
        run.attempt += 1
        run.stated = None
        for job in list(run.jobs.values()):
            if job.conclusion not in PASSING:
                self.check(job.name, None, ACTIONS, run.name)

    def latest(self) -> dict[str, str | None]:
        """Each name's newest conclusion."""
        reports: list[CheckRun | Status] = [*self.checks, *self.statuses.values()]
        return {report.name: report.conclusion for report in reports}
