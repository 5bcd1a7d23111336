"""The scope table as a form: what it shows, and whether a submission still matches the plan."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Self

from django.contrib.auth.models import User
from django.http import QueryDict

from babysit import limits
from babysit.console import edits
from babysit.console.models import Edit
from babysit.console.submission import SHORT, Shown, Submission, name_of, short, version_of
from babysit.cycle import feedback
from babysit.cycle.feedback import LogLine
from babysit.git import conventions
from babysit.scope import issue_text, voices, wording
from babysit.scope.actions import Action, ActionKind
from babysit.state.overview import Overview
from babysit.state.progress import FindingState
from babysit.text import count, digest


class Words(NamedTuple):
    verb: str
    noun: str
    plural: str


WORDS = {
    ActionKind.COMMIT: Words("push", "commit", "commits"),
    ActionKind.MERGE_BASE: Words("push", "merge commit", "merge commits"),
    ActionKind.REPLY: Words("post", "reply", "replies"),
    ActionKind.ISSUE: Words("open", "issue", "issues"),
    ActionKind.RERUN: Words("re-run", "workflow", "workflows"),
    ActionKind.UPDATE_BRANCH: Words("update", "branch", "branches"),
    ActionKind.ASK_AGAIN: Words("ask", "reviewer", "reviewers"),
}
ROOM_FOR_SIGNATURE = 1_000
SHARED_SUBJECT = "Make small corrections from review"
OWN_NAME = "me"
UNREAD = "This text has another wording that your page had not shown. Read both, and choose."


class Change(StrEnum):
    """Since the person last saw the row."""

    NONE = ""
    NEW = "new"
    CHANGED = "changed"


@dataclass(frozen=True, kw_only=True)
class Field:
    """An action, with what the person has made of it."""

    action: Action
    name: str
    text: str
    draft: str  # Babysit's own text
    ticked: bool
    chosen: bool = False  # the person has ticked or unticked this version
    edit: Edit | None = None  # of its text
    rivals: Sequence[Edit] = ()  # other wordings: a colleague's, or their own from another tab
    change: Change = Change.NONE
    earlier_draft: str = ""  # of the version that they saw, where that is known
    error: str = ""
    must_send: bool = False  # it can only go out under the approver's name
    may_send: bool = False
    sender: str = ""  # OWN_NAME, if they chose that

    @property
    def shown(self) -> Shown:
        return Shown(self.action.digest, digest(self.text), self.action.title)

    @property
    def is_edited(self) -> bool:
        return self.text != self.draft

    @property
    def must_be_read(self) -> bool:
        return bool(self.error or self.rivals) or self.change is Change.CHANGED

    @property
    def wordings(self) -> list[str]:
        """Those that the page shows or vouches for, as `Submission.read` wants them."""
        return [short(edit.value) for edit in (self.edit, *self.rivals) if edit]


@dataclass(frozen=True)
class ScopeForm:
    overview: Overview
    person: User
    data: QueryDict | None = None
    kept: Sequence[Edit] = ()  # everyone's
    routine_only: bool = False

    @classmethod
    def with_edits(cls, overview: Overview, person: User, data: QueryDict | None = None) -> Self:
        """Loads what is kept for that pull request."""
        pull = overview.pull
        return cls(overview, person, data, edits.of([pull])[pull.pk])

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
        sent = self._sent
        current = {action.digest for action in self.overview.table.undecided}
        current |= {approval.digest for approval in self.overview.ledger.approvals}
        titles = {field.name: field.action.title for field in self.fields}
        known = {offer.version: titles[name] for name, offer in sent.offers.items() if name in titles}
        known |= {shown.version[:SHORT]: shown.title for shown in sent.shown.values()}
        gone = [each for each in sent.ticked if each not in current]
        return sorted(known.get(each[:SHORT], "A row that is no longer on offer") for each in gone)

    @property
    def taken(self) -> set[str]:
        """Who has approved some of the ticked actions in the meantime."""
        approvals = self.overview.ledger.approvals
        return {str(approval.grant.person) for approval in approvals if approval.digest in self._sent.ticked}

    @property
    def confirmed_commits(self) -> int:
        """Those for which there is a choice."""
        if self.overview.table.manner.in_one_commit:
            return 0
        return sum(field.action.may_share_a_commit for field in self.fields)

    @property
    def has_commits(self) -> bool:
        return any(field.action.kind.is_pushed for field in self.fields)

    def commits_saved(self, actions: Sequence[Action]) -> int:
        """How many fewer commits than fixes these make."""
        if self.overview.table.manner.in_one_commit:
            return max(0, sum(action.kind is ActionKind.COMMIT for action in actions) - 1)
        if self.shares_a_commit:
            return max(0, sum(action.may_share_a_commit for action in actions) - 1)
        return 0

    @cached_property
    def voice(self) -> voices.Voice:
        return voices.of(self.person, self.overview.table.manner)

    @property
    def in_own_name(self) -> set[str]:
        """Only what the page that was sent says so of."""
        chosen = (field for field in self.fields if self._sent.value(f"as-{field.name}") == OWN_NAME)
        return {field.action.digest for field in chosen}

    @property
    def manner_digest(self) -> str:
        return short(f"{self.overview.table.manner.digest} {self.voice}")

    @property
    def has_manner_changed(self) -> bool:
        return self._sent.value(f"manner-{self.overview.pull.pk}") not in (None, self.manner_digest)

    @property
    def sharing(self) -> str:
        return "one" if self.value("confirmed_commits") == "one" else "each"

    @property
    def shares_a_commit(self) -> bool:
        return self.sharing == "one" and self.confirmed_commits > 1

    @property
    def subject(self) -> str:
        """Of the commit that confirmed changes may share."""
        conventional = self.overview.table.manner.is_conventional
        default = conventions.styled(SHARED_SUBJECT, conventions.Kind.CHORE, conventional=conventional)
        return " ".join((self.value("subject") or "").split()) or default

    @property
    def shared_subject(self) -> str:
        return self.subject if self.shares_a_commit else ""

    @property
    def errors(self) -> list[Field]:
        return [field for field in self.fields if field.error]

    @property
    def is_valid(self) -> bool:
        return not self.outdated and not self.errors

    @property
    def texts(self) -> dict[str, str]:
        return {field.action.digest: field.text for field in self.fields if field.action.digest in self._sent.ticked}

    @property
    def log_lines(self) -> dict[int, LogLine]:
        """For the findings of the ticked actions."""
        ticked = {finding for field in self.fields if field.ticked for finding in field.action.findings}
        return {
            state.finding.pk: self.log_line(state) for state in self.overview.findings if state.finding.pk in ticked
        }

    def log_line(self, state: FindingState) -> LogLine:
        pk = state.finding.pk
        version = ruling_version(state)
        return feedback.proposal(state).amended(
            self.value(f"verdict-{pk}", version), self.value(f"rationale-{pk}", version)
        )

    def value(self, name: str, version: str = "") -> str | None:
        """What the person has in a field that is no action's: as it was sent, or else as it was kept."""
        sent = self._sent.value(name)
        if sent is not None and self._sent.shown.get(name, Shown(version)).version == version:
            return sent
        edit = self.own.get(name)
        return edit.value if edit and edit.version == version else None

    @cached_property
    def unsent(self) -> list[Edit]:
        done = edits.sent_texts(self.overview)
        return [edit for edit in self.kept if not edits.is_sent(edit, done)]

    @cached_property
    def own(self) -> dict[str, Edit]:
        return edits.own(self.unsent, self.person)

    @cached_property
    def _by_name(self) -> dict[str, list[Edit]]:
        found = defaultdict(list)
        for edit in self.unsent:
            found[edit.name].append(edit)
        return found

    @cached_property
    def _sent(self) -> Submission:
        return Submission(self.overview.pull.pk, QueryDict() if self.data is None else self.data)

    def _field(self, action: Action) -> Field:
        name = name_of(self.overview.pull.pk, action)
        draft = edits.draft_of(action, self.person)
        edit = self.own.get(f"text-{name}") if action.text else None
        tick = self.own.get(f"tick-{name}")
        typed = self._typed(name, action)
        kept_text = edit.value if edit and edit.value != edit.draft else draft
        text = kept_text if typed is None else typed
        reworded = [each for each in self._by_name[f"text-{name}"] if each.value != each.draft]
        rivals = [each for each in reworded if not edits.are_alike(each.value, text)]

        earlier = [each for each in (edit, tick) if each and each.version != version_of(action)]
        chosen = tick is not None and tick not in earlier
        change = Change.CHANGED if earlier else self._change(name, action)
        if self.data is not None:
            ticked = action.digest in self._sent.ticked
        elif tick and chosen:
            ticked = tick.value == edits.TICKED and not action.impossible
        else:
            ticked = action.ticked and not earlier

        vouched_for = [edit] if edit and typed is None and text != draft else []
        is_unread = any(short(each.value) not in self._sent.read for each in (*rivals, *vouched_for))
        error = ""
        if ticked and self.data is not None:
            error = UNREAD if is_unread else _fault(action, text)
        return Field(
            action=action,
            name=name,
            text=text,
            draft=draft,
            ticked=ticked,
            chosen=chosen,
            edit=edit,
            rivals=rivals,
            change=change,
            earlier_draft=next((each.draft for each in earlier if each.draft), ""),
            error=error,
            must_send=self.voice.must_send(action, self.overview.table.manner),
            may_send=self.voice.may_send(action, self.overview.table.manner),
            sender=self.value(f"as-{name}") or "",
        )

    def _typed(self, name: str, action: Action) -> str | None:
        """None unless the page had the text, and it is either the person's or about this version."""
        field = f"text-{name}"
        is_current = self._sent.shown.get(field, Shown()).version == action.digest
        if action.text and (is_current or self._sent.is_edited(field)):
            return self._sent.value(field)
        return None

    def _change(self, name: str, action: Action) -> Change:
        if self.data is None:
            return Change.NONE
        offer = self._sent.offers.get(name)
        seen = offer.version if offer else self._sent.shown.get(f"text-{name}", Shown()).version[:SHORT]
        if not seen:
            return Change.NEW
        return Change.NONE if seen == version_of(action) else Change.CHANGED


def ruling_version(state: FindingState) -> str:
    """What was chosen for the feedback log holds only while this does."""
    return short(f"{state.finding.round} {state.outcome}")


def summary(actions: Sequence[Action], *, commits_saved: int = 0) -> str:
    """For example: Push 2 commits, post 3 replies."""
    kinds = Counter(action.kind for action in actions)
    kinds[ActionKind.COMMIT] -= commits_saved
    parts = []
    for kind in ActionKind:
        if kinds[kind]:
            words = WORDS[kind]
            parts.append(f"{words.verb} {count(kinds[kind], words.noun, words.plural)}")
    return ", ".join(parts).capitalize()


def _fault(action: Action, text: str) -> str:
    if action.text and not text:
        return "This is empty. Write something, or untick it."
    title, _ = wording.title_and_body(text)
    if action.kind is ActionKind.ISSUE and len(title) > issue_text.LONGEST_TITLE:
        return f"Its first line is its title, and may have {issue_text.LONGEST_TITLE} characters. Shorten it."
    if len(text) > limits.REPLY + ROOM_FOR_SIGNATURE:
        return f"This has {len(text):,} characters, and the limit is {limits.REPLY:,}. Shorten it."
    return ""
