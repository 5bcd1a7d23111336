from argparse import ArgumentParser
from typing import Any

from babysit.console.management import base
from babysit.errors import Problem
from babysit.pulls import watching
from babysit.pulls.models import Event


class Command(base.Command):
    help = "Remove a pull request that is no longer watched, with all its evidence. Its feedback rows stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url", metavar="URL")

    def handle(self, *, url: str, **_: Any) -> None:
        if (pull := watching.find(url)).watching:
            raise Problem(f"{pull} is still watched. Stop watching it in the console first.")
        told = f"Removed {pull} and its evidence."
        pull.delete()
        Event.objects.create(actor="command line", text=told)
        self.stdout.write(told)
