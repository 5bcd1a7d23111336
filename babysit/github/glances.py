"""Conditional requests that show much of what changes. While nothing does, they are not charged."""

from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

from babysit.github.client import Client
from babysit.github.errors import expecting_shape

PAGE = 20


@dataclass(frozen=True)
class Listed:
    number: int
    updated_at: str  # as in a fingerprint
    head: str
    pushed_at: str  # to any branch of the repository

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.updated_at)


@expecting_shape()
def latest_pulls(client: Client, repository: str) -> list[Listed] | None:
    """Those updated last come first. None if GitHub does not tell this token."""
    items = client.rest_if_allowed(f"/repos/{repository}/pulls?state=all&sort=updated&direction=desc&per_page={PAGE}")
    if items is None:
        return None
    return [
        Listed(each["number"], each["updated_at"], each["head"]["sha"], each["base"]["repo"]["pushed_at"])
        for each in items
    ]


@expecting_shape()
def tip(client: Client, repository: str, branch: str) -> str | None:
    summary = client.rest_if_allowed(f"/repos/{repository}/branches/{quote(branch, safe='')}")
    return str(summary["commit"]["sha"]) if summary else None
