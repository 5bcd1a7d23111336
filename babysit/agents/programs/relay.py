"""What a program starts as its MCP server: a pipe to the socket on which Babysit serves the tools.

It runs as a script, with the standard library alone.
"""

import os
import socket
import sys
import threading


def relay(path: str) -> None:
    with socket.socket(socket.AF_UNIX) as babysit:
        babysit.connect(path)
        threading.Thread(target=_send, args=[babysit], daemon=True).start()
        while True:
            answer = babysit.recv(65536)
            if not answer:
                return
            sys.stdout.buffer.write(answer)
            sys.stdout.buffer.flush()


def _send(babysit: socket.socket) -> None:
    while True:
        request = os.read(0, 65536)
        if not request:
            break
        babysit.sendall(request)
    os._exit(0)  # the program has gone, so nobody waits for an answer


if __name__ == "__main__":
    relay(sys.argv[1])
