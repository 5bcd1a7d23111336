"""The demo's surroundings. They are set up before Django reads its settings, and the workers inherit them."""

import contextlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from babysit import home
from babysit.demo.github import LocalGitHub
from babysit.demo.model import ScriptedModel
from babysit.demo.script import script
from babysit.errors import Problem
from babysit.sandbox.choose import choose
from babysit.sandbox.values import SandboxError


@dataclass(frozen=True)
class StandIns:
    hub: LocalGitHub
    model: ScriptedModel


_for_life = contextlib.ExitStack()
_started: list[StandIns] = []


def stand_ins() -> StandIns:
    """Those that `enter` started, for the command to fill once it has read its options."""
    return _started[-1]


def enter(parent: Path) -> None:
    """Start from nothing each time, since the local GitHub remembers nothing."""
    home.prepare(parent)
    try:
        _for_life.enter_context(home.locked(parent / "demo.lock", wait=False))
    except BlockingIOError:
        raise Problem("The demo is already running. Use that one, or stop it first.") from None
    folder = parent / "demo"
    if (folder / "github").is_dir():
        shutil.rmtree(folder)
    elif folder.exists() and any(folder.iterdir()):
        raise Problem(f"The demo would replace {folder}, which holds other files. Move them, or set BABYSIT_HOME.")
    (folder / "github").mkdir(parents=True)
    hub = LocalGitHub(folder / "github").start()
    model = ScriptedModel(script).start()
    _started.append(StandIns(hub, model))
    for name in ("DATABASE_URL", "BABYSIT_URL", "BABYSIT_WEBHOOK_URL"):
        os.environ.pop(name, None)
    os.environ.setdefault("BABYSIT_SETTLE_SECONDS", "5")
    os.environ.update(
        BABYSIT_DEMO="1",
        BABYSIT_HOME=str(folder),
        BABYSIT_POLL_SECONDS="3",
        BABYSIT_SANDBOX=_sandbox(),
        BABYSIT_AGENT="openai-chat:scripted",
        OPENAI_BASE_URL=model.url,
        OPENAI_API_KEY="sample",
        GITHUB_SERVER_URL=hub.url,
        GITHUB_TOKEN=hub.token,
        NO_PROXY="127.0.0.1",
        no_proxy="127.0.0.1",
    )


def _sandbox() -> str:
    """Docker only with an image that is named, since pulling one needs the network."""
    asked = os.environ.get("BABYSIT_SANDBOX") or "auto"
    automatic = ["docker", "bubblewrap"] if os.environ.get("BABYSIT_IMAGE") else ["bubblewrap"]
    for name in automatic if asked == "auto" else [asked]:
        with contextlib.suppress(SandboxError):
            return choose(name).name
    return "process"
