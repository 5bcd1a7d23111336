"""Requests and responses, as the handlers see them."""

import json
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.message import Message
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl

Json = dict[str, Any]

REST = "/api/v3"
GRAPHQL = "/api/graphql"


@dataclass(frozen=True)
class Request:
    method: str
    target: str  # the path with its query
    headers: Message
    body: bytes

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.target.partition("?")[2]))

    @property
    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body.decode(errors="replace")))

    @cached_property
    def json(self) -> Json:
        try:
            document = json.loads(self.body)
        except ValueError:
            return {}
        return document if isinstance(document, dict) else {}

    @property
    def is_git(self) -> bool:
        return bool(re.match(r"/[^/]+/[^/]+/(info/refs|git-(upload|receive)-pack)$", self.path))

    @property
    def is_write(self) -> bool:
        if self.path == GRAPHQL:
            return str(self.json.get("query")).lstrip().startswith("mutation")
        # Before a large push, git probes the server with an empty list of commands.
        is_probe = self.is_git and self.body == b"0000"
        return self.method != "GET" and not self.path.endswith("/git-upload-pack") and not is_probe

    def __str__(self) -> str:
        operation = self.json.get("operationName") if self.path == GRAPHQL else None
        return f"{self.method} {self.target} {operation or ''}".rstrip()


@dataclass
class Response:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    drip: bool = False  # send the body a byte at a time


class Refusal(Exception):
    """Ends a request early with this response."""

    def __init__(self, response: Response) -> None:
        self.response = response


def respond(document: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    kind = {"Content-Type": "application/json; charset=utf-8"}
    return Response(status, json.dumps(document).encode(), kind | (headers or {}))


def refuse(status: int, message: str, *details: str) -> Refusal:
    errors = {"errors": [{"code": "custom", "message": each} for each in details]} if details else {}
    return Refusal(respond({"message": message, **errors}, status))


def stamp(time: datetime | None) -> str | None:
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if time else None
