from argparse import ArgumentParser
from typing import Any

from babysit.console.management import base
from babysit.cycle import steering
from babysit.pulls import watching


class Command(base.Command):
    help = "Remove a pull request that is no longer watched, with all its evidence. Its feedback rows stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url", metavar="URL")

    def handle(self, *, url: str, **_: Any) -> None:
        self.stdout.write(steering.forget(watching.find(url), "command line"))
