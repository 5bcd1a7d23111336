"""What the plan is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from babysit.outcomes import Outcome
from babysit.scope.manner import Manner


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A fix that is sound on the present head."""

    fix: int
    message: str
    patch: str
    proven: bool
    confirmed: bool = False
    nth: int = 1  # how many times this finding will then have been fixed
    drafts: int = 1  # how many were needed
    undoes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Source:
    """Where claims were made: a thread, or a comment outside any."""

    key: str
    is_thread: bool
    author: str
    url: str
    known_bot: bool  # nobody but known bots has been heard there


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What there is to say to the claims that one finding has in one source. A reply joins a source's answers."""

    finding: int
    title: str
    source: Source
    claims: tuple[int, ...]
    outcome: Outcome
    statement: str = ""  # empty while there is nothing to tell
    cites_fix: int = 0  # which of the finding's fixes, counted from 1
    redraft: int | None = None  # that fix's id, unless it is the first that was drafted
    awaits_commit: bool = False  # that fix has yet to be pushed
    awaits_base: bool = False  # the fix is a lower layer's, and this branch has yet to take it in
    only_links: bool = False  # to a follow-up issue that came after the answer itself
    flipped: bool = False
    serious: bool = False
    quotes_the_team: bool = False  # it repeats words of the constraints, or of a hint
    also_for: tuple[Source, ...] = ()  # other reviewers' comments that it answers


@dataclass(frozen=True, kw_only=True)
class Circumstances:
    """The pull request around the findings."""

    changed: frozenset[str] = frozenset()
    protected: tuple[str, ...] = ()  # globs
    own_commits: frozenset[str] = frozenset()
    can_push: bool = True
    manner: Manner = field(default_factory=Manner)
    braked: bool = False
    answered: frozenset[str] = frozenset()  # parts of replies that GitHub has
    replies_in: Mapping[str, int] = field(default_factory=dict)
    unlinked: Mapping[int, str] = field(default_factory=dict)  # by claim, a follow-up issue that no reply has named
