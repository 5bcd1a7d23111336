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
    path: str
    event: str
    attempt: int = 1
    jobs: list[CheckRun] = field(default_factory=list)  # the latest attempt of each
    follows_jobs: bool = True
    stated: str | None = None  # the conclusion, where it does not follow from the jobs

    @property
    def workflow_id(self) -> int:
        return zlib.crc32(self.path.encode())

    @property
    def conclusion(self) -> str | None:
        if not self.follows_jobs:
            return self.stated
        conclusions = [job.conclusion for job in self.jobs]
        if None in conclusions or not conclusions:
            return None
        if "cancelled" in conclusions:
            return "cancelled"
        if set(conclusions) == {"skipped"}:
            return "skipped"
        return "success" if all(each in PASSING for each in conclusions) else "failure"


class Results:
    """All that CI has reported on one commit of a pull request."""

    def __init__(self, hub: Host, head: str, url: str) -> None:
        self.hub = hub
        self.head = head
        self.url = url
        self.checks: list[CheckRun] = []
        self.statuses: dict[str, Status] = {}
        self.runs: list[Run] = []

    def check(self, name: str, conclusion: str | None, app: str, workflow: str) -> CheckRun:
        """End the check of this name if it is running. Otherwise this is a new attempt."""
        run = self.run(workflow) if app == ACTIONS else None
        running = (c for c in self.checks if (c.name, c.app, c.run, c.conclusion) == (name, app, run, None))
        check = next(running, None)
        if check:
            return self.end(check, conclusion)
        if run and any(job.name == name for job in run.jobs):
            run.attempt += 1
            run.jobs = [job for job in run.jobs if job.name != name]
        return self.job(run, name, conclusion, app)

    def job(self, run: Run | None, name: str, conclusion: str | None = "success", app: str = ACTIONS) -> CheckRun:
        """One more, beside any of the same name, as in a matrix."""
        check = CheckRun(self.hub.next_number(), name, app, run, self.hub.now())
        check.url = f"{self.url}#check-{check.number}"
        self.checks.append(check)
        if run:
            run.jobs.append(check)
        return self.end(check, conclusion)

    def end(self, check: CheckRun, conclusion: str | None) -> CheckRun:
        check.conclusion = conclusion and conclusion.lower()
        check.ended_at = self.hub.now() if conclusion else None
        if check.run:
            check.run.follows_jobs = True
        return check

    def status(self, name: str, state: str, description: str, author: str | None) -> Status:
        url = f"{self.url}#status-{self.hub.next_number()}"
        self.statuses[name] = Status(name, state.lower(), description, author, self.hub.now(), url)
        return self.statuses[name]

    def run(self, name: str) -> Run:
        """The newest of this name, or else a new one."""
        return next((run for run in reversed(self.runs) if run.name == name), None) or self.start(name)

    def start(self, name: str, path: str = "", event: str = "pull_request") -> Run:
        """A workflow is its path. The jobs of its earlier runs stay listed."""
        number = self.hub.next_number()
        path = path or f".github/workflows/{name}.yml"
        self.runs.append(Run(number, name, self.head, f"{self.url}#run-{number}", path, event))
        return self.runs[-1]

    def start_copilot(self, conclusion: str | None) -> CheckRun:
        """Copilot reviews in a job of Actions, which fails without a word when its quota is spent."""
        run = self.start("Copilot", "dynamic/agents/copilot-pull-request-reviewer", "dynamic")
        return self.job(run, "copilot-pull-request-reviewer", conclusion)

    def rerun_failed_jobs(self, run: Run) -> None:
        run.attempt += 1
        run.stated = None
        for job in list(run.jobs):
            if job.conclusion not in PASSING:
                run.jobs.remove(job)
                self.job(run, job.name, None)

    def latest(self) -> dict[str, str | None]:
        """Each name's newest conclusion."""
        reports: list[CheckRun | Status] = [*self.checks, *self.statuses.values()]
        return {report.name: report.conclusion for report in reports}
