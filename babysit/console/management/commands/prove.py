from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from babysit.agents.roles import parse
from babysit.console.management import base
from babysit.errors import Problem
from babysit.findings.models import Finding
from babysit.proofs import prove


class Command(base.Command):
    help = "Run the proof in a JSON file, in place of any waiting job or earlier proof."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("finding", type=int, metavar="FINDING")
        parser.add_argument("file", metavar="FILE")

    def handle(self, *, finding: int, file: str, **_: Any) -> None:
        found = Finding.objects.filter(pk=finding).first()
        if not found:
            raise Problem(f"There is no finding {finding}. `babysit status URL` lists them.")
        verdict = prove.bring(found, parse(prove.Result, base.parse_json(base.read_file(file), file)), "command line")
        run = verdict.deciding_run
        self.print_json(
            {
                "outcome": verdict.outcome,
                "reason": verdict.reason,
                "flipped": verdict.flipped,
                "observed": verdict.observed,
                "run_url": settings.CONSOLE_URL + run.get_absolute_url() if run else None,
            }
        )
