"""The scope table as a form: what it shows, and whether a submission still matches the plan."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.contrib.auth.models import User
from django.http import QueryDict

from babysit import limits
from babysit.cycle import feedback
from babysit.cycle.feedback import LogLine
from babysit.scope import grants
from babysit.scope.actions import Action, ActionKind
from babysit.state.overview import Overview
from babysit.state.progress import FindingState
from babysit.text import count, digest, storable


class Words(NamedTuple):
    verb: str
    noun: str
    plural: str


WORDS = {
    ActionKind.COMMIT: Words("push", "commit", "commits"),
    ActionKind.REPLY: Words("post", "reply", "replies"),
    ActionKind.RERUN: Words("re-run", "workflow", "workflows"),
    ActionKind.UPDATE_BRANCH: Words("update", "branch", "branches"),
    ActionKind.ASK_AGAIN: Words("ask", "reviewer", "reviewers"),
}
ROOM_FOR_SIGNATURE = 1_000
SHARED_SUBJECT = "Make small corrections from review"


class Shown(NamedTuple):
    """What a row was when the page was made. It travels with the form."""

    action: str = ""  # its digest
    draft: str = ""  # the digest of its text
    title: str = ""

    def __str__(self) -> str:
        return " ".join(self)


@dataclass(frozen=True, kw_only=True)
class Field:
    """An action, with what the person has made of it."""

    action: Action
    name: str
    text: str
    ticked: bool
    shown: Shown
    change: str = ""  # "new" or "changed", after a stale submission
    error: str = ""


@dataclass(frozen=True)
class ScopeForm:
    overview: Overview
    person: User
    data: QueryDict | None = None
    routine_only: bool = False

    @cached_property
    def fields(self) -> list[Field]:
        table = self.overview.table
        actions = table.undecided
        if self.routine_only:
            actions = table.approvable([action for action in actions if action.routine and action.ticked])
        return [self._field(action) for action in actions]

    @cached_property
    def outdated(self) -> list[str]:
        """The titles of ticked actions that are not in the plan as they were shown."""
        current = {action.digest for action in self.overview.table.undecided}
        current |= {approval.digest for approval in self.overview.ledger.approvals}
        gone = self._ticked - current
        return [shown.title for shown in self._shown.values() if shown.action in gone]

    @property
    def taken(self) -> set[str]:
        """Who has approved some of the ticked actions in the meantime."""
        approvals = self.overview.ledger.approvals
        return {str(approval.grant.person) for approval in approvals if approval.digest in self._ticked}

    @property
    def confirmed_commits(self) -> int:
        return sum(field.action.may_share_a_commit for field in self.fields)

    @property
    def shares_a_commit(self) -> bool:
        return self._given.get("confirmed_commits") == "one"

    @property
    def subject(self) -> str:
        """Of the commit that confirmed changes may share."""
        return " ".join(storable(self._given.get("subject", "")).split()) or SHARED_SUBJECT

    @property
    def shared_subject(self) -> str:
        return self.subject if self.shares_a_commit else ""

    @property
    def is_valid(self) -> bool:
        return not self.outdated and not any(field.error for field in self.fields)

    @property
    def texts(self) -> dict[str, str]:
        return {field.action.digest: field.text for field in self.fields if field.action.digest in self._ticked}

    @property
    def log_lines(self) -> dict[int, LogLine]:
        """For the findings of the ticked actions."""
        ticked = {finding for field in self.fields if field.ticked for finding in field.action.findings}
        return {
            state.finding.pk: self.log_line(state) for state in self.overview.findings if state.finding.pk in ticked
        }

    @cached_property
    def orphans(self) -> list[tuple[str, str]]:
        """Edited texts whose rows have gone, with their titles, so that nothing typed is lost."""
        present = {field.name for field in self.fields}
        gone = [name for name in self._shown if name not in present]
        return [
            (self._shown[name].title, self._text(name)) for name in gone if self._text(name) and self._is_edited(name)
        ]

    def log_line(self, state: FindingState) -> LogLine:
        pk = state.finding.pk
        return feedback.proposal(state).amended(self._given.get(f"verdict-{pk}"), self._given.get(f"rationale-{pk}"))

    @cached_property
    def _given(self) -> QueryDict:
        return QueryDict() if self.data is None else self.data

    @cached_property
    def _ticked(self) -> set[str]:
        """Digests. One form can hold the rows of several pull requests."""
        prefix = f"{self.overview.pull.pk}:"
        return {value.removeprefix(prefix) for value in self._given.getlist("action") if value.startswith(prefix)}

    @cached_property
    def _shown(self) -> dict[str, Shown]:
        """By the field's name."""
        prefix = f"shown-{self.overview.pull.pk}-"
        ours = {key: str(value) for key, value in self._given.items() if key.startswith(prefix)}
        return {key.removeprefix("shown-"): Shown(*value.split(" ", 2)) for key, value in ours.items()}

    def _text(self, name: str) -> str:
        return _as_typed(storable(self._given.get(f"text-{name}", "")))

    def _is_edited(self, name: str) -> bool:
        return f"text-{name}" in self._given and digest(self._text(name)) != self._shown.get(name, Shown()).draft

    def _field(self, action: Action) -> Field:
        name = f"{self.overview.pull.pk}-{digest(action.key)[:12]}"
        draft = _as_typed(grants.proposed_text(action, self.person))
        shown = Shown(action.digest, digest(draft), action.title)
        if self.data is None:
            return Field(action=action, name=name, text=draft, ticked=action.ticked, shown=shown)
        text = self._text(name) if action.text and self._is_edited(name) else draft
        change = _change(self._shown.get(name, Shown()), action)
        ticked = action.digest in self._ticked or (only_ticks(self._given) and action.confirmed and not change)
        return Field(
            action=action,
            name=name,
            text=text,
            ticked=ticked,
            shown=shown,
            change=change,
            error=_fault(action, text) if ticked else "",
        )


def only_ticks(data: QueryDict) -> bool:
    """Whether the person pressed the button that ticks the confirmed changes, and not Approve."""
    return data.get("tick") == "confirmed"


def summary(actions: Sequence[Action], *, shares_a_commit: bool = False) -> str:
    """For example: Push 2 commits, post 3 replies."""
    kinds = Counter(action.kind for action in actions)
    sharing = sum(action.may_share_a_commit for action in actions)
    if shares_a_commit and sharing:
        kinds[ActionKind.COMMIT] -= sharing - 1
    parts = []
    for kind in ActionKind:
        if kinds[kind]:
            words = WORDS[kind]
            parts.append(f"{words.verb} {count(kinds[kind], words.noun, words.plural)}")
    return ", ".join(parts).capitalize()


def _as_typed(text: str) -> str:
    """A browser sends CRLF whatever it was given."""
    return text.replace("\r\n", "\n").strip()


def _change(before: Shown, action: Action) -> str:
    if not before.action:
        return "new"
    return "" if before.action == action.digest else "changed"


def _fault(action: Action, text: str) -> str:
    if action.text and not text:
        return "This is empty. Write something, or untick it."
    if len(text) > limits.REPLY + ROOM_FOR_SIGNATURE:
        return f"This has {len(text):,} characters, and the limit is {limits.REPLY:,}. Shorten it."
    return ""
