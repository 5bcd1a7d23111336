"""What the APIs read and change: the repositories, the Apps, and the record of writes."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from babysit.demo.github.apps import App
from babysit.demo.github.bare import Files
from babysit.demo.github.host import Host
from babysit.demo.github.pull import Pull
from babysit.demo.github.repository import Repository, find


@dataclass(frozen=True)
class Write:
    kind: Literal["push", "commit", "reply", "comment", "issue", "resolve", "rerun", "update_branch", "request_review"]
    pull: Pull | None  # an issue has none
    target: str = ""  # the branch, thread id, title, run id, expected head or login
    body: str = ""  # the text; for a push, the new head
    by: str = field(default="", compare=False)


class State(Host):
    def __init__(self, folder: Path | str, port: int) -> None:
        super().__init__(folder, port)
        self.repositories: list[Repository] = []
        self.downloads: dict[str, bytes] = {}
        self.apps: list[App] = []
        self.manifest_codes: dict[str, tuple[App, datetime]] = {}
        self.sign_in_codes: dict[str, tuple[dict[str, str], datetime]] = {}  # what was asked for, and when
        self.points = 0
        self.charged: list[str] = []  # the requests that used up quota: no 304, and nothing that git sends

        # Either may raise ConnectionError to drop the connection at that point.
        self.before_write: Callable[[Write], object] | None = None
        self.after_write: Callable[[Write], object] | None = None
        self.writes: list[Write] = []  # those that took effect
        self.violations: list[str] = []  # forbidden attempts, all refused, and exceptions from callbacks

    def repository(self, name: str, files: Files | None = None) -> Repository:
        repository = Repository(self, name, self.repositories)
        repository.commit(files or {}, "Start the project")
        self.repositories.append(repository)
        return repository

    def find(self, key: str) -> Repository | None:
        """Among those that the caller sees."""
        found = find(self.repositories, key)
        return found if found and found.is_visible else None

    @property
    def pulls(self) -> list[Pull]:
        return [pull for repository in self.repositories if repository.is_visible for pull in repository.pulls]

    def publish(self, content: bytes) -> str:
        """An unguessable address that serves this content without the token."""
        path = f"/downloads/{secrets.token_hex(12)}"
        self.downloads[path] = content
        return self.url + path

    @contextmanager
    def writing(self, write: Write) -> Iterator[None]:
        write = replace(write, by=self.caller.login)
        if self.before_write:
            self.before_write(write)
        yield
        self.writes.append(write)
        if self.after_write:
            self.after_write(write)
