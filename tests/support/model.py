"""The scripted model, also speaking Anthropic's protocol and OpenAI's Responses API."""

import json
import time

from babysit.demo.model import ScriptedModel, parsed
from tests.support.prompt_cache import PromptCache, TooManyBreakpoints, blocks


class CutOff(dict):
    """A step's arguments, in a reply that reached the limit on its length. Only Anthropic's protocol has it."""


class Model(ScriptedModel):
    def __init__(self, script, clock=time.time):
        """`clock` gives the seconds by which the prompt cache's entries expire."""
        super().__init__(script)
        self.cache = PromptCache(clock)
        self.totals = self.cache.totals  # of the requests in Anthropic's protocol
        self.requests = []
        self.outage = 0  # a status to answer with instead
        self.error = {"type": "api_error", "message": "Sample outage"}  # and what that answer says
        self.retry_after = ""
        self.authorizations = set()
        self.RequestHandlerClass = type("Handler", (_ForPrograms, self.RequestHandlerClass), {})

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def respond(self, path, request):
        if "model" not in request:  # the programs also ask about the account
            return 404, "application/json", "{}"
        self.requests.append((path, request))
        if self.outage:
            return self.outage, "application/json", json.dumps({"type": "error", "error": self.error})
        if "/messages" in path:
            return self._anthropic(request)
        return self._responses(request) if "/responses" in path else super().respond(path, request)

    def _anthropic(self, request):
        try:
            usage = self.cache.usage(request) | {"output_tokens": 50}
        except TooManyBreakpoints:
            error = {"type": "invalid_request_error", "message": "A maximum of 4 blocks with cache_control"}
            return 400, "application/json", json.dumps({"error": error})
        told = [block for each in request["messages"] if each["role"] == "user" for block in blocks(each["content"])]
        answers = [parsed(_text(block)) for block in told if block["type"] == "tool_result"]
        brief = "\n".join(block["text"] for block in told if block["type"] == "text")
        name, arguments = self.script(brief, answers) if request.get("tools") else (None, "OK.")
        message = {"type": "message", "role": "assistant", "model": request["model"], "usage": usage}
        message["id"] = f"msg_{len(self.requests)}"
        if name:
            block = {"type": "tool_use", "id": f"toolu_{len(answers)}", "input": {}}
            block["name"] = next((each for each in offered(request) if each.endswith(f"__{name}")), name)
            whole, delta = {"input": arguments}, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        else:
            block, whole, delta = (
                {"type": "text", "text": ""},
                {"text": arguments},
                {"type": "text_delta", "text": arguments},
            )
        stop = {"stop_reason": "tool_use" if name else "end_turn"}
        if isinstance(arguments, CutOff):
            stop = {"stop_reason": "max_tokens"}
        if not request.get("stream"):
            return 200, "application/json", json.dumps(message | stop | {"content": [block | whole]})
        return _stream(
            {"type": "message_start", "message": message | {"content": []}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": usage},
            {"type": "message_stop"},
        )

    def _responses(self, request):
        brief = "\n".join(_text(item) for item in request["input"] if item.get("role") == "user")
        outputs = (item for item in request["input"] if item.get("type") == "function_call_output")
        answers = [parsed(_text({"content": item["output"]})) for item in outputs]
        name, arguments = self.script(brief, answers)
        ids = {"id": f"fc_{len(answers)}", "call_id": f"call_{len(answers)}"}
        item = {"type": "function_call", "name": name, "arguments": json.dumps(arguments), "status": "completed", **ids}
        if f"mcp__babysit__{name}" in offered(request):
            item["namespace"] = "mcp__babysit"
        if not name:
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": arguments}]}
        response = {"id": "scripted", "object": "response", "created_at": 1, "model": request["model"]}
        response |= {"status": "completed", "output": [item], "tools": [], "tool_choice": "auto"}
        response["usage"] = {"input_tokens": 1000, "output_tokens": 50, "total_tokens": 1050}
        if not request.get("stream"):
            return 200, "application/json", json.dumps(response)
        return _stream(
            {"type": "response.created", "response": response | {"status": "in_progress", "output": []}},
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": response},
        )


class _ForPrograms:
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.send_error(426 if self.headers["Upgrade"] else 404)  # on 426, Codex gives up WebSockets at once

    def do_POST(self):
        self.server.authorizations.add(self.headers["Authorization"] or self.headers["X-Api-Key"])
        super().do_POST()

    def send_response(self, code, message=None):
        super().send_response(code, message)
        if code == self.server.outage and self.server.retry_after:
            self.send_header("Retry-After", self.server.retry_after)


def offered(request):
    """The name of every tool in a request, wherever it is declared."""
    tools = [tool for part in (request, *request.get("input", ())) for tool in part.get("tools") or ()]
    return {name for tool in tools for name in _names(tool)}


def _names(tool):
    name = tool.get("name") or tool["type"]
    if "tools" not in tool:
        return [name]
    return [f"{name}__{inner['name']}" if name.startswith("mcp__") else inner["name"] for inner in tool["tools"]]


def _text(message):
    return "".join(block.get("text", "") for block in blocks(message["content"]))


def _stream(*events):
    return 200, "text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
