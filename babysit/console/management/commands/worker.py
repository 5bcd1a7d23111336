import threading
from typing import Any

from babysit.console.management import base
from babysit.ops import serving
from babysit.worker.supervisor import supervising


class Command(base.Command):
    help = "Run workers and the poller, without the console."

    def handle(self, **_: Any) -> None:
        serving.check_configuration()
        with serving.until_stopped(), supervising():
            self.stdout.write("Working. Ctrl-C stops.")
            self.stdout.flush()
            threading.Event().wait()
