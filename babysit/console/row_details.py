"""What an open row shows."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass

from babysit.console.rows import Row
from babysit.console.scope_form import Change, Field, ScopeForm, ruling_version
from babysit.cycle.feedback import LogLine
from babysit.environments.models import Run
from babysit.findings.models import Claim
from babysit.learning import earlier
from babysit.outcomes import Outcome
from babysit.proofs.models import Fix, FixCheck, Verdict
from babysit.scope.actions import Reply
from babysit.scope.models import Approval
from babysit.state.facts import latest
from babysit.state.progress import FindingState

BEFORE = ("head", "head, fault")
AFTER = ("fixed", "fixed, fault", "flip")  # the flip stands in for a fix until there is one


@dataclass(frozen=True, kw_only=True)
class OpenField:
    field: Field
    unsent: Approval | None  # words that were approved for an earlier version
    redrafted: Sequence[tuple[str, str]]  # how Babysit's text changed: each line's kind, and the line


@dataclass(frozen=True, kw_only=True)
class Logged:
    line: LogLine
    version: str


@dataclass(frozen=True, kw_only=True)
class Details:
    claims: Sequence[Claim]
    runs: Sequence[Run]
    writes: Sequence[OpenField]
    replies: Sequence[str]  # on offer or approved, for a table in which they are not edited
    earlier_fix: Fix | None
    before: earlier.Earlier | None
    logged: Logged | None
    note: str
    to: str  # the chosen colleague's id
    dismissal: str  # how the person chose to log one


def of(row: Row, form: ScopeForm, *, editing: bool) -> Details:
    state = row.state
    has_changed = any(field.change is Change.CHANGED for field in row.fields)
    earlier_fixes = [fix for fix in state.facts.fixes if fix != row.fix] if state and has_changed else []
    logged = None
    if state and (row.fields or row.answered_in):
        logged = Logged(line=form.log_line(state), version=ruling_version(state))
    return Details(
        claims=state.facts.claims if state else (),
        runs=_before_and_after(state) if state else (),
        writes=[_write(field, form) for field in row.fields],
        replies=_replies(state, form) if state and not editing else (),
        earlier_fix=latest(earlier_fixes),
        before=earlier.decision_like(state.finding) if state else None,
        logged=logged,
        note=form.value(f"note-{row.id}") or "",
        to=form.value(f"to-{row.id}") or "",
        dismissal=form.value(f"logged-{row.id}") or "",
    )


def evidence(state: FindingState) -> tuple[Verdict | None, FixCheck | None]:
    """For a fixed finding, those that led to the fix."""
    verdict = state.verdict
    check = state.check
    if state.outcome is Outcome.FIXED and state.fix:
        of_its_proof = [each for each in state.facts.verdicts if each.proof == state.proof]
        verdict = latest(each for each in of_its_proof if each.outcome == Outcome.REPRODUCED) or verdict
        check = state.fix.checks.filter(state=FixCheck.State.SOUND).order_by("pk").last()
    return verdict, check


def _write(field: Field, form: ScopeForm) -> OpenField:
    unsent = form.overview.table.unsent.get(field.action.digest)
    is_shown_anyway = unsent is not None and unsent.text in (field.text, *(each.value for each in field.rivals))
    return OpenField(field=field, unsent=None if is_shown_anyway else unsent, redrafted=_redrafted(field))


def _redrafted(field: Field) -> list[tuple[str, str]]:
    if field.earlier_draft in ("", field.draft):
        return []
    kinds = {"+": "added", "-": "removed", " ": ""}
    compared = difflib.ndiff(field.earlier_draft.splitlines(), field.draft.splitlines())
    return [(kinds[line[0]], line) for line in compared if line[0] in kinds]


def _replies(state: FindingState, form: ScopeForm) -> list[str]:
    table = form.overview.table
    texts = {field.action.digest: field.text for field in form.fields}
    texts |= {digest: approval.text for digest, approval in table.approvals.items()}
    its_own = [action for action in table.actions if action.findings == (state.finding.pk,)]
    return [texts[action.digest] for action in its_own if isinstance(action.terms, Reply)]


def _before_and_after(state: FindingState) -> list[Run]:
    records = evidence(state)
    runs = [run for record in records if record for run in record.runs.filter(label__in=BEFORE + AFTER).order_by("pk")]
    last = {run.label: run for run in runs}
    before = next((last[label] for label in BEFORE if label in last), None)
    after = next((last[label] for label in AFTER if label in last), None)
    return [run for run in (before, after) if run]
