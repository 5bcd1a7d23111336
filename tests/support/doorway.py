"""Runs inside a network namespace: opens the model's port there, hands it to the test, and becomes the program."""

import json
import os
import socket
import sys
from pathlib import Path

door, port, log, *argv = sys.argv[1:]
assert [name for _, name in socket.if_nameindex()] == ["lo"], "the programs must never see a network"

files = "".join(file.read_text() for file in Path.cwd().parent.rglob("*") if file.is_file())
start = {"argv": argv, "env": dict(os.environ), "files": files, "folder": list(map(str, Path.cwd().iterdir()))}
with Path(log).open("a") as file:
    print(json.dumps(start | {"pid": os.getpid()}), file=file)

with socket.create_server(("127.0.0.1", int(port))) as listener, socket.socket(socket.AF_UNIX) as test:
    test.connect(door)
    socket.send_fds(test, [b"."], [listener.fileno()])
os.execv(argv[0], argv)
