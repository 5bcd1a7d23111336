"""A job's tools, served from this process on a private socket.

The tools need the database and the GitHub token. Served from here, neither has to pass through the program.
"""

import contextlib
import socket
import socketserver
import sys
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from babysit.agents import mcp_tools
from babysit.agents.programs import relay


@contextlib.contextmanager
def serving(offers: Sequence[mcp_tools.Offer], folder: Path) -> Iterator[list[str]]:
    """Yields the command that is an MCP server for these tools. On leaving, a call under way is waited for."""
    path = str(folder / "tools")
    clients: list[socket.socket] = []

    def converse(client: socket.socket, *_: Any) -> Any:
        clients.append(client)
        with (
            contextlib.suppress(OSError),
            client.makefile("r", encoding="utf-8", errors="replace") as requests,
            client.makefile("w", encoding="utf-8") as answers,
        ):
            try:
                mcp_tools.serve(offers, streams=(requests, answers))
            except* OSError:
                pass  # the program was stopped in the middle of a call

    with socketserver.ThreadingUnixStreamServer(path, converse) as server:
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield [sys.executable, "-I", "-S", relay.__file__, path]
        finally:
            server.shutdown()
            for client in clients:
                with contextlib.suppress(OSError):
                    client.shutdown(socket.SHUT_RDWR)
