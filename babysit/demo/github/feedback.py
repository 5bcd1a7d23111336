"""What reviewers leave on a pull request. An author is a login, or None for a deleted account."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from difflib import SequenceMatcher, unified_diff
from typing import Literal, Protocol

from babysit.demo.github.host import Host
from babysit.demo.github.trunk import Trunk

Kind = Literal["discussion_r", "pullrequestreview-", "issuecomment-"]  # as in GitHub's anchors
Side = Literal["LEFT", "RIGHT"]  # of the diff: the old file, and the new


class Subject(Protocol):
    """What feedback needs of its pull request."""

    hub: Host
    repository: Trunk
    head: str
    base_at_last_push: str

    @property
    def url(self) -> str: ...

    @property
    def viewer_can_resolve(self) -> bool: ...

    def tick(self) -> datetime: ...

    def touch(self) -> datetime: ...


class Comment:
    """A thread comment, a review or a conversation comment. It adds itself to the list it is given."""

    def __init__(
        self,
        pull: Subject,
        among: list[Comment],
        kind: Kind,
        author: str | None,
        body: str,
        association: str,
        state: str = "SUBMITTED",
    ) -> None:
        self.pull = pull
        self.author = author
        self.body = body
        self.association = association
        self.state = state
        self.number = pull.hub.next_number()
        self.id = f"C_{self.number}"
        self.anchor = f"{kind}{self.number}"
        self.commit = pull.head
        self.created_at = pull.hub.now()
        self.updated_at = pull.touch()
        self.edited_at: datetime | None = None
        self.lagging = False  # GitHub has taken it, and does not show it yet
        self.hidden_as: str | None = None
        self._among = among
        among.append(self)

    def __repr__(self) -> str:
        return f"<{self.author}: {self.body!r}>"

    @property
    def url(self) -> str:
        return f"{self.pull.url}#{self.anchor}"

    @property
    def is_visible(self) -> bool:
        if self.lagging:
            return False
        return self.state != "PENDING" or self.author == self.pull.hub.caller.login

    def edit(self, body: str) -> None:
        self.body = body
        self.edited_at = self.pull.hub.now()
        self.updated_at = self.pull.tick()

    def delete(self) -> None:
        self._among.remove(self)
        self.pull.touch()


class Thread:
    def __init__(self, pull: Subject, path: str, line: int | None, start_line: int | None, side: Side) -> None:
        self.pull = pull
        self.id = f"PRRT_{pull.hub.next_number()}"
        self.path = path
        self.original_line = line
        self.original_start_line = start_line
        self.commit = pull.head
        self.base = pull.base_at_last_push
        self.side = side
        self.start_side = side if start_line else None
        self.resolved = False
        self.comments: list[Comment] = []

    def reply(self, author: str | None, body: str, association: str = "MEMBER", pending: bool = False) -> Comment:
        state = "PENDING" if pending else "SUBMITTED"
        return Comment(self.pull, self.comments, "discussion_r", author, body, association, state)

    @property
    def line(self) -> int | None:
        return self._on_head(self.original_line)

    @property
    def start_line(self) -> int | None:
        return self._on_head(self.original_start_line)

    @property
    def outdated(self) -> bool:
        return self.original_line is not None and self.line is None

    @property
    def hunk(self) -> str:
        """The diff, from the start of a hunk down to the thread's line. Git is asked only for the old side's."""
        if "LEFT" not in (self.side, self.start_side):
            return ""
        bare = self.pull.repository.bare
        old, new = ((bare.text(at, self.path) or "").splitlines() for at in (self.base, self.commit))
        _, _, header, *lines = unified_diff(old, new, n=len(old), lineterm="")
        other_side = "+" if self.side == "LEFT" else "-"
        numbered = [index for index, line in enumerate(lines) if not line.startswith(other_side)]
        return "\n".join([header, *lines[: numbered[(self.original_line or 1) - 1] + 1]])

    def _on_head(self, line: int | None) -> int | None:
        """Where a line of the reviewed commit is now, or None if it has changed."""
        if line is None or self.side == "LEFT" or self.commit == self.pull.head:
            return line
        bare = self.pull.repository.bare
        then, now = ((bare.text(at, self.path) or "").splitlines() for at in (self.commit, self.pull.head))
        if then == now:
            return line
        blocks = SequenceMatcher(None, then, now, autojunk=False).get_matching_blocks()
        return next((line - old + new for old, new, size in blocks if old < line <= old + size), None)


@dataclass(frozen=True)
class Reaction:
    id: str
    author: str | None
    content: str
    created_at: datetime


@dataclass(frozen=True)
class Event:
    """An item of the timeline."""

    kind: Literal["ReadyForReviewEvent", "ReviewDismissedEvent", "ReviewRequestedEvent"]
    created_at: datetime
    reviewer: str | None = None
    review: Comment | None = None
    commit: str = ""  # the push that dismissed the review
