"""The sample pull requests, and the people and machines around them."""

import threading
import tomllib
from pathlib import Path
from typing import Any

from babysit.demo.github import LocalGitHub, Pull, Write

SCENARIO: dict[str, Any] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
CI_SECONDS = 3


def open_pull(hub: LocalGitHub) -> Pull:
    repository = hub.repository(SCENARIO["repository"], SCENARIO["main"])
    pull = repository.open_pull(SCENARIO["title"], SCENARIO["branch"], body=SCENARIO["body"])
    for finding in SCENARIO["finding"]:
        for comment in finding["comment"]:
            if comment.get("review"):
                pull.review(comment["author"], comment["body"])
            else:
                path = comment.get("path", finding["cite"]["path"])
                pull.thread(comment["author"], path, comment["line"], comment["body"])
    pull.comment("sample-visitor", "Could this export to a spreadsheet too?", association="NONE")
    later = SCENARIO["later"]
    pull.push({later["path"]: pull.file(later["path"]).replace(later["old"], later["new"])}, later["message"])
    pull.check("test")
    pull.on_push, hub.after_write = run_ci, reviewer_answers
    return pull


def open_conflicted_pull(hub: LocalGitHub) -> Pull:
    sample = SCENARIO["conflict"]
    repository = hub.repository(sample["repository"], sample["main"])
    pull = repository.open_pull(sample["title"], sample["branch"], body=sample["body"])
    repository.commit(sample["base"], sample["base_message"])
    pull.check("test")
    pull.on_push = run_ci
    return pull


def run_ci(pull: Pull) -> None:
    pull.check("test", None)
    pass_soon(pull)


def pass_soon(pull: Pull) -> None:
    finish = threading.Timer(CI_SECONDS, pull.check, ["test"], {"head": pull.head})
    finish.daemon = True
    finish.start()


def reviewer_answers(write: Write) -> None:
    """Babysit leaves a person's thread open; a sample reviewer resolves theirs once it is answered."""
    for thread in write.pull.threads if write.pull else ():
        is_answered = write.kind == "reply" and thread.id == write.target
        is_a_bots = (thread.comments[0].author or "").endswith("[bot]")
        if is_answered and not is_a_bots:
            thread.resolved = True
