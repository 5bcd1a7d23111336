"""How many tasks go before a one-comment pull request's, and before a click's, behind 150 findings."""

import os
import random
from collections.abc import Callable
from typing import Any
from unittest import mock

from django.conf import settings
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django_q.models import OrmQ

from babysit.cycle.models import Task
from babysit.demo.github import LocalGitHub, Pull
from babysit.state.needs import TaskKind
from babysit.worker import handlers, leases, runner, sharing
from scripts.benchmarks import harness
from tests.support.driver import Babysit, Person
from tests.support.model import Model
from tests.support.sample import BOT

FINDINGS = 150
SKIP = {"verdict": "skip", "hypothesis": "It is wrong.", "reason": "It is meant.", "severity": "minor"}
STEPS = [
    ("read_file", {"path": "a.py", "line": 1}),
    ("final_result", SKIP | {"citations": [{"path": "a.py", "line": 1, "code": "x = 1"}]}),
]


def run() -> bool:
    with harness.stand_ins() as (babysit, hub), Model(script) as model:
        os.environ.update(OPENAI_BASE_URL=model.url, OPENAI_API_KEY="sample")
        big = reviewed(babysit, hub, "big", FINDINGS)
        small = reviewed(babysit, hub, "small", 1)
        settings.AGENT = "openai-chat:scripted"
        backlog = runner.due_on("long").filter(pull__repository__name=big.repository.name).count()
        before_small = tasks_before(lambda task: task.pull.repository.name == small.repository.name)
        Person("admin").open(f"/{big.repository.name}/").press("Test this environment")
        before_click = tasks_before(lambda task: task.kind == TaskKind.TRYOUT)
        many = queries_for_a_turn()
        Task.objects.filter(pk__in=leases.due().values("pk")[FINDINGS // 10 :]).delete()
        few = queries_for_a_turn()
    return all(
        [
            harness.report("Jobs that the large one has waiting", f"{backlog}", backlog >= FINDINGS, f"{FINDINGS}"),
            harness.report("Of these, before the small one's", f"{before_small}", before_small <= 1, "1"),
            harness.report("Before a click's task", f"{before_click}", before_click == 0, "0"),
            harness.report("Queries for a turn", f"{many}, and {few} with a tenth of the jobs", many == few, "equal"),
        ]
    )


def script(brief: str, answers: list[Any]) -> Any:
    return STEPS[min(len(answers), len(STEPS) - 1)]


def reviewed(babysit: Babysit, hub: LocalGitHub, name: str, comments: int) -> Pull:
    """Read and grouped, with a job waiting for each comment."""
    chance = random.Random(comments)
    pull = hub.repository(f"sample/{name}").open_pull("A change", {"a.py": "x = 1\n" * comments})
    for line in range(1, comments + 1):
        words = ("".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(12))
        pull.thread(BOT, "a.py", line, " ".join(words))
    babysit.watch(pull)
    while (job := babysit.next("group"))["job"]:
        babysit.submit(job, {})
    return pull


def tasks_before(is_awaited: Callable[[Task], bool]) -> int:
    """As one worker does them."""
    with mock.patch.object(handlers, "handle", wraps=handlers.handle) as watched:
        for before in range(FINDINGS + 1):
            runner.run("long")
            if is_awaited(watched.call_args.args[0]):
                return before
    raise RuntimeError("Its turn did not come.")


def queries_for_a_turn() -> int:
    """To choose and lease a task, and to call for more workers, with none called yet."""
    OrmQ.objects.all().delete()
    with CaptureQueriesContext(connection) as queries:
        sharing.take_next("long", runner.KINDS["long"], leases.due())
        runner.dispatch()
    return len(queries)
