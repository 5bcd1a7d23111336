"""Failures to order."""

import random
import threading
from dataclasses import dataclass
from typing import Literal

from babysit.demo.github.wire import Request, Response, respond

# status: that HTTP status.  drop: no answer.  hang: silence, then no answer.  drip: a body that crawls.
# errors: 200 with GraphQL errors.  secondary: the secondary rate limit.  garbage: 200 that is not JSON.
How = Literal["status", "drop", "hang", "drip", "errors", "secondary", "garbage"]


@dataclass
class Fault:
    match: str = ""
    status: int = 502
    times: int | None = 1  # None is for ever
    skip: int = 0
    after: bool = False
    how: How = "status"
    seconds: float = 60  # the length of a hang, or the secondary limit's Retry-After
    message: str = "Sample failure"

    def strikes(self, request: Request) -> bool:
        if self.times == 0 or self.match not in str(request) or (self.after and not request.is_write):
            return False
        if self.skip:
            self.skip -= 1
            return False
        if self.times:
            self.times -= 1
        return True

    def response(self, stopping: threading.Event) -> Response:
        match self.how:
            case "status":
                return respond({"message": self.message}, self.status)
            case "errors":
                return respond({"data": None, "errors": [{"message": self.message}]})
            case "secondary":
                said = {"message": "You have exceeded a secondary rate limit."}
                return respond(said, 403, {"Retry-After": f"{self.seconds:.0f}"})
            case "garbage":
                return Response(200, b"<html>Sample proxy page</html>", {"Content-Type": "text/html"})
            case "drip":
                return Response(200, b" " * 100_000, drip=True)
            case "hang":
                stopping.wait(self.seconds)
        raise ConnectionAbortedError


def by_chance(chance: random.Random, request: Request) -> Fault:
    after = request.is_write and chance.random() < 0.5
    return Fault(how="drop" if chance.random() < 0.5 else "status", after=after)
