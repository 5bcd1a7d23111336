"""What a page shows around the scope form's fields."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, assert_never

from babysit.console import scope_form
from babysit.console.scope_form import ScopeForm
from babysit.errors import Problem
from babysit.findings.models import Claim
from babysit.proofs.models import Fix
from babysit.scope import verification
from babysit.scope.actions import Action, ActionKind, Commit, Reply
from babysit.state import sentences
from babysit.state.progress import FindingState


def button(forms: Sequence[ScopeForm]) -> dict[str, str]:
    """What the Approve button says, and the words with which the browser keeps that up to date."""
    ticked = [field.action for form in forms for field in form.fields if field.ticked]
    summary = scope_form.summary(ticked, shares_a_commit=any(form.shares_a_commit for form in forms))
    return {"summary": summary, "verbs": json.dumps(scope_form.WORDS)}


def cards(form: ScopeForm) -> list[dict[str, Any]]:
    """The form's rows: by finding, each with its evidence, then those that are no one finding's."""
    states = {state.finding.pk: state for state in form.overview.findings}
    failures = {failure.key: failure for failure in form.overview.failures}
    fixes = _fixes(form)
    by_finding = defaultdict(list)
    by_title = defaultdict(list)
    proposed: set[int] = set()  # a finding's line in the feedback log is proposed once, under its first action
    for field in form.fields:
        action = field.action
        row = {
            "field": field,
            "fix": fixes.get(action.key),
            "failure": failures.get(action.key),
            "unsent": form.overview.table.unsent.get(action.digest),
            "answered": _answered(action, states),
            "logged": [form.log_line(states[pk]) for pk in action.findings if pk not in proposed],
        }
        proposed.update(action.findings)
        if len(action.findings) == 1:
            by_finding[action.findings[0]].append(row)
        else:
            by_title[_title(action.kind)].append(row)
    return [
        *(
            {"state": states[pk], "sentence": sentences.summary(states[pk]), "rows": rows}
            for pk, rows in by_finding.items()
        ),
        *({"title": title, "rows": rows} for title, rows in by_title.items()),
    ]


def commands(form: ScopeForm) -> list[str] | str | None:
    """What verification will run; or why that is not known; or None where nothing is to be pushed."""
    fixes = _fixes(form).values()
    if not fixes:
        return None
    try:
        return [command.text for command in verification.commands(form.overview.pull, fixes)]
    except Problem as problem:
        return str(problem)


def _fixes(form: ScopeForm) -> dict[str, Fix]:
    """By the keys of their commits."""
    every = {fix.pk: fix for fix in form.overview.facts.fixes}
    actions = [field.action for field in form.fields]
    return {action.key: every[action.terms.fix] for action in actions if isinstance(action.terms, Commit)}


def _answered(action: Action, states: Mapping[int, FindingState]) -> list[Claim]:
    if not isinstance(action.terms, Reply):
        return []
    claims = [claim for pk in action.findings for claim in states[pk].facts.claims]
    return [claim for claim in claims if claim.comment and claim.comment.source == action.terms.source]


def _title(kind: ActionKind) -> str:
    match kind:
        case ActionKind.REPLY:
            return "Combined replies"
        case ActionKind.ASK_AGAIN:
            return "Ask for another review"
        case ActionKind.UPDATE_BRANCH:
            return "The branch"
        case ActionKind.COMMIT | ActionKind.RERUN:
            return "Failed checks"
        case _:
            assert_never(kind)
