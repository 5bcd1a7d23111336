"""Working a job with a model's API."""

import asyncio
import contextlib
import os
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NoReturn, TypeVar

os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")

from django.db import connection
from django.utils import timezone
from pydantic_ai import Agent, CachePoint, ModelResponse, ModelRetry, RunContext, Tool, ToolOutput, exceptions
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models import Model, ModelRequestContext, infer_model
from pydantic_ai.providers import Provider, infer_provider_class
from pydantic_ai.usage import RunUsage, UsageLimits

from babysit.agents import budgets, choice, jobs, pauses, roles
from babysit.agents.conversations import Conversation, CutShort, Setback, excerpt
from babysit.agents.models import Job, Pause
from babysit.agents.prompts import Prompt
from babysit.agents.working_tools import EDIT
from babysit.errors import Later, Problem
from babysit.pulls import vault
from babysit.pulls.models import Site

MOST_STEPS = 60
MOST_TRIES = 3  # of one request
# Seconds that a worker sits out, rather than start the conversation afresh later
PATIENCE = 60
PATIENCE_AT_THE_START = 2
OLLAMA = "http://localhost:11434/v1"
SETTINGS: Any = {
    "max_tokens": 16_000,
    "timeout": 300,
    "max_retries": 0,  # the clients' own would tell no other job of a wait
    "cache": True,
    "anthropic_cache": True,  # marks only the conversation, which leaves three of four breakpoints for the prompt
}
BUSY = (exceptions.ModelRateLimitError, exceptions.ModelUnavailableError)
PASSING = (*BUSY, exceptions.ModelServerError, exceptions.ModelConnectionError)
T = TypeVar("T")

# The cap on tokens still holds, and the page says that the price is not known.
warnings.filterwarnings("ignore", "A `cost_limit` is set but cannot be enforced")


class NoKey(Problem):
    pass


@dataclass
class Meter:
    usage: RunUsage = field(default_factory=RunUsage)
    saved: Decimal | None = None

    def count_saving(self, response: ModelResponse) -> None:
        used = response.usage
        saved = budgets.saved_by_cache(
            response.provider_name or "",
            response.model_name or "",
            input_tokens=used.input_tokens,
            cache_read_tokens=used.cache_read_tokens,
            cache_write_tokens=used.cache_write_tokens,
            cache_write_1h_tokens=used.details.get("ephemeral_1h_input_tokens", 0),
        )
        if saved is not None:
            self.saved = (self.saved or 0) + saved

    def record(self, job: Job) -> None:
        used = self.usage
        if used.total_tokens:
            job.spends.create(tokens=used.total_tokens, cost=used.cost, cached=used.cache_read_tokens, saved=self.saved)


@dataclass
class Patience(AbstractCapability[None]):
    """Sits out a short wait, also one that another job was asked for, and tries a request again."""

    conversation: Conversation

    async def prepare_model_request(
        self, ctx: RunContext[None], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        pause = await _in_a_thread(pauses.holding, self.conversation.agent)
        if pause and pause.cause == Pause.Cause.WAIT:
            seconds = (pause.until - timezone.now()).total_seconds()
            if seconds > (PATIENCE if ctx.usage.total_tokens else PATIENCE_AT_THE_START):
                raise pauses.Paused(pause)
            await asyncio.sleep(seconds)
        return request_context

    async def on_model_request_error(
        self, ctx: RunContext[None], *, request_context: ModelRequestContext, error: Exception
    ) -> NoReturn:
        if not isinstance(error, PASSING) or request_context.attempt >= MOST_TRIES:
            raise error
        if error.retry_after is None:
            await asyncio.sleep(request_context.attempt / 2)
        else:
            await _in_a_thread(pauses.asked_to_wait, self.conversation.agent, self.conversation.site, error.retry_after)
        raise exceptions.RetryModelRequest


def work(conversation: Conversation) -> None:
    agent = conversation.agent
    site = conversation.site
    job = conversation.job
    meter = Meter()
    try:
        with contextlib.suppress(jobs.JobEnded):
            asyncio.run(_converse(model(agent, site), conversation, meter))
    except vault.OtherKey as other_key:
        raise pauses.bad_key(agent, site, str(other_key)) from None
    except NoKey:
        raise pauses.bad_key(agent, site, _where_to_put_a_key(agent)) from None
    except (exceptions.UsageLimitExceeded, exceptions.RunTimedOut) as limit:
        raise pauses.at_limit(job, f"{_brief(limit)}.") from None
    except exceptions.ModelContextWindowExceededError:
        raise CutShort(Setback.TOO_LONG) from None
    except exceptions.OutputTokenLimitExceeded:
        raise CutShort(Setback.CUT_OFF) from None
    except exceptions.ModelAPIError as error:
        raise _pause(agent, site, error) from None
    except exceptions.UnexpectedModelBehavior as error:
        with contextlib.suppress(jobs.JobEnded):
            jobs.give_up(job, conversation.role, f"The model gave no usable result. {_brief(error)}")
    finally:
        meter.record(job)


def greet(agent: str, site: Site) -> None:
    """Raises a Problem unless the model answers."""
    try:
        asyncio.run(Agent(model(agent, site)).run("Say OK.", model_settings={"max_tokens": 64}, timeout=30))
    except exceptions.AgentRunError as error:
        raise Problem(f"{agent} did not answer. Check its name, key and address. {_brief(error)}") from None


def model(agent: str, site: Site) -> Model:
    def provider(name: str) -> Provider[Any]:
        key = choice.key_for(agent, site)
        options = {"api_key": key} if key else {}
        if name == "ollama":
            options["base_url"] = os.environ.get("OLLAMA_BASE_URL") or OLLAMA
        try:
            return infer_provider_class(name)(**options)
        except exceptions.UserError:
            raise NoKey(f"{agent} has no key. {_where_to_put_a_key(agent)}") from None

    return infer_model(agent, provider)


def _pause(agent: str, site: Site, error: exceptions.ModelAPIError) -> Later:
    is_forbidden = isinstance(error, exceptions.ModelHTTPError) and error.status_code == 403
    never_arrived = isinstance(error, exceptions.ModelConnectionError) and error.phase == "connect"
    if isinstance(error, exceptions.ModelQuotaExceededError):
        return pauses.spent_balance(agent, site)
    if isinstance(error, exceptions.ModelNotFoundError) or is_forbidden:
        return pauses.no_such_model(agent, site)
    if isinstance(error, exceptions.ModelAuthenticationError):
        return pauses.bad_key(agent, site, _where_to_put_a_key(agent))
    if error.retry_after is not None:
        return pauses.asked_to_wait(agent, site, error.retry_after)
    if isinstance(error, BUSY) or never_arrived:
        return pauses.outage(agent, site, _brief(error))
    return pauses.failed(agent, _brief(error))


def _where_to_put_a_key(agent: str) -> str:
    variable = choice.key_variable(agent)
    if os.environ.get(variable):
        return f"Set {variable} to another, and start Babysit again."
    return f"Set {variable}, or save a key for it on the Set-up page."


async def _converse(model: Model, conversation: Conversation, meter: Meter) -> None:
    job = conversation.job
    role = conversation.role

    def hand_in(result: Any) -> str:
        with _on_another_thread():
            try:
                jobs.submit(job, role, result.model_dump(mode="json", exclude_unset=True))
            except jobs.JobEnded:
                raise
            except Problem as problem:
                raise ModelRetry(str(problem)) from None
        return "Accepted."

    hand_in.__annotations__["result"] = role.result
    agent = Agent(
        model,
        output_type=ToolOutput(hand_in, name="final_result", description="Hand in the result.", strict=False),
        tools=[_offer(job, role, tool.describe()) for tool in role.tools],
        retries=2 * jobs.MOST_REFUSALS,
        capabilities=[Patience(conversation)],
        model_settings=SETTINGS,
    )
    left = conversation.allowance
    caps = UsageLimits(request_limit=MOST_STEPS, total_tokens_limit=left.tokens, cost_limit=left.cost)
    prompt = conversation.prompt
    opening = _with_breakpoints(prompt) if model.profile.get("supports_cache") else prompt.text
    async with agent, agent.iter(opening, usage=meter.usage, usage_limits=caps, timeout=left.seconds) as run:
        async for step in run:
            if not Agent.is_call_tools_node(step):
                continue
            meter.count_saving(step.model_response)
            if step.model_response.finish_reason == "length":
                await _in_a_thread(_make_whole_edits, job, role, step.model_response)
                raise CutShort(Setback.CUT_OFF)


def _make_whole_edits(job: Job, role: roles.Role, cut_off: ModelResponse) -> None:
    """Never the reply's last part: half of a file can still be valid JSON."""
    editing = {tool.name for tool in EDIT}
    for call in cut_off.tool_calls:
        if call.tool_name in editing and call is not cut_off.parts[-1]:
            with contextlib.suppress(Problem):  # the next conversation sees which edits were made
                jobs.call(job, role, call.tool_name, call.args_as_dict())


def _with_breakpoints(prompt: Prompt) -> list[str | CachePoint]:
    """What all pull requests share is kept for an hour, since comments come in bursts with long gaps between."""
    parts: list[str | CachePoint] = [f"{prompt.role}\n\n", CachePoint(ttl="1h")]
    if prompt.repository:
        parts += [f"{prompt.repository}\n\n", CachePoint(ttl="1h")]
    if prompt.pull:
        parts += [f"{prompt.pull}\n\n", CachePoint(ttl="5m")]
    return [*parts, prompt.job]


def _offer(job: Job, role: roles.Role, tool: dict[str, Any]) -> Tool[None]:
    def use(**arguments: Any) -> dict[str, Any]:
        with _on_another_thread():
            try:
                return jobs.call(job, role, tool["name"], arguments)
            except jobs.JobEnded:
                raise
            except Problem as problem:
                return {"error": str(problem)}

    # In the order given, so that a run sees the edits that were asked for before it.
    offered: Tool[None] = Tool.from_schema(use, tool["name"], tool["description"], tool["parameters"], sequential=True)
    offered.strict = False  # strict schemas cannot hold a map of files
    return offered


async def _in_a_thread(function: Callable[..., T], *arguments: Any) -> T:
    """The ORM refuses to run in an event loop."""
    return await asyncio.to_thread(_on_another_thread()(function), *arguments)


@contextlib.contextmanager
def _on_another_thread() -> Iterator[None]:
    try:
        yield
    finally:
        connection.close()


def _brief(error: Exception) -> str:
    return excerpt(str(error).partition(". Consider")[0])
