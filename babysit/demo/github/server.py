"""HTTP on loopback. It knows nothing of GitHub."""

import gzip
import socketserver
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from typing import Any

from babysit.demo.github.wire import Request, Response

DRIP_SECONDS = 0.02


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, port: int, answer: Callable[[Request], Response], stopping: threading.Event) -> None:
        """`answer` may raise ConnectionError to drop the connection."""
        super().__init__(("127.0.0.1", port), _Handler)
        self.answer = answer
        self.stopping = stopping

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # dropped on purpose, or its client was killed
            super().handle_error(request, client_address)

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self) -> None:
        self.stopping.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _serve(self) -> None:
        if self.server.stopping.is_set():  # a connection that was kept alive outlives the listener
            raise ConnectionAbortedError
        response = self.server.answer(Request(self.command, self.path, self.headers, self._body()))
        self.send_response(response.status)
        for name, value in {**response.headers, "Content-Length": str(len(response.body))}.items():
            self.send_header(name, value)
        self.end_headers()
        if response.drip:
            self._drip(response.body)
        else:
            self.wfile.write(response.body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") == "chunked":
            body = b"".join(iter(self._chunk, b""))
        else:
            length = int(self.headers.get("Content-Length", 0))
            if len(body := self.rfile.read(length)) < length:
                raise ConnectionAbortedError
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def _chunk(self) -> bytes:
        chunk = self.rfile.read(int(self.rfile.readline() or b"0", 16))
        self.rfile.readline()
        return chunk

    def _drip(self, body: bytes) -> None:
        for byte in body:
            if self.server.stopping.wait(DRIP_SECONDS):
                raise ConnectionAbortedError
            self.wfile.write(bytes([byte]))
