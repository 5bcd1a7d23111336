"""Starting a program on a job, and what its end means for the job."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import assert_never

from babysit import process
from babysit.agents import jobs, mcp_tools, pauses
from babysit.agents.conversations import Conversation, CutShort, excerpt
from babysit.agents.mcp_tools import Json
from babysit.agents.models import Job
from babysit.agents.programs import toolbox
from babysit.agents.programs.claude_code import ClaudeCode
from babysit.agents.programs.codex import Codex
from babysit.agents.programs.program import Cause, Order, Program, Report
from babysit.agents.prompts import joined
from babysit.agents.roles import Role
from babysit.errors import Later, Problem, Stuck
from babysit.pulls.models import Site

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


def work(conversation: Conversation) -> None:
    job = conversation.job
    prompt = conversation.prompt
    left = conversation.allowance
    with _program(conversation.agent) as program:
        report = program.report
        attempt = Attempt(job, conversation.role, left.tokens, report)
        offers = mcp_tools.of_role(conversation.role, attempt.call, attempt.submit)
        try:
            with toolbox.serving(offers, program.folder) as tools:
                order = Order(
                    instructions=joined(INSTRUCTIONS, prompt.role),  # which the programs cache across jobs
                    prompt=prompt.below_the_role,
                    tools=tools,
                    seconds=left.seconds,
                    cost=max(left.cost, Decimal("0.000001")),  # Claude Code takes no cap of zero
                )
                program.run(order, lambda: attempt.limit_reached(GRACE))
        except Stuck:
            raise
        except Problem as problem:
            raise pauses.outage(conversation.agent, conversation.site, excerpt(problem)) from None
        finally:
            if report.tokens:
                job.spends.create(tokens=report.tokens, cost=report.cost, cached=report.cached, saved=report.saved)
    if Job.objects.filter(pk=job.pk, end="").exists():
        raise _why_open(conversation, program, attempt)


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


def _why_open(conversation: Conversation, program: Program, attempt: Attempt) -> Exception:
    agent = conversation.agent
    report = program.report
    limit = report.limit or attempt.limit_reached()
    if limit:
        return pauses.at_limit(attempt.job, limit)
    if report.setback:
        return CutShort(report.setback)
    if not report.finished:
        return _pause(agent, conversation.site, program)
    return Problem(f"{agent} ended without a result for job {attempt.job.pk}. Try again, or work the job yourself.")


def _pause(agent: str, site: Site, program: Program) -> Later:
    report = program.report
    match report.cause:
        case Cause.SIGN_IN:
            return pauses.bad_key(agent, site, f"Run `{program.sign_in}` or change its key, and try again.")
        case Cause.BALANCE:
            return pauses.spent_balance(agent, site)
        case Cause.BUSY if report.wait is not None:
            return pauses.asked_to_wait(agent, site, report.wait)
        case Cause.BUSY:
            return pauses.outage(agent, site, excerpt(report.failure))
        case Cause.UNKNOWN:
            return pauses.failed(agent, _failure(program))
        case _:
            assert_never(report.cause)


def _failure(program: Program) -> str:
    said = excerpt(program.report.limit or program.report.failure).rstrip(".")
    return f"{said}. If it is not signed in, run `{program.sign_in}`."
