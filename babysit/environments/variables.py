"""A recipe's environment variables."""

import re
import shlex
from collections.abc import Iterable, Mapping

NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# The sandbox and the set-up depend on these.
RESERVED = re.compile(r"WORK|DEPS|BUILT|REPORTS|HOME|TMPDIR|PATH|VIRTUAL_ENV")
# These tell a package manager where to install, which is decided here.
OF_INSTALLERS = re.compile(r"(UV|PIP|POETRY|PDM|PIPENV|TOX|RUSTUP)_\w+|TOXENV|CARGO_HOME|GOPATH|GOPROXY|GOTOOLCHAIN")
ROOT = "$WORK"


def is_settable(name: str) -> bool:
    return bool(NAME.fullmatch(name)) and not RESERVED.fullmatch(name)


def usable(env: Mapping[str, str]) -> dict[str, str]:
    """Those of a workflow that make sense in a sandbox."""
    return {name: value for name, value in env.items() if is_settable(name) and not OF_INSTALLERS.fullmatch(name)}


def quoted(value: str) -> str:
    """As one shell word, in which only $WORK is expanded."""
    return f'"{ROOT}"'.join(shlex.quote(piece) if piece else "" for piece in value.split(ROOT)) or "''"


def exports(env: Iterable[tuple[str, str]]) -> str:
    """PYTHONPATH keeps what leads to the project's own modules."""
    kept = '"${PYTHONPATH:+:$PYTHONPATH}"'
    return "\n".join(f"export {name}={quoted(value)}{kept if name == 'PYTHONPATH' else ''}" for name, value in env)
