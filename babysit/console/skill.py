"""The skill with which the user's own coding agent works the queue."""

import hashlib
import os
import shlex
import sys
from pathlib import Path

from django.conf import settings

from babysit.errors import Problem

TEXT = Path(__file__).with_name("skill.md")
SEAL = b"\n<!-- Written by `babysit install-skill`, which replaces this file only while it is unchanged: "
# The agent's shell must find the same Babysit. Variables that may hold a secret are never written down.
CARRIED = ("GITHUB_SERVER_URL", "BABYSIT_URL", "BABYSIT_SANDBOX", "BABYSIT_IMAGE")


def folder_of(agent: str) -> Path:
    if agent == "codex":
        return Path.home() / ".agents/skills"
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "skills")


def install(folder: Path, *, force: bool = False) -> str:
    """Returns what was done."""
    file = folder.expanduser().absolute() / "babysit/SKILL.md"
    wanted = _sealed(TEXT.read_text(encoding="utf-8").replace("{babysit}", command()).encode())
    try:
        present = file.read_bytes() if file.exists() else b""
        if present == wanted:
            return f"{file} is up to date."
        if present and present != _sealed(present.rpartition(SEAL)[0]) and not force:
            raise Problem(f"{file} was changed by hand, so it is left as it is. To replace it, add --force.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(wanted)
    except OSError as error:
        raise Problem(f"{file} cannot be written: {error.strerror}. Mend that, or name another --folder.") from None
    return f"Wrote {file}."


def command() -> str:
    """Runs this Babysit from any folder, whatever is on PATH."""
    manage = settings.PACKAGE.parent / "manage.py"
    program = [str(manage)] if manage.exists() else ["-P", "-m", "babysit"]  # -P: not a `babysit` in the agent's folder
    variables = {"BABYSIT_HOME": settings.HOME} | {name: os.environ[name] for name in CARRIED if os.environ.get(name)}
    return shlex.join(["env", *(f"{name}={value}" for name, value in variables.items()), sys.executable, *program])


def _sealed(text: bytes) -> bytes:
    return text + SEAL + hashlib.sha256(text).hexdigest()[:16].encode() + b" -->\n"
