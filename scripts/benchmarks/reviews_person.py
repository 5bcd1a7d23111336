"""The person in a try of `reviews`, who uses the console's forms. It runs on that try's data folder."""

import json
import time
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from babysit.pulls.models import Pull, Site
from babysit.state.needs import TaskKind
from scripts.benchmarks import reviews_report
from tests.support.driver import Page, Person

MOST_APPROVALS = 5  # each push can bring more to approve
PATIENCE = 45 * 60  # seconds
SOON = timedelta(seconds=90)  # a task that is due by then is waited for
QUIET_LOOKS = 3


class Approver:
    def __init__(self, folder: str) -> None:
        settings.ALLOWED_HOSTS.append("testserver")
        self.folder = Path(folder)
        self.pull = Pull.objects.get()
        self.person = Person("admin")

    def listen(self) -> None:
        held = self.pull.comments.filter(held=True, is_bot=True)
        unknown = sorted(set(held.values_list("author", flat=True)))
        if not unknown:
            return
        known = " ".join([Site.load().known_bots, *unknown])
        self.person.open("/-/setup/").press("Save", known_bots=known)
        assert set(unknown) <= set(Site.load().known_bots.split()), "the Set-up page did not save them"
        self._say(f"Listened to {', '.join(unknown)}.")

    def finish(self) -> None:
        self.listen()
        self._wait()
        self.report("before-approval.md")
        for _ in range(MOST_APPROVALS):
            page = self.person.scope(self.pull)
            if not page.soup.select("#scope input[name=action]:not([disabled])"):
                break
            self._approve(page)
            self._wait()
        self.report()

    def report(self, name: str = "report.md") -> None:
        self.pull.refresh_from_db()
        evidence = self.person.pull(self.pull, "report.md").response.content
        (self.folder / "evidence.md").write_bytes(evidence)
        (self.folder / name).write_text(reviews_report.markdown(self.folder, self.pull), encoding="utf-8")
        print("\n".join(reviews_report.figures(self.folder, self.pull)))
        print(f"Report: {self.folder / name}", flush=True)

    def _approve(self, page: Page) -> None:
        unticked = sum(not ticked for _, ticked in page.ticks)
        answer = page.tick("").press("Approve")
        told = " ".join(
            notice.get_text(" ", strip=True) for notice in answer.soup.select("[role=alert], .messages > p")
        )
        self._say(f"Ticked {len(page.ticks)} rows, of which {unticked} began unticked. HTTP {answer.status}. {told}")

    def _wait(self) -> None:
        """Until the workers have nothing to do. What waits for an agent or a person is left."""
        deadline = time.monotonic() + PATIENCE
        quiet = 0
        while quiet < QUIET_LOOKS:
            if time.monotonic() > deadline:
                self._say("Gave up waiting for the workers.")
                return
            time.sleep(2)
            due = self.pull.tasks.filter(stuck=False, due_at__lte=timezone.now() + SOON)
            is_busy = due.exclude(kind=TaskKind.JOB).exists()
            quiet = 0 if is_busy else quiet + 1

    def _say(self, text: str) -> None:
        print(text, flush=True)
        with (self.folder / "person.jsonl").open("a") as lines:
            print(json.dumps({"text": text}), file=lines)
