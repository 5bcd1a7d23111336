"""`babysit mcp` in a process of its own, used through the official client."""

import asyncio
import json
import threading

import pytest
from mcp import Client, StdioServerParameters

from babysit.agents import mcp_tools
from tests.support import sandboxes
from tests.support.sample import ADD

CITATION = {"path": "calc.py", "line": 2, "code": ADD.code}
CANDIDATE = {"verdict": "candidate", "hypothesis": "add(2, 3) gives -1", "severity": "major", "citations": [CITATION]}


@pytest.fixture
def connect(installation, pull):
    sandboxes.require("bubblewrap")
    ADD.raise_on(pull)
    installation.watch(pull)

    def connect(*flags):
        command, *arguments = map(str, [*installation.program, "mcp", *flags])
        return Client(StdioServerParameters(command=command, args=arguments, env=installation.env))

    return connect


async def names(client):
    return [tool.name for tool in (await client.list_tools()).tools]


async def answer(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result.content
    return json.loads(result.content[0].text)


async def error(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert result.is_error
    return result.content[0].text


def test_an_agent_works_the_queue_and_is_sent_to_a_person(connect, pull):
    async def work():
        async with connect() as client:
            assert await names(client) == ["next", "call", "submit", "status"]
            assert "There is no tool 'approve'" in await error(client, "approve")
            assert "There is no job 99" in await error(client, "call", job=99, tool="list_files")
            assert "job: Field required" in await error(client, "submit", result={})
            assert "is not watched" in await error(client, "status", url=f"{pull.url}0")

            job = (await answer(client, "next", url=pull.url))["job"]
            assert "was not read in this job" in await error(client, "submit", job=job, result=CANDIDATE)
            await answer(client, "call", job=job, tool="read_file", arguments={"path": "calc.py", "line": 2})
            await answer(client, "submit", job=job, result=CANDIDATE)

            job = (await answer(client, "next", role="prove"))["job"]
            slow = ADD.proof | {"command": f"sleep 0.5; {ADD.proof['command']}"}
            proving = asyncio.create_task(answer(client, "submit", job=job, result=slow))
            await asyncio.sleep(0.1)
            await answer(client, "status", url=pull.url)
            assert not proving.done(), "a long check holds up other calls"
            await proving
            return await answer(client, "status", url=pull.url)

    status = asyncio.run(work())
    assert [finding["outcome"] for finding in status["findings"]] == ["reproduced"]
    assert status["authorize_url"].endswith(f"/acme/widgets/pull/{pull.number}/authorize/")


def test_one_jobs_tools_and_nothing_else(connect, installation):
    job = installation.next()

    async def work():
        async with connect("--job", job["job"]) as client:
            assert await names(client) == [*(tool["name"] for tool in job["tools"]), "final_result"]
            assert "There is no tool 'next'" in await error(client, "next")
            await answer(client, "read_file", path="calc.py", line=2)
            assert (await answer(client, "final_result", **CANDIDATE))["accepted"]
            assert "is done already" in await error(client, "list_files")

    asyncio.run(work())
    assert installation.next()["role"] == "prove"
    assert "is over" in installation.attempt("mcp", "--job", job["job"], input="").stderr


def test_a_long_call_reports_progress(monkeypatch):
    monkeypatch.setattr(mcp_tools, "PROGRESS_SECONDS", 0.01)
    heard = threading.Event()
    slow = mcp_tools.Offer("slow", "Waits.", {"type": "object"}, lambda _: {"heard": heard.wait(10)})

    async def hear(*_):
        heard.set()

    async def work():
        async with Client(mcp_tools.server_of([slow])) as client:
            return await client.call_tool("slow", progress_callback=hear)

    assert json.loads(asyncio.run(work()).content[0].text) == {"heard": True}
