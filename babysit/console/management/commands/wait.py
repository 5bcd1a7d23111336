from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from babysit.console import status_lines
from babysit.console.management import base
from babysit.errors import Problem
from babysit.ops import awaiting, serving
from babysit.pulls import watching
from babysit.readiness.values import State
from babysit.reports import status
from babysit.state.loading import overview_of

TIMED_OUT = 124  # as from timeout(1)
LONGEST = 10**7


class Command(base.Command):
    help = "Wait until a pull request is no longer waiting. Exits with 0 only if it looks ready."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url", metavar="URL")
        parser.add_argument("--timeout", type=float, metavar="S", help="give up after this many seconds")

    def handle(self, *, url: str, timeout: float | None, **_: Any) -> None:
        if timeout is not None and not 0 < timeout < LONGEST:
            raise Problem("--timeout must be a number of seconds above 0. To look without waiting, use `status`.")
        serving.check_configuration()
        pull = watching.find(url)
        overview = awaiting.outcome(pull, timeout)
        document = status.document(overview or overview_of(watching.find(url)))
        state = document["readiness"]["state"]
        if overview or state is State.WAITING:  # any other state may be from before the read that was cut short
            self.stdout.write("\n".join(status_lines.of(document)))
        if not overview:
            raise CommandError(f"Gave up on {pull} after {timeout:g} seconds.", returncode=TIMED_OUT)
        if state is not State.READY:
            raise CommandError(f"{pull} is not ready: its state is {state}.")
