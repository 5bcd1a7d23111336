"""The real Claude Code and Codex, fetched from npm on first use, and run only where there is no network."""

import base64
import contextlib
import json
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from babysit.home import locked

CHECKOUT = Path(__file__).parents[2]
CACHE = CHECKOUT / ".cache"
OWN_HOME = Path.home()
PACKAGES = {  # the package, its version, and where its program is under node_modules
    "claude": ("@anthropic-ai/claude-code", "2.1.358", "@anthropic-ai/claude-code-linux-*/claude"),
    "codex": ("@openai/codex", "0.177.3", "@openai/codex-linux-*/vendor/*/bin/codex"),
}
SIGN_IN = "sample-subscription"


def installed(name):
    package, version, program = PACKAGES[name]
    folder = CACHE / f"{package.partition('/')[2]}-{version}"
    with locked(CACHE / f"{folder.name}.lock"):
        if not folder.exists():
            shutil.rmtree(part := CACHE / f"{folder.name}.part", ignore_errors=True)
            flags = ["--silent", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", part]
            subprocess.run(["npm", "install", *flags, f"{package}@{version}"], check=True, timeout=900)
            part.rename(folder)
    return min((folder / "node_modules").glob(program))


class Confined:
    """Stands in `bin` for each program, and runs it in a namespace whose loopback has only the scripted model."""

    def __init__(self, folder, model):
        self.model, self.home, self.bin, self.log = model, folder / "user", folder / "bin", folder / "starts"
        for each in (self.home / ".claude", self.home / ".codex", self.bin):
            each.mkdir(parents=True)
        (self.home / ".codex/config.toml").write_text(
            f'openai_base_url = "{model.url}"\nchatgpt_base_url = "{model.url}"\n'
        )

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()  # a socket's path must be short
        self._door = socket.create_server(f"{self._folder.name}/door", family=socket.AF_UNIX)
        self._listeners = [self._door]
        _accept(self._door, self._adopt)
        return self

    def __exit__(self, *_):
        for listener in self._listeners:
            listener.shutdown(socket.SHUT_RDWR)
            listener.close()
        self._folder.cleanup()

    @property
    def starts(self):
        """What each start of a program was given."""
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def install(self, name):
        temporary = tempfile.gettempdir()
        venv = Path(sys.prefix).resolve()  # bubblewrap mounts nothing on a link
        argv = [shutil.which("bwrap"), "--unshare-net", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev"]
        argv += ["--tmpfs", "/run", "--tmpfs", OWN_HOME, "--bind", temporary, temporary]
        argv += [word for kept in (sys.base_prefix, venv, CHECKOUT) for word in ("--ro-bind", kept, kept)]
        argv += [sys.executable, "-I", Path(__file__).with_name("doorway.py")]
        argv += [self._door.getsockname(), self.model.server_port, self.log, installed(name)]
        plainly = "--disable=enable_request_compression" if name == "codex" else ""  # the model cannot read zstd
        self.write(name, f'exec {shlex.join(map(str, argv))} "$@" {plainly}')

    def write(self, name, script):
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def sign_in(self):
        """Leave what each program keeps of a subscription's sign-in, made up."""
        oauth = {"accessToken": SIGN_IN, "refreshToken": "sample", "expiresAt": 2**42, "scopes": ["user:inference"]}
        (self.home / ".claude/.credentials.json").write_text(json.dumps({"claudeAiOauth": oauth}))
        claims = base64.urlsafe_b64encode(b'{"email": "sample@example.com"}').decode().rstrip("=")
        tokens = {"id_token": f"e30.{claims}.sample", "access_token": SIGN_IN, "refresh_token": "sample"}
        auth = {"auth_mode": "chatgpt", "tokens": tokens | {"account_id": "sample"}}
        (self.home / ".codex/auth.json").write_text(json.dumps(auth | {"last_refresh": "2100-01-01T00:00:00Z"}))

    def _adopt(self, visitor, _):
        with visitor:
            listener = socket.socket(fileno=socket.recv_fds(visitor, 1, 1)[1][0])
        self._listeners.append(listener)
        _accept(listener, self.model.process_request)


def _accept(listener, handle):
    def loop():
        with contextlib.suppress(OSError):
            while True:
                handle(*listener.accept())

    threading.Thread(target=loop, daemon=True).start()
