"""A person's edits that their table no longer has a place for. Each is shown until they discard it."""

from collections.abc import Collection
from typing import NamedTuple

from babysit.console import edits
from babysit.console.forms import number
from babysit.console.models import Edit
from babysit.console.scope_form import ScopeForm, ruling_version
from babysit.console.submission import SHORT, name_of
from babysit.scope.models import Approval


class Leftover(NamedTuple):
    edit: Edit
    why: str


def of(form: ScopeForm) -> list[Leftover]:
    mine = [edit for edit in form.unsent if edit.person_id == form.person.pk]
    if not mine:
        return []
    overview = form.overview
    approvals = {approval.digest[:SHORT]: approval for approval in overview.ledger.approvals}
    on_offer = {name_of(overview.pull.pk, action) for action in overview.table.undecided}
    rows = {f"f{state.finding.pk}" for state in overview.findings} | {f"a{name}" for name in on_offer}
    subjects = {approval.shared_subject for approval in approvals.values()}
    found = []
    for edit in mine:
        kind, _, subject = edit.name.partition("-")
        approval = approvals.get(edit.version)
        if kind == "text":
            why = _of_text(edit, subject, approval, on_offer)
        elif kind == "tick":
            why = _of_tick(edit, approval)
        elif not edit.value or kind in ("as", "to", "logged"):
            why = ""
        elif edit.overtaken:
            why = "You typed this in another tab, and then something else in this one."
        elif kind == "note" and subject not in rows:
            why = "Its row has gone, so your note was not used."
        elif kind == "subject" and form.confirmed_commits < 2 and edit.value not in subjects:
            why = "Fewer than two confirmed changes are on offer now, so none share a commit."
        elif kind in ("verdict", "rationale"):
            why = _of_log_line(edit, subject, form)
        else:
            why = ""
        if why:
            found.append(Leftover(edit, why))
    return found


def _of_text(edit: Edit, name: str, approval: Approval | None, on_offer: Collection[str]) -> str:
    if name in on_offer or edit.value == edit.draft:
        return ""
    if not approval:
        return "It is not on offer now. Your text goes back into the row if it returns."
    if edits.are_alike(approval.text, edit.value):
        return ""
    return f"{_approved(approval)} in other words, so yours are not sent."


def _of_tick(edit: Edit, approval: Approval | None) -> str:
    if approval and edit.value != edits.TICKED:
        return f"{_approved(approval)}, though it was unticked in your table."
    return ""


def _of_log_line(edit: Edit, finding: str, form: ScopeForm) -> str:
    overview = form.overview
    pk = number(finding) or 0
    state = overview.finding(pk)
    is_on_offer = any(pk in action.findings for action in overview.table.undecided)
    if is_on_offer and state and ruling_version(state) == edit.version:
        return ""
    approved_since = [each for each in overview.ledger.approvals if pk in each.findings and each.grant.at >= edit.at]
    if any(each.grant.person == edit.person and not each.grant.is_standing for each in approved_since):
        return ""
    return "You gave this for the feedback log, but the finding has moved on, so it is not logged."


def _approved(approval: Approval) -> str:
    grant = approval.grant
    return f"{grant.person}'s standing grant approved it" if grant.is_standing else f"{grant.person} approved it"
