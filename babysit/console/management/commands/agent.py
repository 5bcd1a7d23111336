from argparse import ArgumentParser
from typing import Any

from babysit.agents import jobs
from babysit.agents.questions import RoleName
from babysit.console.management import base
from babysit.cycle import work
from babysit.pulls import watching

WORKER = "an agent on the command line"


class Command(base.Command):
    help = "Work jobs: claim the next, call its tools, and hand in its result."

    def add_arguments(self, parser: ArgumentParser) -> None:
        steps = parser.add_subparsers(dest="step", required=True)
        claim = steps.add_parser("next", help="Claim a job, for 30 minutes from the last call.")
        claim.add_argument("url", nargs="?", metavar="URL", help="Only this pull request's jobs.")
        claim.add_argument("--role", default="", help=f"Only one of: {', '.join(RoleName)}.")
        claim.add_argument("--finding", type=int, metavar="ID", help="Only this finding's job.")
        show = steps.add_parser("show", help="Print a claimed job's brief again, as plain text.")
        show.add_argument("job", type=int, metavar="JOB")
        release = steps.add_parser("release", help="Put a claimed job back in the queue.")
        release.add_argument("job", type=int, metavar="JOB")
        call = steps.add_parser("call", help="Call one of a job's tools.")
        call.add_argument("job", type=int, metavar="JOB")
        call.add_argument("tool", metavar="TOOL")
        call.add_argument("json", nargs="?", default="{}", metavar="JSON", help="The arguments; - is standard input.")
        submit = steps.add_parser("submit", help="Hand in a job's result, and have it checked.")
        submit.add_argument("job", type=int, metavar="JOB")
        submit.add_argument("file", metavar="FILE", help="The result as JSON; - is standard input.")

    def handle(self, *, step: str, **given: Any) -> None:
        if step == "next":
            self._next(given["url"], given["role"], given["finding"])
        elif step == "show":
            self.stdout.write(work.taken(given["job"], WORKER).brief)
        elif step == "release":
            jobs.release(work.taken(given["job"], WORKER))
        elif step == "call":
            arguments = base.parse_json(base.read_file("-") if given["json"] == "-" else given["json"], "The argument")
            self.print_json(work.call(work.taken(given["job"], WORKER), given["tool"], arguments))
        else:
            result = base.parse_json(base.read_file(given["file"]), "The result")
            self.print_json(work.submit(work.taken(given["job"], WORKER), result))

    def _next(self, url: str | None, role: str, finding: int | None) -> None:
        from babysit.cycle import choosing  # late, for the start-up time of a tool call

        pull = watching.find(url) if url else None
        job = work.next_job(WORKER, pull, role, finding)
        self.print_json(job)
        if job["job"]:
            return
        wish = choosing.Wish.of(pull, role, finding)
        why_held = choosing.why_held(wish)
        if why_held:
            self.stderr.write(why_held)
        claimed = choosing.claimed(wish)
        if claimed:
            self.stderr.write(f"Still claimed: {claimed}. See `agent show JOB` and `agent release JOB`.")
