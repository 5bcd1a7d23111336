from argparse import ArgumentParser
from typing import Any

from babysit.console import status_lines
from babysit.console.management import base
from babysit.pulls import watching
from babysit.reports import status
from babysit.state.loading import overview_of


class Command(base.Command):
    help = "Show a pull request's readiness and findings, as last read."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url", metavar="URL")
        parser.add_argument("--json", action="store_true")

    def handle(self, *, url: str, json: bool, **_: Any) -> None:
        document = status.document(overview_of(watching.find(url)))
        if json:
            self.print_json(document)
        else:
            self.stdout.write("\n".join(status_lines.of(document)))
