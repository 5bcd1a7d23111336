import threading
import webbrowser
from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from babysit.console import accounts
from babysit.console.management import base
from babysit.ops import serving


class Command(base.Command):
    help = "Run the console, the poller and the workers, on 127.0.0.1."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=serving.PORT)
        parser.add_argument("--no-browser", action="store_true", help="Do not open the console in a browser.")

    def handle(self, *, port: int, no_browser: bool, **_: Any) -> None:
        serving.serve(port, partial(self.welcome, open_browser=not no_browser))

    def welcome(self, *, open_browser: bool) -> None:
        link = settings.CONSOLE_URL
        lines = [f"Babysit is at {link}/ and its data is in {settings.HOME}. Ctrl-C stops it."]
        if not User.objects.exists():
            link += accounts.invite_first_admin()
            lines.append(f"Create the first admin with this one-time link: {link}")
        self.announce("\n".join(lines))
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    def announce(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()
