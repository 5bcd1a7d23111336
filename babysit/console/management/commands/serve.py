from argparse import ArgumentParser
from typing import Any

from babysit.console import serving
from babysit.console.management import base


class Command(base.Command):
    help = "Run the console, the poller and the workers, on 127.0.0.1."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=serving.PORT)
        parser.add_argument("--no-browser", action="store_true", help="Do not open the console in a browser.")

    def handle(self, *, port: int, no_browser: bool, **_: Any) -> None:
        serving.serve(port, self.announce, open_browser=not no_browser)

    def announce(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()
