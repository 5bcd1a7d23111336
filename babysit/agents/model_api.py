"""Working a job with a model's API."""

import asyncio
import contextlib
import os
import warnings
from collections.abc import Iterator
from typing import Any

from babysit.agents import pauses

os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")

from django.db import connection
from pydantic_ai import Agent, CachePoint, ModelRetry, Tool, ToolOutput, exceptions
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider_class
from pydantic_ai.usage import RunUsage, UsageLimits

from babysit import logs
from babysit.agents import jobs, roles
from babysit.agents.models import Job
from babysit.agents.prompts import Prompt
from babysit.errors import Problem, Stuck
from babysit.pulls.models import Site
from babysit.text import one_line

MOST_STEPS = 60
OLLAMA = "http://localhost:11434/v1"

# The cap on tokens still holds, and the page says that the price is not known.
warnings.filterwarnings("ignore", "A `cost_limit` is set but cannot be enforced")


def work(agent: str, job: Job, role: roles.Role, prompt: Prompt, site: Site) -> None:
    usage = RunUsage()
    try:
        with contextlib.suppress(jobs.JobEnded):
            asyncio.run(_converse(model(agent, site), job, role, prompt, site, usage))
    except (exceptions.UsageLimitExceeded, exceptions.RunTimedOut) as limit:
        raise pauses.at_limit(job, f"{_brief(limit)}.") from None
    except exceptions.ModelContextWindowExceededError:
        raise Stuck(f"Job {job.pk} does not fit the model's context. Choose another, or work it yourself.") from None
    except exceptions.ModelAPIError as error:
        raise pauses.outage(agent, _brief(error)) from None
    except exceptions.UnexpectedModelBehavior as error:
        with contextlib.suppress(jobs.JobEnded):
            jobs.give_up(job, role, f"The model gave no usable result. {_brief(error)}")
    finally:
        if usage.total_tokens:
            job.spends.create(tokens=usage.total_tokens, cost=usage.cost)


def greet(agent: str, site: Site) -> None:
    """Raises a Problem unless the model answers."""
    try:
        asyncio.run(Agent(model(agent, site)).run("Say OK.", model_settings={"max_tokens": 64}, timeout=30))
    except exceptions.AgentRunError as error:
        raise Problem(f"{agent} did not answer. Check its name, key and address. {_brief(error)}") from None


def model(agent: str, site: Site) -> Model:
    def provider(name: str) -> Provider[Any]:
        variable = f"{name.removesuffix('-chat').upper()}_API_KEY"
        key = logs.conceal(os.environ.get(variable) or site.agent_key)
        options = {"api_key": key} if key else {}
        if name == "ollama":
            options["base_url"] = os.environ.get("OLLAMA_BASE_URL") or OLLAMA
        try:
            return infer_provider_class(name)(**options)
        except exceptions.UserError:
            raise pauses.outage(agent, f"It has no key. Set {variable}, or save one on the Set-up page.") from None

    return infer_model(agent, provider)


async def _converse(model: Model, job: Job, role: roles.Role, prompt: Prompt, site: Site, usage: RunUsage) -> None:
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
    output = ToolOutput(hand_in, name="final_result", description="Hand in the result.", strict=False)
    tools = [_offer(job, role, tool.describe()) for tool in role.tools]
    agent = Agent(model, output_type=output, tools=tools, retries=2 * jobs.MOST_REFUSALS)
    caps = UsageLimits(request_limit=MOST_STEPS, total_tokens_limit=site.job_tokens, cost_limit=site.job_cost)
    # `anthropic_cache` marks only the conversation, which leaves three of the four breakpoints for the prompt.
    options: Any = {"max_tokens": 16_000, "timeout": 300, "cache": True, "anthropic_cache": True}
    opening = _with_breakpoints(prompt) if model.profile.get("supports_cache") else prompt.text
    async with agent:
        await agent.run(opening, usage=usage, usage_limits=caps, model_settings=options, timeout=pauses.JOB_SECONDS)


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


@contextlib.contextmanager
def _on_another_thread() -> Iterator[None]:
    try:
        yield
    finally:
        connection.close()


def _brief(error: Exception) -> str:
    return logs.scrub(one_line(str(error).partition(". Consider")[0], 300))
