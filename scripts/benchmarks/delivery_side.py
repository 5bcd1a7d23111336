"""Babysit's side of `delivery`, in a process of its own. It also runs on 0.1.1's source, so it uses what both have.

It is given a scene, the local GitHub's address and token, and a pull request. It prints what each stage cost.
"""

import contextlib
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.conf import settings  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.db import connection, transaction  # noqa: E402
from django.utils import timezone  # noqa: E402

from babysit.agents.models import Job  # noqa: E402
from babysit.cycle.advance import advance  # noqa: E402
from babysit.pulls.models import Pull  # noqa: E402
from tests.support.driver import Babysit, Person  # noqa: E402
from tests.support.sample import diff  # noqa: E402


def main(scene: str, server: str, token: str, url: str) -> None:
    settings.GITHUB_SERVER_URL = server
    os.environ["GITHUB_TOKEN"] = token
    call_command("migrate", verbosity=0)
    with tempfile.TemporaryDirectory() as folder:
        babysit = Babysit(Path(folder))
        babysit.run("watch", url)
        babysit.sync()
        while (job := babysit.next("group"))["job"]:
            babysit.submit(job, {})
        pull = Pull.objects.get()
        investigate(pull, with_fixes=scene == "commits")
        with counted("check"):
            babysit.sync()
        page = Person("approver").open(f"{pull.get_absolute_url()}authorize/").tick("")
        with counted("approve"):
            page.press("Approve")
        with counted("deliver"):
            babysit.sync()


@transaction.atomic
def investigate(pull: Pull, *, with_fixes: bool) -> None:
    """Store what an agent would have found. Working each job would take most of the benchmark's time."""
    jobs = pull.jobs.filter(role="investigate", end="")
    for job in jobs:
        finding = pull.findings.get(pk=job.finding)
        finding.investigations.create(
            round=finding.round,
            job=job,
            verdict="confirmed" if with_fixes else "skip",
            reason="It is 1.",
            severity="minor",
            citations=[{"path": finding.path, "line": 1, "code": "x = 1", "symbol": "", "start": 1, "source": "x = 1"}],
        )
        if with_fixes:
            message = f"Correct {finding.path}"
            patch = diff(finding.path, "x = 1\n", "x = 2\n")
            covers = [claim.pk for claim in finding.claims.all()]
            finding.fixes.create(pull=pull, job=job, message=message, summary=message, patch=patch, covers=covers)
    jobs.update(end=Job.End.ACCEPTED, ended_at=timezone.now())
    advance(pull)


@contextlib.contextmanager
def counted(stage: str) -> Iterator[None]:
    queries = 0

    def count(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        nonlocal queries
        queries += 2 if sql.startswith("BEGIN") else 1  # its COMMIT does not pass through here
        return execute(sql, *rest)

    began = cpu_seconds()
    with connection.execute_wrapper(count):
        yield
    print(json.dumps({"stage": stage, "queries": queries, "seconds": cpu_seconds() - began}))


def cpu_seconds() -> float:
    """Of all its threads, and of the git processes that it has run."""
    spent = os.times()
    return spent.user + spent.system + spent.children_user + spent.children_system


if __name__ == "__main__":
    main(*sys.argv[1:])
