"""A repository as a pull request sees it: its name, its git data, and its main branch with its rules."""

from datetime import timedelta

from babysit.demo.github.bare import Bare, Files
from babysit.demo.github.host import Host


class Trunk:
    def __init__(self, hub: Host, name: str) -> None:
        self.hub = hub
        self.name = name  # owner/name
        self.former_names: list[str] = []
        self.number = hub.next_number()
        self.id = f"R_{self.number}"
        self.bare = Bare(hub.folder / f"{self.number}.git")
        self.head = ""  # the tip of main
        self.pushed_at = hub.now()  # to main
        self.can_push = True
        self.roles: dict[str, str] = {}  # by login: triage, write, maintain or admin. Anyone else may read.
        # A ruleset. A check is a name, or a name and the id of the app that must report it.
        self.required_checks: list[str | tuple[str, int]] = []
        self.dismisses_stale_approvals = False
        self.last_push_needs_approval = False
        self.threads_must_be_resolved = False
        self.signed_branches: set[str] = set()  # those that take only signed commits
        # Classic branch protection.
        self.protected_checks: list[str] = []
        self.protected_signed_branches: set[str] = set()

    @property
    def url(self) -> str:
        return f"{self.hub.url}/{self.name}"

    def wants_signatures(self, branch: str) -> bool:
        return branch in self.signed_branches | self.protected_signed_branches

    def commit(self, files: Files, message: str = "Change main") -> str:
        with self.hub.lock:
            self.head = self.bare.commit("refs/heads/main", self.head, files, message, self.hub.viewer, self.hub.now())
            self.pushed_at = max(self.hub.now(), self.pushed_at + timedelta(seconds=1))  # even on a stopped clock
            return self.head
