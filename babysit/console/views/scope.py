"""The authorization page. Grants are made here and nowhere else."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from babysit.console import scope_form, verdicts
from babysit.console.accounts import Request, needs
from babysit.console.scope_form import Field, ScopeForm
from babysit.console.views.lookup import number, pull_at, typed
from babysit.console.views.pull import heading
from babysit.cycle import tasks
from babysit.errors import Problem
from babysit.proofs.models import Fix
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.reports import status
from babysit.scope import brake, grants, outbox, verification
from babysit.scope.values import Action
from babysit.state.overview import Overview
from babysit.text import digest


@needs("approver")
def authorize(request: Request, owner: str, name: str, number: int) -> HttpResponse:
    pull = pull_at(owner, name, number)
    if not pull.head:
        return redirect(pull)
    if request.method == "POST":
        with changing(pull) as locked:
            form = ScopeForm(Overview(locked).table, request.user, request.POST)
            if form.is_valid:
                grant(request, [form])
                return redirect(pull.scope_url)
    overview = Overview(Pull.current(pull.pk))
    form = ScopeForm(overview.table, request.user, request.POST if request.method == "POST" else None)
    plan = digest([action.digest for action in overview.table.undecided])
    standing = grants.standing(pull)
    context = heading(overview) | {
        "form": form,
        "plan": request.GET.get("plan", plan),
        "plan_moved": request.GET.get("plan", plan) != plan,
        "under_way": [row for row in overview.table.rows if row.approval],
        "held_resolves": [approval for approval in overview.ledger.replied if approval.held],
        "done": [approval for approval in reversed(overview.ledger.approvals) if approval.done_at][:50],
        "delivery": overview.table.batch or next(reversed(overview.ledger.deliveries), None),
        "blocked": [(item, status.sentence(item)) for item in overview.items if item.standing.stage == "decide"],
        "in_progress": sum(bool(item.standing.need) for item in overview.items),
        "standing": standing,
        "passes_left": standing and grants.passes_left(standing),
    }
    if "plan" not in request.GET:  # a live update leaves the form alone
        context |= {"cards": cards(overview, form), "button": button([form]), "commands": commands(overview, form)}
    context["cautions"] = list(cautions(overview))
    return render(request, "authorize.html", context, status=409 if request.method == "POST" else 200)


def grant(request: Request, forms: list[ScopeForm]) -> None:
    """Approve valid forms, and tell the person what came of it."""
    approved: list[Action] = []
    for form in forms:
        if form.taken:
            messages.info(request, f"{', '.join(form.taken)} had approved some of this already; their wording stands.")
        approved += (granted := grants.approve(form.table, request.user, form.texts))
        verdicts.log_approved(request, form.table.pull, granted)
        tasks.hurry(form.table.pull.tasks.filter(kind="deliver"))
        if len(granted) < len(form.texts):
            messages.warning(request, "Replies that cite a commit which you left unticked were not approved.")
    if approved:
        messages.success(request, f"Approved. Under way: {scope_form.summary(approved).lower()}.")
    elif not any(form.taken or form.texts for form in forms):
        messages.info(request, "Nothing was ticked, so nothing was approved.")


def button(forms: list[ScopeForm]) -> dict[str, str]:
    """What the Approve button says, and the words with which the browser keeps that up to date."""
    ticked = (field.action for form in forms for field in form.fields if field.ticked)
    return {"summary": scope_form.summary(ticked), "verbs": json.dumps(scope_form.VERBS)}


def cards(overview: Overview, form: ScopeForm) -> list[dict[str, Any]]:
    """The form's rows: by finding, each with its evidence, then those that are no one finding's."""
    items = {item.finding.pk: item for item in overview.items}
    fixes = Fix.objects.in_bulk([field.action.details["fix"] for field in form.fields if field.action.kind == "commit"])
    grouped: dict[int | str, list[dict[str, Any]]] = defaultdict(list)
    proposed: set[int] = set()
    for field in form.fields:
        findings = field.action.findings
        answered = [
            claim
            for pk in findings
            for claim in items[pk].facts.claims
            if claim.comment and field.action.details.get("source") in (claim.comment.thread, claim.comment.node_id)
        ]
        row: dict[str, Any] = {"field": field, "fix": fixes.get(field.action.details.get("fix")), "answered": answered}
        # A finding's row in the feedback log is proposed once, under its first action.
        row["logged"] = [verdicts.proposal(items[pk], form.data) for pk in findings if pk not in proposed]
        proposed.update(findings)
        row["failure"] = next((each for each in overview.failures if each.key == field.action.key), None)
        grouped[findings[0] if len(findings) == 1 else _other(field)].append(row)
    ordered = sorted(grouped.items(), key=lambda pair: isinstance(pair[0], str))
    return [
        {"title": key, "rows": rows}
        if isinstance(key, str)
        else {"item": items[key], "sentence": status.sentence(items[key]), "rows": rows}
        for key, rows in ordered
    ]


def cautions(overview: Overview) -> Iterator[str]:
    snapshot = overview.pull.snapshot
    if snapshot.auto_merge:
        yield "Auto-merge is armed. A push or a resolved thread could make GitHub merge this pull request."
    approvers = {review.author.login for review in snapshot.reviews if review.state == "APPROVED"}
    if overview.table.proposes_commits:
        if approvers and (snapshot.rules.dismisses_stale_approvals or snapshot.rules.last_push_needs_approval):
            yield f"A push will void the approval by {', '.join(sorted(approvers))}."
        if snapshot.rules.last_push_needs_approval:
            yield f"Someone other than {snapshot.viewer}, whose token pushes, must approve after the last push."


def _other(field: Field) -> str:
    titles = {"reply": "Combined replies", "ask_again": "Ask for another review", "update_branch": "The branch"}
    return titles.get(field.action.kind, "Failed checks")


def commands(overview: Overview, form: ScopeForm) -> list[str] | str | None:
    """What verification will run; or why that is not known; or None where nothing is to be pushed."""
    if not (ids := [field.action.details["fix"] for field in form.fields if field.action.kind == "commit"]):
        return None
    try:
        return [command.text for command in verification.commands(overview.pull, Fix.objects.filter(pk__in=ids))]
    except Problem as problem:
        return str(problem)


@require_POST
@needs("approver")
def act(request: Request, owner: str, name: str, number: int, action: str) -> HttpResponse:
    if action not in ACTIONS:
        raise Http404
    with changing(pull_at(owner, name, number)) as pull:
        messages.success(request, ACTIONS[action](request, pull))
    return redirect(pull.scope_url)


def _recorded(request: Request, pull: Pull, told: str) -> str:
    pull.record(told, by=request.user)
    return told


def _stand(request: Request, pull: Pull) -> str:
    if not 1 <= (passes := number(request.POST.get("passes"))) <= brake.MOST_PASSES:
        raise Problem(f"A standing grant is for 1 to {brake.MOST_PASSES} passes.")
    grants.grant_standing(pull, request.user, passes)
    return "Routine work now goes ahead without asking."


def _revoke(request: Request, pull: Pull) -> str:
    grants.revoke(pull.grants.all(), request.user)
    return "Revoked the standing grant."


def _withdraw(request: Request, pull: Pull) -> str:
    chosen = pull.approvals.filter(pk=number(request.POST.get("approval")))
    if not grants.withdraw(chosen, declined=True):
        raise Problem("That has been sent already, so it cannot be withdrawn.")
    return _recorded(request, pull, f"Withdrew the approval: {chosen.get().title}")


def _retry(request: Request, pull: Pull) -> str:
    approval = get_object_or_404(pull.approvals, pk=number(request.POST.get("approval")))
    outbox.retry(approval)
    return _recorded(request, pull, f"Trying again: {approval.title}")


def _batch(told: str, **fields: Any) -> Callable[[Request, Pull], str]:
    def change(request: Request, pull: Pull) -> str:
        batch = Overview(pull).table.batch
        if not batch or batch.pk != number(request.POST.get("delivery")) or batch.may_push:
            raise Problem("That batch is no longer held. Look at the page again.")
        pull.deliveries.filter(pk=batch.pk).update(**(fields or {"accepted_by": request.user}))
        return _recorded(request, pull, told)

    return change


def _release(request: Request, pull: Pull) -> str:
    pull.releases.create(person=request.user, size=brake.size(pull.latest_head.changes))
    return _recorded(request, pull, "Let the work go on past the brake.")


def _send_back(request: Request, pull: Pull) -> str:
    fix = get_object_or_404(pull.fixes, pk=number(request.POST.get("fix")))
    fix.sent_back = f"{request.user} sent it back. {typed(request, 'note')}".strip()
    fix.save(update_fields=["sent_back"])
    pull.record(f"Sent the fix back. {typed(request, 'note')}", by=request.user, finding=fix.finding_id)
    return "The fix will be drafted again."


ACTIONS: dict[str, Callable[[Request, Pull], str]] = {
    "stand": _stand,
    "revoke": _revoke,
    "withdraw": _withdraw,
    "retry": _retry,
    "push-anyway": _batch("Chose to push without a passing verification."),
    "verify-again": _batch("Asked for the verification to run again.", discarded=True),
    "release": _release,
    "send-back": _send_back,
}
