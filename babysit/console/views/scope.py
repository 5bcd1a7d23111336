"""The authorization page."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from babysit.console import scope_cards, scope_form
from babysit.console.accounts import Request, needs
from babysit.console.scope_form import ScopeForm
from babysit.console.views.lookup import pull_at
from babysit.console.views.pull import heading
from babysit.cycle import approving
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.scope.actions import Action
from babysit.state import cautions, sentences
from babysit.state.facts import latest
from babysit.state.loading import overview_of
from babysit.state.overview import Overview
from babysit.state.progress import Stage
from babysit.text import digest

MOST_DONE = 50


@needs("approver")
def authorize(request: Request, owner: str, name: str, number: int) -> HttpResponse:
    pull = pull_at(owner, name, number)
    if not pull.head:
        return redirect(pull)
    if request.method != "POST":
        return _page(request, ScopeForm(overview_of(pull), request.user))
    if scope_form.only_ticks(request.POST):
        return _page(request, ScopeForm(overview_of(pull), request.user, request.POST))
    with changing(pull) as current:
        form = ScopeForm(overview_of(current), request.user, request.POST)
        if form.is_valid:
            grant(request, [form])
            return redirect(pull.scope_url)
    return _page(request, ScopeForm(overview_of(Pull.current(pull.pk)), request.user, request.POST), status=409)


def grant(request: Request, forms: Sequence[ScopeForm]) -> None:
    """Approve valid forms, and tell the person what came of it."""
    approved: list[Action] = []
    for form in forms:
        if form.taken:
            messages.info(request, f"{', '.join(form.taken)} had approved some of this already; their wording stands.")
        granted = approving.approve(form.overview, request.user, form.texts, form.log_lines, form.shared_subject)
        approved += granted
        if len(granted) < len(form.texts):
            messages.warning(request, "Replies that cite a commit which you left unticked were not approved.")
    if approved:
        summary = scope_form.summary(approved, shares_a_commit=any(form.shares_a_commit for form in forms))
        messages.success(request, f"Approved. Under way: {summary.lower()}.")
    elif not any(form.taken or form.texts for form in forms):
        messages.info(request, "Nothing was ticked, so nothing was approved.")


def cautions_for(overview: Overview) -> list[str]:
    return list(cautions.before_approving(overview.pull.snapshot, pushes=overview.table.proposes_commits))


def _page(request: Request, form: ScopeForm, status: int = 200) -> HttpResponse:
    overview = form.overview
    plan = digest([action.digest for action in overview.table.undecided])
    plan_in_form = request.GET.get("plan", plan)
    context = heading(overview) | _delivery(overview)
    context |= {
        "form": form,
        "plan": plan_in_form,
        "plan_moved": plan_in_form != plan,
        "blocked": [(state, sentences.summary(state)) for state in overview.findings if state.stage is Stage.DECIDE],
        "in_progress": sum(1 for state in overview.findings if state.need),
        "standing": overview.ledger.standing_grant,
        "passes_left": overview.ledger.passes_left,
        "cautions": cautions_for(overview),
    }
    is_live_update = "plan" in request.GET  # which leaves the form alone
    if not is_live_update:
        context["cards"] = scope_cards.cards(form)
        context["button"] = scope_cards.button([form])
        context["commands"] = scope_cards.commands(form)
    return render(request, "authorize.html", context, status=status)


def _delivery(overview: Overview) -> dict[str, Any]:
    table = overview.table
    ledger = overview.ledger
    return {
        "under_way": [(action, approval, table.why_held(action)) for action, approval in table.approved],
        "held_resolves": [approval for approval in ledger.replied if approval.held],
        "done": [approval for approval in reversed(ledger.approvals) if approval.done_at][:MOST_DONE],
        "delivery": overview.schedule.batch or latest(ledger.deliveries),
    }
