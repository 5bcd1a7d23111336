"""The scope table as a form: what it shows, and whether a submission still matches the plan."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User
from django.http import QueryDict

from babysit import limits
from babysit.scope import grants
from babysit.scope.table import Table
from babysit.scope.values import Action
from babysit.text import count, digest, storable

VERBS = {
    "commit": ("push", "commit", "commits"),
    "reply": ("post", "reply", "replies"),
    "rerun": ("re-run", "workflow", "workflows"),
    "update_branch": ("update", "branch", "branches"),
    "ask_again": ("ask", "reviewer", "reviewers"),
}


@dataclass(frozen=True)
class Field:
    action: Action
    name: str
    text: str
    ticked: bool
    shown: str  # travels with the form: the digests of the action and of its draft, and its title
    change: str = ""  # "new" or "changed", after a stale submission
    error: str = ""


@dataclass(frozen=True)
class ScopeForm:
    table: Table
    person: User
    data: QueryDict | None = None
    routine_only: bool = False

    @cached_property
    def fields(self) -> list[Field]:
        actions = self.table.undecided
        if self.routine_only:
            routine = [action for action in actions if action.routine and action.ticked]
            actions = grants.with_their_commits(self.table, routine)
        return [self._field(action) for action in actions]

    @cached_property
    def outdated(self) -> list[str]:
        """The titles of ticked actions that are not in the plan as they were shown."""
        current = {action.digest for action in self.table.undecided} | {a.digest for a in self.table.ledger.approvals}
        return [title for seen, _, title in self._submitted.values() if seen in self._ticked and seen not in current]

    @property
    def taken(self) -> set[str]:
        """Who has approved some of the ticked actions in the meantime."""
        return {str(a.grant.person) for a in self.table.ledger.approvals if a.digest in self._ticked}

    @property
    def is_valid(self) -> bool:
        return not self.outdated and not any(field.error for field in self.fields)

    @property
    def texts(self) -> dict[str, str]:
        return {field.action.digest: field.text for field in self.fields if field.action.digest in self._ticked}

    @cached_property
    def orphans(self) -> list[tuple[str, str]]:
        """Edited texts whose rows have gone, so that nothing typed is lost."""
        gone = {name: parts for name, parts in self._submitted.items() if name not in {f.name for f in self.fields}}
        texts = ((title, draft, self._text(name)) for name, (_, draft, title) in gone.items())
        return [(title, text) for title, draft, text in texts if text and digest(text) != draft]

    @cached_property
    def _ticked(self) -> set[str]:
        values = self.data.getlist("action") if self.data else []
        return {value.partition(":")[2] for value in values if value.startswith(f"{self.table.pull.pk}:")}

    @cached_property
    def _submitted(self) -> dict[str, tuple[str, str, str]]:
        prefix, found = f"shown-{self.table.pull.pk}-", {}
        for key, value in self.data.items() if self.data else ():
            if key.startswith(prefix):
                seen, draft, title = [*str(value).split(" ", 2), "", ""][:3]
                found[key.removeprefix("shown-")] = (seen, draft, title)
        return found

    def _text(self, name: str) -> str:
        return storable(self.data.get(f"text-{name}", "") if self.data else "").replace("\r\n", "\n").strip()

    def _field(self, action: Action) -> Field:
        name = f"{self.table.pull.pk}-{digest(action.key)[:12]}"
        draft = grants.proposed_text(action, self.person).replace("\r\n", "\n").strip()
        shown = f"{action.digest} {digest(draft)} {action.title}"
        if self.data is None:
            return Field(action, name, draft, action.ticked, shown)
        seen, old_draft, _ = self._submitted.get(name, ("", "", ""))
        edited = f"text-{name}" in self.data and digest(self._text(name)) != old_draft
        text, ticked = self._text(name) if edited and action.text else draft, action.digest in self._ticked
        change = "" if seen == action.digest else "changed" if seen else "new"
        return Field(action, name, text, ticked, shown, change, _fault(action, text) if ticked else "")


def summary(actions: Iterable[Action]) -> str:
    """For example: Push 2 commits, post 3 replies."""
    kinds = Counter[str](action.kind for action in actions)
    parts = [f"{verb} {count(kinds[kind], *noun)}" for kind, (verb, *noun) in VERBS.items() if kinds[kind]]
    return ", ".join(parts).capitalize()


def _fault(action: Action, text: str) -> str:
    if action.text and not text:
        return "This is empty. Write something, or untick it."
    if len(text) > limits.REPLY + 1_000:
        return f"This has {len(text):,} characters, and the limit is {limits.REPLY:,}. Shorten it."
    return ""
