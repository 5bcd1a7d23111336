"""A scripted model on loopback. It speaks OpenAI's chat protocol, so jobs take the same path as with a real one."""

import json
import re
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

Step = tuple[str, dict[str, Any]]  # a tool and its arguments
Script = Callable[[str, list[Any]], Step]  # from the brief and the tools' answers so far


class ScriptedModel(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, script: Script) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.url = f"http://127.0.0.1:{self.server_port}"

    def start(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.2], daemon=True).start()
        return self

    def respond(self, path: str, request: dict[str, Any]) -> tuple[int, str, str]:
        """The status, the content type and the body."""
        message: dict[str, Any] = {"role": "assistant", "content": "OK."}
        if request.get("tools"):
            brief = next(each["content"] for each in request["messages"] if each["role"] == "user")
            answers = [parsed(each["content"]) for each in request["messages"] if each["role"] == "tool"]
            name, arguments = self.script(brief, answers)
            function = {"name": name, "arguments": json.dumps(arguments)}
            call = {"id": f"call_{len(answers)}", "type": "function", "function": function}
            message = {"role": "assistant", "content": None, "tool_calls": [call]}
        tokens = len(json.dumps(request)) // 4
        completion = {
            "id": "scripted",
            "object": "chat.completion",
            "created": 1,
            "model": request["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": tokens, "completion_tokens": 50, "total_tokens": tokens + 50},
        }
        return 200, "application/json", json.dumps(completion)


def role_in(brief: str) -> str:
    """The heading need not be first: what jobs share can stand before it."""
    return str(re.findall(r"(?m)^# Babysit job \d+: (\w+)", brief)[0])


def parsed(answer: str) -> Any:
    try:
        return json.loads(answer)
    except ValueError:
        return answer


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, kind, body = self.server.respond(self.path, request)
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass
