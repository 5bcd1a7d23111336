"""Starting a program on a job, and what its end means for the job."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from babysit import logs, process
from babysit.agents import jobs, mcp_tools, pauses
from babysit.agents.mcp_tools import Json
from babysit.agents.models import Job
from babysit.agents.programs import toolbox
from babysit.agents.programs.claude_code import ClaudeCode
from babysit.agents.programs.codex import Codex
from babysit.agents.programs.program import Order, Program, Report
from babysit.agents.prompts import Prompt, joined
from babysit.agents.roles import Role
from babysit.errors import Problem, Stuck
from babysit.pulls.models import Site
from babysit.text import one_line

PROGRAMS: dict[str, type[Program]] = {"claude-code": ClaudeCode, "codex": Codex}
MOST_CALLS = 150
GRACE = 10  # further calls, refused: a program that ends by itself reports what it spent, and a killed one may not
GREETING_SECONDS = 60
INSTRUCTIONS = f"""\
You work one Babysit job, unattended: nobody can answer a question. The user's message is its brief.
The repository is not in your folder; reach it only through Babysit's tools.
Hand in the result with the tool {mcp_tools.RESULT_TOOL}. If it is refused, mend it and hand it in again.
Stop as soon as it is accepted, or a tool says that the job is over."""


@dataclass
class Attempt:
    job: Job
    role: Role
    most_tokens: int
    report: Report
    calls: int = 0

    def call(self, name: str, arguments: Json) -> Json:
        self._count()
        return jobs.call(self.job, self.role, name, arguments)

    def submit(self, result: Json) -> Json:
        self._count()
        return jobs.submit(self.job, self.role, result)

    def limit_reached(self, grace: int = 0) -> str:
        if self.report.tokens > self.most_tokens:
            return f"It used more than {self.most_tokens:,} tokens."
        if self.calls > MOST_CALLS + grace:
            return f"It made more than {MOST_CALLS} tool calls."
        return ""

    def _count(self) -> None:
        self.calls += 1
        if self.calls > MOST_CALLS:
            raise Problem("The job is over: it has used all its tool calls. Stop now.")


def work(agent: str, job: Job, role: Role, prompt: Prompt, site: Site) -> None:
    with _program(agent) as program:
        report = program.report
        attempt = Attempt(job, role, site.job_tokens, report)
        try:
            with toolbox.serving(mcp_tools.of_role(role, attempt.call, attempt.submit), program.folder) as tools:
                order = Order(
                    instructions=joined(INSTRUCTIONS, prompt.role),  # which the programs cache across jobs
                    prompt=prompt.below_the_role,
                    tools=tools,
                    seconds=pauses.JOB_SECONDS,
                    cost=max(site.job_cost, Decimal("0.000001")),  # Claude Code takes no cap of zero
                )
                program.run(order, lambda: attempt.limit_reached(GRACE))
        except Stuck:
            raise
        except Problem as problem:
            raise pauses.outage(agent, _brief(problem)) from None
        finally:
            if report.tokens:
                job.spends.create(tokens=report.tokens, cost=report.cost)
    if Job.objects.filter(pk=job.pk, end="").exists():
        raise _why_open(agent, program, attempt)


def greet(agent: str) -> None:
    """Raises a Problem unless the program starts, confined as for a job, and its model answers."""
    with _program(agent) as program, toolbox.serving([], program.folder) as tools:
        program.run(
            Order(instructions="Be brief.", prompt="Say OK.", tools=tools, seconds=GREETING_SECONDS, cost=Decimal(1))
        )
    if not program.report.finished:
        raise Problem(f"{agent} did not answer. {_failure(program)}")


@contextlib.contextmanager
def _program(agent: str) -> Iterator[Program]:
    name, _, model = agent.partition(":")
    with process.scratch() as folder:  # private to this user, and so is the socket in it
        yield PROGRAMS[name](model, folder)


def _why_open(agent: str, program: Program, attempt: Attempt) -> Problem:
    limit = program.report.limit or attempt.limit_reached()
    if limit:
        return pauses.at_limit(attempt.job, limit)
    if not program.report.finished:
        return pauses.outage(agent, _failure(program))
    return Problem(f"{agent} ended without a result for job {attempt.job.pk}. Try again, or work the job yourself.")


def _failure(program: Program) -> str:
    said = _brief(program.report.limit or program.report.failure).rstrip(".")
    return f"{said}. If it is not signed in, run `{program.sign_in}`."


def _brief(text: object) -> str:
    return one_line(logs.scrub(str(text)), 300)
