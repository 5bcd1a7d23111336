"""A repository as a pull request sees it: its name, its git data, and its main branch with its rules."""

from datetime import timedelta

from babysit.demo.github.bare import Bare, Files
from babysit.demo.github.callers import Kind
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
        self.can_push = True  # the personal token
        self.is_private = False
        self.has_issues = True
        self.roles: dict[str, str] = {}  # by login: read, triage, write, maintain or admin
        # A ruleset. A check is a name, or a name and the id of the app that must report it.
        self.required_checks: list[str | tuple[str, int]] = []
        self.dismisses_stale_approvals = False
        self.last_push_needs_approval = False
        self.threads_must_be_resolved = False
        self.wants_linear_history = False
        self.signed_branches: set[str] = set()  # those that take only signed commits
        # Classic branch protection.
        self.protected_checks: list[str] = []
        self.protected_signed_branches: set[str] = set()

    @property
    def url(self) -> str:
        return f"{self.hub.url}/{self.name}"

    @property
    def is_visible(self) -> bool:
        caller = self.hub.caller
        is_shut_out = caller.kind is Kind.PERSON and self.role_of(caller.login) == "none"
        return caller.covers(self.number) and not is_shut_out

    @property
    def is_writable(self) -> bool:
        caller = self.hub.caller
        if caller.kind is Kind.TOKEN:
            return self.can_push
        has_the_role = caller.kind is Kind.INSTALLATION or self.role_of(caller.login) in ("write", "maintain", "admin")
        return caller.covers(self.number) and has_the_role

    def role_of(self, login: str) -> str:
        if login == self.hub.viewer:
            return "write" if self.can_push else "read"
        return self.roles.get(login, "none" if self.is_private else "read")

    def wants_signatures(self, branch: str) -> bool:
        return branch in self.signed_branches | self.protected_signed_branches

    def commit(self, files: Files, message: str = "Change main") -> str:
        with self.hub.lock:
            self.head = self.bare.commit("refs/heads/main", self.head, files, message, self.hub.viewer, self.hub.now())
            self.note_push()
            return self.head

    def note_push(self) -> None:
        self.pushed_at = max(self.hub.now(), self.pushed_at + timedelta(seconds=1))  # even on a stopped clock
