"""Whose token a request carries, and what that may do."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from babysit.demo.github.limits import Quota
from babysit.demo.github.wire import Refusal, respond

LEVELS = ("", "read", "write")
NOT_ACCESSIBLE = "Resource not accessible by integration"


class Kind(Enum):
    TOKEN = auto()  # the one personal token
    APP = auto()  # a JWT
    INSTALLATION = auto()
    PERSON = auto()  # who has signed in through the App


@dataclass(frozen=True)
class Caller:
    kind: Kind
    login: str
    quotas: Mapping[str, Quota]
    repositories: Collection[int] | None = None  # None for all
    permissions: Mapping[str, str] | None = None

    def covers(self, repository: int) -> bool:
        return self.repositories is None or repository in self.repositories

    def has(self, permission: str, level: str) -> bool:
        return self.permissions is None or is_granted(self.permissions, permission, level)

    def require(self, permission: str, level: str) -> None:
        if not self.has(permission, level):
            needed = {"X-Accepted-GitHub-Permissions": f"{permission}={level}"}
            raise Refusal(respond({"message": NOT_ACCESSIBLE}, 403, needed))


def is_granted(permissions: Mapping[str, str], name: str, level: str) -> bool:
    return LEVELS.index(permissions.get(name, "")) >= LEVELS.index(level)
