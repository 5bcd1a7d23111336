from argparse import ArgumentParser
from typing import Any

from babysit.console import mcp_queue
from babysit.console.management import base


class Command(base.Command):
    help = "Offer the job commands to an agent over MCP, on standard input and output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--job", type=int, help="Offer only this job's tools, and one to hand in its result.")

    def handle(self, *, job: int | None, **_: Any) -> None:
        if job is None:
            mcp_queue.serve_queue()
        else:
            mcp_queue.serve_job(job)
