import gc
import os
import signal
from multiprocessing.connection import wait
from typing import Any

from django.db import connections
from django_q.cluster import Cluster

from babysit.console.management import base
from babysit.worker import runner


class Command(base.Command):
    help = "One django-q2 cluster. `serve` and `worker` start these; there is no need to run it yourself."

    def handle(self, **_: Any) -> None:
        runner.share_key()
        connections.close_all()
        gc.freeze()  # or each worker's collector would walk, and so copy, all that it shares with the others
        cluster = Cluster()
        cluster.start()
        # Standard input closes when the supervisor dies, however it dies.
        wait([0, cluster.sentinel.sentinel])
        if os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)
        cluster.stop()
