"""A finding's page, and what people decide there."""

from collections.abc import Callable, Iterable

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST, require_safe

from babysit.console import verdicts
from babysit.console.accounts import Request, needs
from babysit.console.views.lookup import back, number, typed
from babysit.console.views.pull import heading
from babysit.environments.models import Run
from babysit.errors import Problem
from babysit.findings import placing
from babysit.findings.models import Decision, Finding
from babysit.learning import log
from babysit.outcomes import Outcome
from babysit.proofs.models import Verdict
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.reports import status
from babysit.state.overview import Item, Overview

DECIDED = {"dismissed": "Dismissed.", "deferred": "Deferred.", "fix_anyway": "Asked for a fix without a proof."}
RUN_ORDER = ("head", "control", "base", "reviewed", "flip", "fixed", "test, head", "test, fixed")


@require_safe
def page(request: Request, pk: int) -> HttpResponse:
    finding = get_object_or_404(Finding, pk=pk)
    overview = Overview(Pull.current(finding.pull_id))
    pull, item = overview.pull, next((item for item in overview.items if item.finding.pk == pk), None)
    every = list(Verdict.objects.filter(proof__finding=finding).select_related("proof").order_by("-pk"))
    current = item and item.standing.verdict
    context = heading(overview) | {
        "finding": finding,
        "item": item,
        "sentence": status.sentence(item) if item else "None of its claims stands any more.",
        "claims": finding.claims.select_related("comment").order_by("pk"),
        "investigation": finding.investigations.select_related("job").order_by("pk").last(),
        "runs": _side_by_side(_evidence(item)) if item else [],
        "running": pull.runs.filter(finding=pk, seconds=None).last(),
        "earlier": [(v, v.runs.defer("output", "files", "patch").order_by("pk")) for v in every if v != current],
        "jobs": pull.jobs.filter(finding=pk)
        .exclude(claimed_at=None)
        .prefetch_related("calls", "spends")
        .order_by("pk"),
        "events": pull.events.filter(finding=pk).order_by("pk"),
        "others": [other.finding for other in overview.items if other.finding.pk != pk],
    }
    return render(request, "finding.html", context)


def _evidence(item: Item) -> list[Run]:
    """For a fixed finding, the runs that led to the fix come first."""
    standing, facts = item.standing, item.facts
    verdict, check = standing.verdict, standing.check
    if standing.outcome == "fixed" and standing.fix:
        reproduced = (v for v in reversed(facts.verdicts) if v.proof == standing.proof and v.outcome == "reproduced")
        verdict, check = (next(reproduced, verdict), standing.fix.checks.filter(state="sound").order_by("pk").last())
    return [run for record in (verdict, check) if record for run in record.runs.order_by("pk")]


def _side_by_side(runs: Iterable[Run]) -> list[tuple[Run, list[Run]]]:
    """The last run of each kind, with the ones before it."""
    kinds = ([run for run in runs if run.label == label] for label in RUN_ORDER)
    return [(alike[-1], alike[:-1]) for alike in kinds if alike]


@require_POST
@needs("approver")
def act(request: Request, pk: int, action: str) -> HttpResponse:
    if action not in ACTIONS:
        raise Http404
    with changing(get_object_or_404(Finding, pk=pk).pull):
        finding = Finding.objects.get(pk=pk)
        if request.POST.get("round", str(finding.round)) != str(finding.round):
            raise Problem("The finding's claims changed after you opened the page. Read it again.")
        messages.success(request, ACTIONS[action](request, finding))
    return back(request, finding.get_absolute_url())


def _decide(request: Request, finding: Finding) -> str:
    kind, reason = request.POST.get("decision", ""), typed(request, "reason")
    if kind not in Decision.Kind.values:
        raise Problem("Choose to fix anyway, dismiss or defer.")
    if kind == Decision.Kind.DISMISS and not reason:
        raise Problem("Give a reason for dismissing it. The reviewer is told, once you approve the reply.")
    item = next((item for item in Overview(finding.pull).items if item.finding == finding), None)
    if kind == Decision.Kind.UNDO:
        finding.feedback.all().delete()
    elif item:
        chosen = request.POST.get("verdict") if kind == Decision.Kind.DISMISS else None
        log.record(finding, verdicts.verdict(item, chosen, log.verdict_for(kind, item.standing.outcome)), reason)
    finding.decisions.create(round=finding.round, kind=kind, reason=reason, person=request.user)
    told, outcome = (
        DECIDED.get(kind, "Undid the decision."),
        Outcome(kind) if kind in ("dismissed", "deferred") else None,
    )
    finding.pull.record(f"{told} {reason}".strip(), by=request.user, finding=finding.pk, outcome=outcome)
    return told


def _retry(request: Request, finding: Finding) -> str:
    role, hint = request.POST.get("role", ""), typed(request, "hint")
    if role not in ("investigate", "prove", "fix"):
        raise Problem("Choose what to try again: investigate, prove or fix.")
    finding.hints.create(role=role, text=hint, person=request.user)
    if role == "investigate":
        finding.reopen(f"{request.user} asked for another investigation.", request.user)
    elif role == "fix":
        finding.fixes.filter(sent_back="").update(sent_back=f"{request.user} sent it back.")
    finding.pull.record(f"Asked to {role} again. {hint}".strip(), by=request.user, finding=finding.pk)
    return "It will be tried again."


def _split(request: Request, finding: Finding) -> str:
    if not (claims := list(finding.claims.live().filter(pk=number(request.POST.get("claim"))))):
        raise Problem("That claim is no longer part of this finding.")
    new = placing.split(claims, request.user, pin=True)
    Finding.objects.get(pk=finding.pk).reopen("It was split.", request.user)
    return f"That claim is now finding {new.pk}."


def _merge(request: Request, finding: Finding) -> str:
    other = get_object_or_404(Finding, pk=number(request.POST.get("other")))
    placing.merge(finding, other, request.user, pin=True)
    return f"Merged finding {other.pk} into this one."


ACTIONS: dict[str, Callable[[Request, Finding], str]] = {
    "decide": _decide,
    "retry": _retry,
    "split": _split,
    "merge": _merge,
}
