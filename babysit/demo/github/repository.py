"""A repository, with its pull requests and forks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from babysit.demo.github.bare import Files
from babysit.demo.github.host import Host
from babysit.demo.github.pull import Pull
from babysit.demo.github.trunk import Trunk


@dataclass(frozen=True, kw_only=True)
class Issue:
    number: int
    url: str
    title: str
    body: str
    author: str


class Repository(Trunk):
    def __init__(self, hub: Host, name: str, among: list[Repository]) -> None:
        super().__init__(hub, name)
        self.pulls: list[Pull] = []
        self.issues: list[Issue] = []
        self._among = among  # all on the hub, which its forks join

    def open_pull(
        self,
        title: str,
        files: Files,
        body: str = "",
        author: str | None = "sample-author",
        association: str = "MEMBER",
        fork: bool = False,
        labels: Iterable[str] = (),
        parent: Pull | None = None,
    ) -> Pull:
        with self.hub.lock:
            source = self._fork_for(author or "ghost") if fork else self
            pull = Pull(self, source, self._next_number(), title, body, author, association, list(labels), parent)
            pull.push(files, title)
            self.pulls.append(pull)
            return pull

    def open_issue(self, title: str, body: str, author: str) -> Issue:
        with self.hub.lock:
            number = self._next_number()
            self.issues.append(
                Issue(number=number, url=f"{self.url}/issues/{number}", title=title, body=body, author=author)
            )
            return self.issues[-1]

    def squash(self, pull: Pull, *, deletes_branch: bool = True) -> None:
        """Merge it into main as one commit. Deleting its branch retargets the pull requests on it."""
        with self.hub.lock:
            tree = self.bare.merged_tree(self.head, pull.head)
            assert tree, "It conflicts with main."
            self.head = self.bare.commit_tree(tree, [self.head], pull.title, self.hub.viewer, self.hub.now())
            self.bare.git("update-ref", "refs/heads/main", self.head)
            self.note_push()
            pull.state = "merged"
            if not deletes_branch:
                return
            self.bare.git("update-ref", "-d", f"refs/heads/{pull.branch}")
            for child in self.pulls:
                if child.parent is pull:
                    child.parent = None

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
        return [pull for each in self._among for pull in each.pulls if pull.source is self]

    def _next_number(self) -> int:
        return len(self.pulls) + len(self.issues) + 1

    def _fork_for(self, owner: str) -> Repository:
        name = f"{owner}/{self.name.partition('/')[2]}"
        if not (fork := find(self._among, name)):
            fork = Repository(self.hub, name, self._among)
            fork.can_push = owner == self.hub.viewer
            self._among.append(fork)
            self.bare.git("push", str(fork.bare.path), "main")
            fork.head = self.head
        return fork


def find(repositories: list[Repository], key: str) -> Repository | None:
    """By number, by name in any case, or by a former name."""
    current = {name.lower(): r for r in repositories for name in (r.name, str(r.number))}
    former = {name.lower(): r for r in repositories for name in r.former_names}
    return (former | current).get(key.lower())
