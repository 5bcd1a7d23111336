"""What the plan is made from, and what it is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from babysit.text import digest

Kind = Literal["commit", "reply", "rerun", "update_branch", "ask_again"]


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A fix that is sound on the present head."""

    fix: int
    message: str
    patch: str
    proven: bool
    nth: int = 1  # how many times this finding will then have been fixed
    drafts: int = 1  # how many were needed
    undoes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Source:
    """Where some of a finding's claims were made: a thread, or a comment outside any."""

    key: str
    is_thread: bool
    author: str
    url: str
    known_bot: bool  # nobody but known bots has been heard there
    claims: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A finding, as far as the plan cares."""

    finding: int
    title: str
    outcome: str
    sources: tuple[Source, ...] = ()
    statement: str = ""  # what to tell the reviewer; empty while there is nothing to tell
    flipped: bool = False
    serious: bool = False
    draft: Draft | None = None
    pushes: int = 0


@dataclass(frozen=True, kw_only=True)
class Setting:
    """The pull request around the findings."""

    changed: frozenset[str] = frozenset()
    protected: tuple[str, ...] = ()  # globs
    own_commits: frozenset[str] = frozenset()
    can_push: bool = True
    braked: bool = False
    answered: frozenset[str] = frozenset()  # parts of replies that GitHub has
    replies_in: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Action:
    """A row of the scope table."""

    key: str  # names the row
    kind: Kind
    title: str
    text: str = ""  # the draft that a person may edit
    details: Mapping[str, Any] = field(default_factory=dict)  # all else that decides what is written
    findings: tuple[int, ...] = ()
    ticked: bool = False
    routine: bool = False  # a standing grant may cover it
    optional: bool = False  # an offer, which holds nothing up
    warnings: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()  # keys of the commits that must be pushed first
    impossible: str = ""

    @property
    def digest(self) -> str:
        """Names the content. The head is no part of it, so the same work is never asked about twice."""
        return digest(self.key, self.text, dict(self.details))
