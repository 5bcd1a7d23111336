"""Running git so that nothing from a repository, or from the user's own configuration, takes effect."""

import base64
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from babysit import limits, process
from babysit.errors import Problem

INHERITED = {"PATH", "TMPDIR", "GIT_SSL_CAINFO", "SSL_CERT_FILE", "SSL_CERT_DIR", "HTTPS_PROXY", "NO_PROXY"}
CONFIG = {
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    "gc.auto": "0",
    "gpg.format": "ssh",
    "maintenance.auto": "false",
    "http.followRedirects": "false",  # the token must not travel to another host
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
    "protocol.allow": "never",
    "protocol.http.allow": "always",
    "protocol.https.allow": "always",
}


class GitError(Problem):
    pass


@dataclass(frozen=True)
class Remote:
    url: str
    token: str = field(repr=False)


def run(
    folder: Path,
    *args: str,
    remote: Remote | None = None,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    max_bytes: int = 64 * limits.MB,
) -> process.Finished:
    config = dict(CONFIG)
    if remote:
        # Through the environment: other users of the machine can read arguments.
        basic = base64.b64encode(f"x-access-token:{remote.token}".encode()).decode()
        config["http.extraHeader"] = f"Authorization: Basic {basic}"
    variables = {name: value for name, value in os.environ.items() if name.upper() in INHERITED}
    variables |= {
        "GIT_DIR": str(folder),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_NO_REPLACE_OBJECTS": "1",
        "GIT_CONFIG_COUNT": str(len(config)),
        "LC_ALL": "C",
        **(env or {}),
    }
    for index, (key, value) in enumerate(config.items()):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    seconds = 1800 if remote else 120
    return process.run(["git", *args], env=variables, stdin=stdin, seconds=seconds, max_bytes=max_bytes, cwd=folder)
