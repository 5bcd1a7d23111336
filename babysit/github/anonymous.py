"""Calls that carry no token, since they are how one is had."""

from babysit.github.address import Server
from babysit.github.transport import Limits, Response, Transport

LIMITS = Limits(seconds=20, max_bytes=2**20)


def post(server: Server, url: str, form: str | None = None) -> Response:
    with Transport(server) as transport:
        return transport.exchange("POST", url, token="", limits=LIMITS, body=form)
