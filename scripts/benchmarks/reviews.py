"""A recorded review on the local GitHub, served until it is stopped, for an outside model to work.

Each try is a folder in the case's, with the scripts that go on from there.
"""

import itertools
import json
import shlex
import signal
import sys
import time
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from babysit.demo.github import Comment, LocalGitHub, Pull, Write
from babysit.environments.cache import Shelf
from tests.support.installation import CHECKOUT, Installation

KEPT = (Shelf.TOOLS, Shelf.DEPENDENCIES)  # not builds, which name runs in one try's database
# What a script must set, whatever its caller's environment holds.
PINNED = (
    "BABYSIT_AGENT",
    "BABYSIT_HOME",
    "BABYSIT_POLL_SECONDS",
    "BABYSIT_SANDBOX",
    "BABYSIT_SETTLE_SECONDS",
    "DATABASE_URL",
    "GITHUB_SERVER_URL",
    "GITHUB_TOKEN",
    "PYTHONPATH",
)


class Recorded(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str
    place: Literal["thread", "review", "conversation"]
    author: str
    body: str
    association: str = "MEMBER"
    path: str = ""
    line: int | None = None
    start_line: int | None = None


class Case(BaseModel):
    model_config = ConfigDict(extra="forbid")

    repository: str
    title: str
    body: str = ""
    base: str
    head: str
    comments: list[Recorded]


def run(folder: Path) -> bool:
    folder = folder.resolve()
    case = read_case(folder / "case.json")
    here = new_try(folder)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))
    with LocalGitHub(here / "hub") as hub, Installation(here, hub) as babysit:
        babysit.env |= {"BABYSIT_AGENT": "", "BABYSIT_POLL_SECONDS": "10", "PYTHONPATH": str(CHECKOUT)}
        pull = opened(hub, case, folder / "git")
        posted = {post(pull, comment).url: comment.id for comment in case.comments}
        facts = {"url": pull.url, "git": str(pull.repository.bare.path), "head": pull.head, "comments": posted}
        (here / "try.json").write_text(json.dumps(facts, indent=1))
        hub.after_write = lambda write: note(write, here / "writes.jsonl")
        babysit.run("watch", pull.url)
        share_cache(babysit.home, folder / "cache")
        babysit.sync()
        babysit.run(*as_person("listen", here))
        server = babysit.serve()
        write_scripts(here, babysit.env)
        print(f"Pull request: {pull.url}\nConsole: {server.url}\nReady: {here / 'babysit'}", flush=True)
        while server.poll() is None and not (here / "stopped").exists():
            time.sleep(1)
        for violation in hub.violations:
            print(f"Forbidden on GitHub: {violation}")
        return server.poll() is None and not hub.violations


def read_case(file: Path) -> Case:
    try:
        return Case.model_validate_json(file.read_bytes())
    except (OSError, ValidationError) as error:
        sys.exit(f"{file} is no case. docs/benchmarks.md has the shape.\n{error}")


def new_try(folder: Path) -> Path:
    names = (folder / f"try-{number}" for number in itertools.count(1))
    here = next(name for name in names if not name.exists())
    here.mkdir()
    return here


def opened(hub: LocalGitHub, case: Case, git: Path) -> Pull:
    """With the recorded commits and their history, and none that came later."""
    repository = hub.repository(case.repository)
    repository.git("fetch", str(git), f"+{case.base}:refs/heads/main")
    pull = repository.open_pull(case.title, {}, case.body)
    pull.on_push = lambda pushed: pushed.check("test")
    repository.git("fetch", str(git), f"+{case.head}:refs/heads/{pull.branch}")
    return pull


def post(pull: Pull, said: Recorded) -> Comment:
    match said.place:
        case "thread":
            thread = pull.thread(said.author, said.path, said.line, said.body, said.association, said.start_line)
            return thread.comments[0]
        case "review":
            return pull.review(said.author, said.body, association=said.association)
        case "conversation":
            return pull.comment(said.author, said.body, said.association)


def note(write: Write, file: Path) -> None:
    """The local GitHub's state is only in this process, and the report is made in another."""
    with file.open("a") as lines:
        print(json.dumps({"kind": write.kind, "target": write.target, "body": write.body}), file=lines)


def share_cache(home: Path, kept: Path) -> None:
    (home / "cache").mkdir(exist_ok=True)
    for shelf in KEPT:
        (kept / shelf).mkdir(parents=True, exist_ok=True)
        (home / "cache" / shelf).symlink_to(kept / shelf)


def as_person(step: str, here: Path) -> list[str]:
    code = f"from scripts.benchmarks.reviews_person import Approver; Approver({str(here)!r}).{step}()"
    return ["shell", "-v0", "-c", code]


def write_scripts(here: Path, env: dict[str, str]) -> None:
    python = ["env", *(f"{name}={env[name]}" for name in PINNED), sys.executable, "-P"]
    manage = [*python, str(CHECKOUT / "manage.py")]
    scripts = {
        "babysit": [*python, "-m", "scripts.benchmarks.reviews_relay", str(here / "commands.jsonl")],
        "finish": [*manage, *as_person("finish", here)],
        "report": [*manage, *as_person("report", here)],
        "manage": manage,
        "stop": ["touch", str(here / "stopped")],
    }
    save_scripts(here, scripts)


def save_scripts(here: Path, scripts: dict[str, list[str]]) -> None:
    for name, words in scripts.items():
        (here / name).write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        (here / name).chmod(0o755)
