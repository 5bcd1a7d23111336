"""What a table asks for as a person works in it: an open row, keeping their edits, and acting on findings."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any, assert_never

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from babysit.console import edits, forms, handoffs, listing, markup, row_details, rows, unsaved
from babysit.console.accounts import Request, needs
from babysit.console.listing import Listing
from babysit.console.rows import Row
from babysit.console.scope_form import Change, ScopeForm
from babysit.console.submission import Submission
from babysit.console.views.lookup import back, pull_at
from babysit.cycle import approving, deciding
from babysit.errors import Problem
from babysit.findings.models import Decision
from babysit.pulls.models import Pull
from babysit.state.loading import overview_of, overviews_of
from babysit.text import storable


class Ticking(StrEnum):
    ALL = "all"
    NONE = "none"
    CONFIRMED = "confirmed"


class Act(StrEnum):
    """What a row's button does, besides a decision."""

    SEND_BACK = "send_back"
    HAND = "hand"
    END_HANDOFF = "end_handoff"


@require_safe
def row(request: Request, editing: bool, **address: Any) -> HttpResponse:
    """For the script that opens a row in place."""
    pull = pull_at(**address)
    form = ScopeForm.with_edits(overview_of(pull), request.user)
    found = next((each for each in _rows(form, editing=editing) if each.id == request.GET.get("row")), None)
    on_offer = {f"{pull.pk}:{field.action.digest}" for field in found.fields} if found else set()
    is_as_shown = on_offer.issuperset(request.GET.getlist("action"))
    context = {"pull": pull, "editing": editing, "listing": Listing.asked(request.GET)}
    if found and is_as_shown:
        context |= {"row": found, "details": row_details.of(found, form, editing=editing)}
    return render(request, "parts/row_details.html", context)


@require_POST
@needs("approver")
def save(request: Request) -> HttpResponse:
    previews: dict[str, str] = {}
    for pull in unsaved.pulls_in(request.POST, request.user):
        overview = overview_of(pull)
        edits.record(overview, request.user, request.POST)
        sent = Submission(pull.pk, request.POST)
        previews |= {name: markup.markdown(sent.value(name) or "") for name in sent.shown if name.startswith("text-")}
        if request.POST.get("tick") in list(Ticking):
            _tick(ScopeForm.with_edits(overview, request.user), sent, Ticking(request.POST["tick"]))
    if not request.accepts("text/html"):
        return JsonResponse({"previews": previews})
    if "discard" in request.POST:
        edits.discard(request.user, forms.number(request.POST["discard"]))
    if "take" in request.POST:
        pk, _, seen = request.POST["take"].partition(":")
        edits.take(request.user, forms.number(pk), seen)
    return back(request, "/")


@require_POST
@needs("approver")
def act(request: Request, editing: bool, **address: Any) -> HttpResponse:
    """A row's button, whose value is what it does and its row."""
    pull = pull_at(**address)
    overview = overview_of(pull)
    # The routine page's form has several.
    others = [other for other in unsaved.pulls_in(request.POST, request.user) if other != pull]
    for each in (overview, *overviews_of(others)):
        edits.record(each, request.user, request.POST)
    does, _, row_id = storable(request.POST.get("act", "")).partition(" ")
    asked = Listing.asked(request.GET)
    form = ScopeForm.with_edits(overview, request.user)
    following = listing.after(asked.arrange(_rows(form, editing=editing)), row_id)
    try:
        messages.success(request, _do(request, pull, does, row_id))
    except Problem as problem:
        messages.error(request, str(problem))
        goes_to = row_id if row_id.replace("-", "").isalnum() else ""
    else:
        if does not in (Decision.Kind.UNDO, Act.END_HANDOFF):  # these take no note
            edits.forget(pull, request.user, f"note-{row_id}", f"to-{row_id}", f"logged-{row_id}")
        goes_to = following.id if following else ""
    page = pull.scope_url if editing else pull.get_absolute_url()
    return redirect(asked.address(page, f"open={goes_to}#{goes_to}" if goes_to else ""))


@require_POST
@needs("approver")
def decide_many(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    edits.record(overview_of(pull), request.user, request.POST)
    given = forms.DecideManyForm.given(request)
    try:
        told = deciding.decide_many(pull, request.user, given["selected"], given["decision"], given["reason"])
    except Problem as problem:
        messages.error(request, str(problem))
        chosen = "".join(f"selected={pk}&" for pk in given["selected"])
        return redirect(Listing.asked(request.GET).address(pull.get_absolute_url(), chosen))
    edits.forget(pull, request.user, "reason")
    handoffs.close(given["selected"])
    messages.success(request, told)
    return redirect(Listing.asked(request.GET).address(pull.get_absolute_url()))


def _do(request: Request, pull: Pull, does: str, row_id: str) -> str:
    given = forms.RowForm.given(request, prefix=row_id)
    if does == Act.SEND_BACK:
        if not given["note"]:
            raise Problem("Say in the note what should be different. The agent that drafts it again is told.")
        return approving.send_back(get_object_or_404(pull.fixes, pk=given["fix"]), request.user, given["note"])
    finding = pull.findings.filter(pk=forms.number(row_id.removeprefix("f")) or 0).first()
    if not finding:
        raise Problem("That row has no finding. Look at the page again.")
    if does == Act.HAND:
        return handoffs.hand(finding, request.user, given["to"], given["note"])
    if does == Act.END_HANDOFF:
        return handoffs.end(finding, request.user)
    if does not in Decision.Kind.values:
        raise Problem("Choose to fix anyway, dismiss or defer.")
    kind = Decision.Kind(does)
    note = "" if kind is Decision.Kind.UNDO else given["note"]
    seen = given["decided"]
    told = deciding.decide(finding, request.user, given["round"], kind, note, given["logged"], seen_decision=seen)
    handoffs.close([finding.pk])
    return told


def _tick(form: ScopeForm, sent: Submission, ticking: Ticking) -> None:
    """Only rows of that page, and none that has changed since the person saw it."""
    on_the_page = [field for field in form.fields if field.name in sent.offers]
    readable = [field for field in on_the_page if field.change is Change.NONE and not field.action.impossible]
    match ticking:
        case Ticking.ALL:
            chosen = readable
        case Ticking.CONFIRMED:
            chosen = [field for field in readable if field.action.confirmed]
        case Ticking.NONE:
            chosen = [field for field in on_the_page if field.change is Change.NONE or field.ticked]
        case _:
            assert_never(ticking)
    edits.tick(form.overview.pull, form.person, [field.action for field in chosen], on=ticking is not Ticking.NONE)


def _rows(form: ScopeForm, *, editing: bool) -> Sequence[Row]:
    handed = handoffs.of([form.overview.pull])
    return rows.to_approve(form, handed) if editing else rows.of_findings(form, handed)
