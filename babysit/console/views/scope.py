"""The authorization page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from babysit.console import edits, handoffs, rows, scope_form, tables, visits
from babysit.console.accounts import Request, needs
from babysit.console.listing import Listing
from babysit.console.scope_form import Change, ScopeForm
from babysit.console.submission import name_of
from babysit.console.tables import Sheet
from babysit.console.views.lookup import pull_at
from babysit.console.views.pull import heading
from babysit.cycle import activity, approving, lately, vetting
from babysit.errors import Problem
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.scope import approvers, verification
from babysit.scope.models import Approval
from babysit.state import cautions
from babysit.state.facts import latest
from babysit.state.loading import overview_of
from babysit.state.overview import Overview
from babysit.state.progress import Stage
from babysit.text import digest

MOST_DONE = 50
MOST_TOLD = 5


@dataclass(frozen=True)
class UnderWay:
    approval: Approval
    waits_for: str = ""
    why_held: str = ""


@needs("approver")
def authorize(request: Request, owner: str, name: str, number: int) -> HttpResponse:
    pull = pull_at(owner, name, number)
    if not pull.head:
        return redirect(pull)
    if request.method != "POST":
        return _page(request, pull)
    edits.record(overview_of(pull), request.user, request.POST)  # by itself, so that no refusal takes it back
    try:
        vetting.before_approving(request.user, pull.repository)
        with changing(pull) as current:
            form = ScopeForm.with_edits(overview_of(current), request.user, request.POST)
            if form.is_valid:
                grant(request, [form])
                return redirect(Listing.asked(request.GET).address(pull.scope_url))
    except Problem as problem:
        messages.error(request, str(problem))
    return _page(request, Pull.current(pull.pk), request.POST)


def grant(request: Request, forms: Sequence[ScopeForm]) -> None:
    """Approve valid forms, and tell the person what came of it. If one is refused, they are told of none."""
    grants = [_approve(form) for form in forms]
    for form, granted in zip(forms, grants, strict=True):
        if form.taken:
            messages.info(request, f"{', '.join(form.taken)} had approved some of this already; their wording stands.")
        if granted.texts != form.texts:
            messages.info(request, approving.REQUOTED)
        if len(granted.actions) < len(form.texts):
            messages.warning(request, "Replies that cite a commit which you left unticked were not approved.")
    approved = [action for granted in grants for action in granted.actions]
    if approved:
        saved = sum(form.commits_saved(granted.actions) for form, granted in zip(forms, grants, strict=True))
        summary = scope_form.summary(approved, commits_saved=saved)
        messages.success(request, f"Approved. Under way: {summary.lower()}.")
    elif not any(form.taken or form.texts for form in forms):
        messages.info(request, "Nothing was ticked, so nothing was approved.")


def cautions_for(overview: Overview) -> list[str]:
    return list(cautions.before_approving(overview.pull.snapshot, pushes=overview.table.may_move_the_head))


def what_happened(form: ScopeForm) -> list[str]:
    """The last that was recorded of each finding whose row changed under the form, or else of the pull request."""
    if not form.outdated:
        return []
    pull = form.overview.pull
    ended = activity.why_ended(pull)
    if ended:
        return [ended]
    changed = {pk for field in form.fields if field.change is Change.CHANGED for pk in field.action.findings}
    events = [lately.recorded(pull, finding=pk) for pk in sorted(changed)[:MOST_TOLD]] or [lately.recorded(pull)]
    return [lately.quoted(each) for each in events]


def _approve(form: ScopeForm) -> approving.Granted:
    if form.texts and form.has_manner_changed:
        raise Problem(
            f"Nothing was approved. Under whose name the writes of {form.overview.pull} go out, or how its commits "
            "are signed, has changed. Read the line above its table."
        )
    granted = approving.approve(
        form.overview, form.person, form.texts, form.log_lines, form.shared_subject, form.in_own_name
    )
    edits.note_approved(form.overview.pull, form.person, granted.actions, form.texts, granted.texts)
    left = {pk for field in form.fields if field.action not in granted.actions for pk in field.action.findings}
    handoffs.close({pk for action in granted.actions for pk in action.findings} - left)
    return granted


def _page(request: Request, pull: Pull, refused: QueryDict | None = None) -> HttpResponse:
    form = ScopeForm.with_edits(overview_of(pull), request.user, refused)
    overview = form.overview
    visit = visits.note(pull, request.user, at_table=True)
    to_decide = [state.finding.pk for state in overview.findings if state.stage is Stage.DECIDE]
    plan = digest([action.digest for action in overview.table.undecided], to_decide)
    plan_in_form = request.GET.get("plan", plan)
    standing = overview.ledger.standing_grant
    context = heading(overview) | _delivery(overview)
    context |= {
        "form": form,
        "plan": plan_in_form,
        "plan_moved": plan_in_form != plan,
        "in_progress": sum(1 for state in overview.findings if state.need),
        "standing": standing,
        "standing_lacks_access": standing and approvers.for_access(pull, standing.person),
        "passes_left": overview.ledger.passes_left,
        "cautions": cautions_for(overview),
        "objection": approvers.objection(pull, request.user),
        "not_linked": approvers.NOT_LINKED,
        "lately": what_happened(form),
        "present": visits.at_the_table(pull, request.user),
        "edited": _edited_by_others(form),
    }
    is_live_update = "plan" in request.GET  # which leaves the form alone
    if not is_live_update:
        every = rows.to_approve(form, handoffs.of([pull]), visit.last_time)
        is_short = len(every) <= tables.OPEN_UP_TO
        sheet = Sheet(form=form, rows=every, listing=Listing.asked(request.GET), editing=True, all_open=is_short)
        context |= {"sheet": sheet, "bar": tables.bar([sheet]), "commands": _commands(sheet)}
    return render(request, "authorize.html", context, status=200 if refused is None else 409)


def _edited_by_others(form: ScopeForm) -> list[tuple[str, str]]:
    """Who, and which row."""
    overview = form.overview
    findings = {state.finding.pk: state.finding for state in overview.findings}
    titles = {}
    for action in overview.table.undecided:
        is_one_findings = len(action.findings) == 1
        title = findings[action.findings[0]].title if is_one_findings else action.title
        titles[f"text-{name_of(overview.pull.pk, action)}"] = title
    theirs = [edit for edit in form.unsent if edit.person_id != form.person.pk and edit.value != edit.draft]
    return list(dict.fromkeys((str(edit.person), titles[edit.name]) for edit in theirs if edit.name in titles))


def _commands(sheet: Sheet) -> list[str] | str | None:
    """What verification will run; or why that is not known; or None where nothing is to be pushed."""
    fixes = [row.fix for row in sheet.shown if row.fix]
    if not fixes:
        return None
    try:
        return [command.text for command in verification.commands(sheet.form.overview.pull, fixes)]
    except Problem as problem:
        return str(problem)


def _delivery(overview: Overview) -> dict[str, Any]:
    table = overview.table
    ledger = overview.ledger
    under_way = [
        UnderWay(approval, waits_for="its commit" if action.needs else "", why_held=table.why_held(action))
        for action, approval in table.approved
    ]
    under_way += [UnderWay(approval, waits_for="a new check of its evidence") for approval in overview.awaiting_recheck]
    return {
        "under_way": sorted(under_way, key=lambda each: not each.why_held),  # what is held comes first
        "held_resolves": [approval for approval in ledger.replied if approval.held],
        "done": [approval for approval in reversed(ledger.approvals) if approval.done_at][:MOST_DONE],
        "delivery": overview.schedule.batch or latest(ledger.deliveries),
    }
