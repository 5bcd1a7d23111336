"""Offering plain functions as MCP tools, on the official SDK."""

import asyncio
import itertools
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

import anyio
from django.db import connection
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from babysit import logs
from babysit.agents.roles import Role
from babysit.errors import Problem

SERVER = "babysit"
RESULT_TOOL = "final_result"
PROGRESS_SECONDS = 10
# Claude Code otherwise puts a long answer in a file, which an agent without tools of its own cannot read.
WHOLE_ANSWERS = {"anthropic/maxResultSizeChars": 500_000}

Json = dict[str, Any]


@dataclass(frozen=True)
class Offer:
    name: str
    description: str
    parameters: Json
    use: Callable[[Json], Json]


def of_role(role: Role, call: Callable[[str, Json], Json], submit: Callable[[Json], Json]) -> list[Offer]:
    """A role's tools by their own names, and one that hands in the result."""
    offers = [Offer(**tool.describe(), use=partial(call, tool.name)) for tool in role.tools]
    hand_in = Offer(RESULT_TOOL, "Hand in the result.", role.result.model_json_schema(), submit)
    return [*offers, hand_in]


def serve(offers: Sequence[Offer], instructions: str = "", streams: tuple[IO[str], IO[str]] | None = None) -> None:
    """Serve one client until it leaves: on standard input and output, unless other streams are given."""
    server = server_of(offers, instructions)

    async def converse() -> None:
        async with stdio_server(*map(anyio.wrap_file, streams or ())) as (read, write):
            await server.run(read, write, server.create_initialization_options())

    asyncio.run(converse())


def server_of(offers: Sequence[Offer], instructions: str = "") -> Server[Any]:
    named = {offer.name: offer for offer in offers}

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe(offer) for offer in offers])

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in named:
            return _answer(f"There is no tool {call.name!r}. The tools are: {', '.join(named)}.", failed=True)
        # On a thread: the ORM refuses to run in an event loop, and checking a proof takes minutes.
        answer = asyncio.create_task(asyncio.to_thread(_use, named[call.name], call.arguments or {}))
        for beat in itertools.count(1):
            done, _ = await asyncio.wait([answer], timeout=PROGRESS_SECONDS)
            if done:
                break
            await context.session.report_progress(beat, message="Still working.")
        return answer.result()

    return Server(SERVER, instructions=instructions or None, on_list_tools=list_tools, on_call_tool=call_tool)


def _describe(offer: Offer) -> types.Tool:
    return types.Tool(
        name=offer.name, description=offer.description, input_schema=offer.parameters, _meta=WHOLE_ANSWERS
    )


def _use(offer: Offer, arguments: Json) -> types.CallToolResult:
    try:
        return _answer(json.dumps(offer.use(arguments), ensure_ascii=False))
    except Problem as problem:
        return _answer(logs.scrub(str(problem)), failed=True)
    finally:
        connection.close()


def _answer(text: str, *, failed: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)
