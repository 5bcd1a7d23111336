from argparse import ArgumentParser
from typing import Any

from babysit.console.management import base
from babysit.cycle import polling
from babysit.cycle.models import Summary
from babysit.errors import Problem
from babysit.ops import serving
from babysit.pulls import watching
from babysit.worker import housekeeping, runner


class Command(base.Command):
    help = "Poll once, then do all the work that is due, in the foreground."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("urls", nargs="*", metavar="URL")

    def handle(self, *, urls: list[str], **_: Any) -> None:
        serving.check_configuration()
        named = [watching.find(url) for url in urls]
        polling.poll_now(named)
        errors = runner.drain(named)
        housekeeping.tidy(only_after_a_crash=True)
        summaries = Summary.objects.filter(pull__in=named) if named else Summary.objects.filter(pull__watching=True)
        for summary in summaries.select_related("pull__repository").order_by("pk"):
            self.stdout.write(f"{summary.pull}: {summary.reason}")
            if summary.pull.read_error:
                errors.append(f"{summary.pull}: {summary.pull.read_error}")
        if errors:
            raise Problem("\n".join(dict.fromkeys(errors)))
