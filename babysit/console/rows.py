"""The rows of a pull request's table: one for each finding, and one for each write that is no one finding's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from django.contrib.auth.models import User

from babysit.console.models import Handoff
from babysit.console.scope_form import Change, Field, ScopeForm
from babysit.git import patches
from babysit.merges.models import Merge
from babysit.outcomes import Outcome
from babysit.proofs.models import Fix
from babysit.scope import merge_offer
from babysit.scope.actions import Commit
from babysit.state import sentences, urgency
from babysit.state.facts import latest
from babysit.state.failures import Failure
from babysit.state.progress import FindingState, Stage
from babysit.state.urgency import Level


@dataclass(frozen=True, kw_only=True)
class Row:
    id: str
    state: FindingState | None = None
    fields: Sequence[Field] = ()  # its writes that wait for approval
    answers: Sequence[FindingState] = ()  # the findings of a combined reply
    answered_in: Sequence[str] = ()  # the rows of the combined replies that answer it
    failure: Failure | None = None
    fix: Fix | None = None
    merge: Merge | None = None
    handoff: Handoff | None = None
    whereabouts: str = ""
    is_new: bool = False
    needs_me: bool = False

    @property
    def title(self) -> str:
        return self.state.finding.title if self.state else self.fields[0].action.title

    @property
    def path(self) -> str:
        return self.state.finding.path if self.state else ""

    @property
    def place(self) -> str:
        """Without its folders."""
        return PurePosixPath(self.state.finding.place).name if self.state else ""

    @property
    def findings(self) -> Sequence[FindingState]:
        return [self.state] if self.state else self.answers

    @cached_property
    def severity(self) -> Level | None:
        return urgency.rated(self.state.facts) if self.state else None

    @cached_property
    def reviewers(self) -> list[str]:
        claims = self.state.facts.claims if self.state else ()
        return list(dict.fromkeys(claim.author for claim in claims))

    @property
    def grade(self) -> str:
        return sentences.grade(self.state) if self.state else ""

    @cached_property
    def size(self) -> tuple[int, int]:
        """The lines that its fix adds and removes."""
        files = patches.parse(self.fix.patch) if self.fix else []
        return sum(len(file.added) for file in files), sum(len(file.removed) for file in files)

    @property
    def note(self) -> str:
        """What a person last said of it."""
        if not self.state:
            return ""
        decision = self.state.decision or self.state.facts.decision
        if decision and decision.reason:
            return f"{decision.person}: {decision.reason}"
        return latest(fix.sent_back for fix in self.state.facts.fixes if fix.sent_back) or ""

    @property
    def may_be_decided(self) -> bool:
        return self.state is not None and self.state.outcome is not Outcome.FIXED and not self.state.decision

    @property
    def may_be_sent_back(self) -> bool:
        if self.state:
            return self.fix is not None and self.state.stage is Stage.DRAFTED
        return self.fix is not None

    @property
    def must_be_read(self) -> bool:
        return any(field.must_be_read for field in self.fields)


def to_approve(form: ScopeForm, handoffs: Mapping[int, Handoff], last_visit: datetime | None = None) -> list[Row]:
    """What waits for approval or, unless the form is for routine items, for a decision."""
    overview = form.overview
    own, shared = _fields(form)
    answered_in = _answered_in(shared)
    rows = []
    for state in overview.findings:
        pk = state.finding.pk
        to_decide = state.stage is Stage.DECIDE and not form.routine_only
        if pk not in own and pk not in answered_in and not to_decide:
            continue
        handoff = handoffs.get(pk)
        rows.append(
            Row(
                id=f"f{pk}",
                state=state,
                fields=own.get(pk, ()),
                answered_in=answered_in.get(pk, ()),
                fix=_fix(form, own.get(pk, ())),
                handoff=handoff,
                whereabouts="waiting for a decision" if to_decide else "",
                is_new=_is_new(state, last_visit),
                needs_me=_is_mine(form.person, handoff, waits=to_decide or any(map(_is_open, own.get(pk, ())))),
            )
        )
    states = {state.finding.pk: state for state in overview.findings}
    failures = {failure.key: failure for failure in overview.failures}
    for field in shared:
        rows.append(
            Row(
                id=f"a{field.name}",
                fields=[field],
                answers=[states[pk] for pk in field.action.findings],
                failure=failures.get(field.action.key),
                fix=_fix(form, [field]),
                merge=overview.conflict.merge if overview.conflict and field.action.key == merge_offer.KEY else None,
                needs_me=_is_open(field),
            )
        )
    return rows


def of_findings(form: ScopeForm, handoffs: Mapping[int, Handoff], last_visit: datetime | None = None) -> list[Row]:
    """Every finding, wherever it is in the cycle."""
    table = form.overview.table
    asked_about = {pk for action in table.asking for pk in action.findings}
    rows = []
    for state in form.overview.findings:
        if state.stage is Stage.GROUP:
            continue
        pk = state.finding.pk
        handoff = handoffs.get(pk)
        rows.append(
            Row(
                id=f"f{pk}",
                state=state,
                fix=state.fix,
                handoff=handoff,
                whereabouts=sentences.whereabouts(state, table),
                is_new=_is_new(state, last_visit),
                needs_me=_is_mine(form.person, handoff, waits=state.stage is Stage.DECIDE or pk in asked_about),
            )
        )
    return rows


def _fields(form: ScopeForm) -> tuple[dict[int, list[Field]], list[Field]]:
    """Those of one finding, by finding; and the rest."""
    own = defaultdict(list)
    shared = []
    for field in form.fields:
        if len(field.action.findings) == 1:
            own[field.action.findings[0]].append(field)
        else:
            shared.append(field)
    return dict(own), shared


def _answered_in(shared: Sequence[Field]) -> dict[int, list[str]]:
    found = defaultdict(list)
    for field in shared:
        for pk in field.action.findings:
            found[pk].append(f"a{field.name}")
    return dict(found)


def _fix(form: ScopeForm, fields: Sequence[Field]) -> Fix | None:
    offered = [field.action.terms.fix for field in fields if isinstance(field.action.terms, Commit)]
    return next(fix for fix in form.overview.facts.fixes if fix.pk in offered) if offered else None


def _is_open(field: Field) -> bool:
    """Whether it waits for the person to make up their mind."""
    if field.error or field.change is Change.CHANGED:
        return not field.chosen or bool(field.error)
    action = field.action
    return not (field.ticked or field.chosen or action.optional or action.impossible)


def _is_mine(person: User, handoff: Handoff | None, *, waits: bool) -> bool:
    if handoff:
        return handoff.to_id == person.pk
    return waits and person.is_staff


def _is_new(state: FindingState, last_visit: datetime | None) -> bool:
    return last_visit is not None and any(claim.created_at > last_visit for claim in state.facts.claims)
