"""One Babysit of the busy day. It runs in the source tree that is measured, so it must also work on 0.1.1.

It takes orders on two connections, as the worker has two queues: a job waits for the model on one, while polls and
other tasks go on beside it.
"""

import sys
import threading
import traceback
from collections.abc import Callable
from datetime import UTC, datetime
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import django
import time_machine

clock = time_machine.travel(datetime.fromtimestamp(float(sys.argv[1]), UTC), tick=False).start()
django.setup()

from django.apps import apps  # noqa: E402
from django.conf import settings  # noqa: E402
from django.db.models import QuerySet  # noqa: E402

from babysit.cycle import polling  # noqa: E402
from babysit.errors import Later  # noqa: E402
from tests.support.driver import Babysit, Person  # noqa: E402

if Path("babysit/worker").is_dir():
    from babysit.worker import leases, runner
else:
    from babysit.cycle import runner
    from babysit.cycle import tasks as leases

INSTANT = 0.001  # seconds that a task takes, so that what it records has an order
MOST_TASKS = 1_000  # in one turn; past that they are going round in circles
babysit = Babysit(settings.HOME)


def start(repository: str) -> None:
    if not Path(polling.__file__).is_relative_to(Path.cwd()):
        raise RuntimeError(f"{polling.__file__} is not of the tree that should be measured.")
    settings.ALLOWED_HOSTS.append("testserver")
    babysit.run("migrate")
    babysit.run("watch", "--repository", repository)


def move_clock(now: float) -> None:
    clock.move_to(max(now, datetime.now(UTC).timestamp()))
    leases.renew_here()


def poll() -> None:
    polling.poll_if_due()
    do_tasks()


def do_tasks() -> None:
    """All that is due, but for jobs."""
    for _ in range(MOST_TASKS):
        if not attempt_first(leases.due().exclude(kind="job")):
            return
    raise RuntimeError("The tasks do not come to an end.")


def do_a_job() -> bool:
    was_due = attempt_first(leases.due().filter(kind="job"))
    if was_due:
        do_tasks()
    return was_due


def attempt_first(due: QuerySet[Any]) -> bool:
    task = due.first()
    if not task:
        return False
    clock.shift(INSTANT)
    failure = runner.attempt(task.pk)
    if failure and not isinstance(failure, Later):  # its retries would be counted as the day's cost
        raise failure
    return True


def approve(path: str) -> None:
    """What is ticked already, and the replies to people."""
    page = Person("approver").open(f"{path}/authorize/")
    if any("Reply to" in words for words, _ in page.ticks):
        page.tick("Reply to")
    if any(ticked for _, ticked in page.ticks):
        page.press("Approve")


def findings(url: str) -> list[dict[str, Any]]:
    return babysit.json("status", url, "--json")["findings"]


def rows(model: str, *fields: str) -> list[tuple[Any, ...]]:
    return list(apps.get_model(model).objects.order_by("pk").values_list(*fields))


ORDERS: dict[str, Callable[..., object]] = {
    order.__name__: order for order in (start, move_clock, poll, do_tasks, do_a_job, approve, findings, rows)
}


def serve(connection: Connection) -> None:
    while True:
        try:
            name, arguments = connection.recv()
        except EOFError:
            return
        try:
            connection.send((ORDERS[name](*arguments), ""))
        except Exception:
            connection.send((None, traceback.format_exc()))


quick, long = (Connection(int(number)) for number in sys.argv[2:])
threading.Thread(target=serve, args=[long], daemon=True).start()
serve(quick)
