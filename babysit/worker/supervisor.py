"""Keeping the poller and django-q2's clusters running."""

import contextlib
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import psutil
from django.conf import settings
from django.db import close_old_connections, connection

from babysit import process
from babysit.cycle import polling
from babysit.worker import housekeeping, idle, leases, runner, sharing

WEDGED_SECONDS = 25  # longer than it takes for a lost call to be made again
log = logging.getLogger(__name__)


@dataclass
class Cluster:
    queue: str
    child: subprocess.Popen[bytes] | None = None
    neglected: int | None = None  # the queue's latest turn, while tasks are due and workers are idle
    neglected_since: float = 0

    def keep_running(self) -> None:
        if self.child and (self.child.poll() is not None or self._is_wedged()):
            log.warning("Restarting the %s workers", self.queue)
            self.stop()
        if not self.child:
            # By variable, since django-q2 ignores --name on Linux. The pipe tells it when we are gone.
            self.child = subprocess.Popen(
                [sys.executable, "-m", "babysit", "cluster"],
                env=os.environ | {"Q_CLUSTER_NAME": self.queue, "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES"},
                cwd=settings.PACKAGE.parent,
                stdin=subprocess.PIPE,
                start_new_session=True,
            )

    def stop(self) -> None:
        """At once: every task is safe to run again, and SIGTERM would wait for the longest."""
        child = self.child
        if child:
            family = self._family()
            process.kill_group(child)
            for member in family:  # git and the sandboxes run in sessions of their own
                with contextlib.suppress(psutil.Error):
                    member.kill()
            psutil.wait_procs(family, timeout=1)
            assert child.stdin
            child.stdin.close()
        self.child = None
        self.neglected = None

    def _family(self) -> list[psutil.Process]:
        with contextlib.suppress(psutil.NoSuchProcess):
            return psutil.Process(self.child.pid).children(recursive=True) if self.child else []
        return []

    def _is_wedged(self) -> bool:
        """A worker killed while idle can take the queue's lock with it; the rest then wait for ever."""
        if not self._has_due_tasks() or self._is_busy():
            self.neglected = None
            return False
        turn = sharing.latest_share(self.queue).turn
        if self.neglected != turn:
            self.neglected = turn
            self.neglected_since = time.monotonic()
        return time.monotonic() - self.neglected_since > WEDGED_SECONDS

    def _has_due_tasks(self) -> bool:
        return idle.has_tasks() and runner.due_on(self.queue).exists()

    def _is_busy(self) -> bool:
        running = leases.running_in([member.pid for member in self._family()])
        return running.count() >= settings.QUEUES[self.queue]


@contextlib.contextmanager
def supervising() -> Iterator[None]:
    runner.share_key()
    clusters = [Cluster(queue) for queue in settings.QUEUES]
    stopping = threading.Event()
    awake_at = time.time()

    def tend() -> None:
        for cluster in clusters:
            cluster.keep_running()
        if idle.has_tasks():
            leases.release_dead()

    def dispatch() -> None:
        nonlocal awake_at
        if time.time() - awake_at > leases.RENEW_SECONDS:  # the machine slept, and its leases with it
            leases.renew_here()
        awake_at = time.time()
        if idle.has_tasks():
            runner.dispatch()

    chores = [(tend, 3), (dispatch, 1), (polling.poll_if_due, 1), (housekeeping.tidy, 300)]
    threads = [threading.Thread(target=_repeat, args=(*chore, stopping), daemon=True) for chore in chores]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        threads[0].join()  # so that it starts no cluster after these have stopped
        for cluster in clusters:
            cluster.stop()
        leases.release_dead()
        housekeeping.sweep()


def _repeat(chore: Callable[[], float | None], seconds: float, stopping: threading.Event) -> None:
    """A chore may return a longer time to rest."""
    while not stopping.is_set():
        try:
            rest = max(seconds, chore() or 0)
        except Exception:
            log.exception("%s failed, and will be tried again", chore.__name__)
            close_old_connections()
            rest = seconds + 5
        stopping.wait(rest)
    connection.close()
