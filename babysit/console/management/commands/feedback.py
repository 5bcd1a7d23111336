from argparse import ArgumentParser
from typing import Any

from babysit.console.management import base
from babysit.errors import Problem
from babysit.learning import log, logfile
from babysit.learning.models import Feedback
from babysit.pulls.models import Repository


class Command(base.Command):
    help = "Import or export the feedback log, as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        steps = parser.add_subparsers(dest="step", required=True)
        taking = steps.add_parser("import", help="Add a file's rows, unless the log has them.")
        taking.add_argument("file", metavar="FILE")
        taking.add_argument("--dates", choices=["day-first", "month-first"], help="How to read 03/04/2026.")
        for step in (taking, steps.add_parser("export", help="Write the log to standard output.")):
            step.add_argument("--repository", metavar="OWNER/REPO")

    def handle(self, *, step: str, repository: str | None, **given: Any) -> None:
        named = Repository.named(repository) if repository else None
        if repository and not named:
            raise Problem(f"Babysit does not know {repository}. Watch one of its pull requests first.")
        if step == "export":
            self.stdout.write(logfile.write(log.rows(named.feedback.all() if named else Feedback.objects.all())))
            return
        self.stdout.write(log.take_in(base.read_file(given["file"]), given["dates"] or "", named))
