from argparse import ArgumentParser
from typing import Any

from babysit.console.management import base
from babysit.cycle.advance import advance
from babysit.errors import Problem
from babysit.pulls import watching


class Command(base.Command):
    help = "Start watching pull requests."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("urls", nargs="+", metavar="URL")

    def handle(self, *, urls: list[str], **_: Any) -> None:
        problems = []
        for url in urls:
            try:
                advance(pull := watching.watch(url, "command line"))
            except Problem as problem:
                problems.append(f"{url}: {problem}" if len(urls) > 1 else str(problem))
            else:
                self.stdout.write(f"Watching {pull.url}")
        if problems:
            raise Problem("\n".join(problems))
