"""An action is one thing that Babysit proposes to write to GitHub, and that a person can approve."""

from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from enum import StrEnum
from functools import cached_property
from typing import Any, ClassVar, assert_never

from babysit.text import digest


class ActionKind(StrEnum):
    COMMIT = "commit"
    MERGE_BASE = "merge_base"  # into the branch
    REPLY = "reply"
    ISSUE = "issue"  # for what is not done in this pull request
    RERUN = "rerun"
    UPDATE_BRANCH = "update_branch"
    ASK_AGAIN = "ask_again"

    @property
    def is_pushed(self) -> bool:
        return self in (ActionKind.COMMIT, ActionKind.MERGE_BASE)

    @property
    def is_prose(self) -> bool:
        """Markdown, signed for its approver."""
        return self in (ActionKind.REPLY, ActionKind.ISSUE)

    @property
    def moves_the_head(self) -> bool:
        return self.is_pushed or self is ActionKind.UPDATE_BRANCH


@dataclass(frozen=True, kw_only=True)
class Commit:
    kind: ClassVar = ActionKind.COMMIT
    fix: int
    patch: str  # its digest
    nth: int  # how many times the finding will then have been fixed
    undoes_a_fix: bool


@dataclass(frozen=True, kw_only=True)
class MergeBase:
    kind: ClassVar = ActionKind.MERGE_BASE
    resolution: int
    decided: str  # a digest of what the person was shown
    base_branch: str


@dataclass(frozen=True, kw_only=True)
class Reply:
    kind: ClassVar = ActionKind.REPLY
    source: str
    thread: str  # empty where it answers a comment outside any
    resolve: bool
    parts: Sequence[str]  # one for each claim and what is said of it
    # The fixes that it cites, so that words about one patch are never posted about the next. A finding's first is left
    # out, as it is in the approvals that 0.1 stored.
    redrafts: Sequence[int] = ()
    despite: Sequence[int] = ()  # people's claims in the thread that an agent set aside, and that it resolves over

    @property
    def claims(self) -> set[int]:
        return {int(part.partition(":")[0]) for part in self.parts}

    @property
    def fixed_claims(self) -> list[int]:
        """Those that it tells of a fix."""
        parts = (part.partition(":") for part in self.parts)
        return [int(claim) for claim, _, said in parts if said.startswith("fix ")]


@dataclass(frozen=True, kw_only=True)
class Issue:
    kind: ClassVar = ActionKind.ISSUE
    claims: Sequence[int]


@dataclass(frozen=True, kw_only=True)
class Rerun:
    kind: ClassVar = ActionKind.RERUN
    run: int
    head: str
    attempts: Sequence[int]  # the failed checks


@dataclass(frozen=True, kw_only=True)
class UpdateBranch:
    kind: ClassVar = ActionKind.UPDATE_BRANCH
    head: str
    base_branch: str = ""  # in a stack, where it changes as layers are merged


@dataclass(frozen=True, kw_only=True)
class AskAgain:
    kind: ClassVar = ActionKind.ASK_AGAIN
    login: str
    head: str


# All that decides what is written, besides the text. The fields are part of the digest that an approval names, so a
# change to them voids stored approvals.
Terms = Commit | MergeBase | Reply | Issue | Rerun | UpdateBranch | AskAgain


@dataclass(frozen=True, kw_only=True)
class Action:
    key: str  # the same while its content changes
    title: str
    terms: Terms
    text: str = ""  # the draft that a person may edit
    findings: tuple[int, ...] = ()
    ticked: bool = False
    confirmed: bool = False  # it starts unticked only because a change is confirmed, not proven
    routine: bool = False  # a standing grant may cover it
    optional: bool = False  # an offer, which holds nothing up
    to_a_person: bool = False  # a reply that may go out under the approver's own name
    warnings: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()  # keys of the commits that must be pushed first
    impossible: str = ""
    approved_as: str = ""  # the digest of an approval that stands although the draft has changed since

    @property
    def kind(self) -> ActionKind:
        return ActionKind(self.terms.kind)

    @property
    def may_share_a_commit(self) -> bool:
        return self.kind is ActionKind.COMMIT and self.confirmed

    @property
    def is_command(self) -> bool:
        """A comment that tells a bot what to do. Bots ignore those of other bots."""
        return self.kind is ActionKind.ASK_AGAIN and bool(self.text)

    @cached_property
    def digest(self) -> str:
        """Names the content. The head is no part of a commit or a reply, so neither is asked about twice."""
        return self.approved_as or digest(self.key, self.text, stored(self.terms))


def stored(terms: Terms) -> dict[str, Any]:
    """An optional field is left out while it is empty, so that adding one changes no digest."""
    optional = {field.name for field in fields(terms) if field.default is not MISSING}
    return {name: value for name, value in vars(terms).items() if value or name not in optional}


def read_terms(kind: ActionKind, details: Mapping[str, Any]) -> Terms:
    match kind:
        case ActionKind.COMMIT:
            return Commit(**details)
        case ActionKind.MERGE_BASE:
            return MergeBase(**details)
        case ActionKind.REPLY:
            return Reply(**details)
        case ActionKind.ISSUE:
            return Issue(**details)
        case ActionKind.RERUN:
            return Rerun(**details)
        case ActionKind.UPDATE_BRANCH:
            return UpdateBranch(**details)
        case ActionKind.ASK_AGAIN:
            return AskAgain(**details)
        case _:
            assert_never(kind)
