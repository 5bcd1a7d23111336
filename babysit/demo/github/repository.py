"""A repository, with the settings of its main branch."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from babysit.demo.github.bare import Bare, Files
from babysit.demo.github.pull import Pull

if TYPE_CHECKING:
    from babysit.demo.github.hub import LocalGitHub


class Repository:
    def __init__(self, hub: LocalGitHub, name: str) -> None:
        self.hub = hub
        self.name = name  # owner/name
        self.former_names: list[str] = []
        self.number = hub.next_number()
        self.id = f"R_{self.number}"
        self.bare = Bare(hub.folder / f"{self.number}.git")
        self.head = ""  # the tip of main
        self.pulls: list[Pull] = []
        self.can_push = True
        # A ruleset. A check is a name, or a name and the id of the app that must report it.
        self.required_checks: list[str | tuple[str, int]] = []
        self.dismisses_stale_approvals = False
        self.last_push_needs_approval = False
        self.threads_must_be_resolved = False
        # Classic branch protection.
        self.protected_checks: list[str] = []

    @property
    def url(self) -> str:
        return f"{self.hub.url}/{self.name}"

    def commit(self, files: Files, message: str = "Change main") -> str:
        with self.hub.lock:
            self.head = self.bare.commit("refs/heads/main", self.head, files, message, self.hub.viewer, self.hub.now())
            return self.head

    def open_pull(
        self,
        title: str,
        files: Files,
        body: str = "",
        author: str | None = "sample-author",
        association: str = "MEMBER",
        fork: bool = False,
        labels: Iterable[str] = (),
    ) -> Pull:
        with self.hub.lock:
            source = self._fork_for(author or "ghost") if fork else self
            pull = Pull(self, source, len(self.pulls) + 1, title, body, author, association, list(labels))
            pull.push(files, title)
            self.pulls.append(pull)
            return pull

    def rename(self, new: str) -> None:
        self.former_names.append(self.name)
        self.name = new if "/" in new else f"{self.name.partition('/')[0]}/{new}"

    def git(self, *args: str) -> str:
        output = self.bare.git(*args)
        self.notice_pushes()
        return output

    def notice_pushes(self) -> None:
        """Catch up with branches that git itself has moved."""
        with self.hub.lock:
            branches = self.bare.branches()
            self.head = branches.get("main", self.head)
            moved = [p for p in self.pulls_from_here() if branches.get(p.branch, p.head) != p.head]
            for pull in moved:
                pull.follow_branch(branches[pull.branch])
        for pull in moved:
            pull.announce_push()

    def pulls_from_here(self) -> list[Pull]:
        return [pull for pull in self.hub.pulls if pull.source is self]

    def _fork_for(self, owner: str) -> Repository:
        name = f"{owner}/{self.name.partition('/')[2]}"
        if not (fork := self.hub.find(name)):
            fork = Repository(self.hub, name)
            fork.can_push = owner == self.hub.viewer
            self.hub.repositories.append(fork)
            self.bare.git("push", str(fork.bare.path), "main")
            fork.head = self.head
        return fork
