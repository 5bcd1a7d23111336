"""Approving the routine items of several pull requests on one page."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from babysit.console import edits, handoffs, rows, tables, unsaved
from babysit.console.accounts import Request, needs
from babysit.console.listing import Listing
from babysit.console.scope_form import ScopeForm
from babysit.console.submission import Submission
from babysit.console.tables import Sheet
from babysit.console.views import inbox, scope
from babysit.cycle import vetting
from babysit.errors import Problem
from babysit.pulls.changes import changing_all
from babysit.pulls.models import Pull
from babysit.state.loading import overviews_of

MOST_ROWS = 240  # on the page
MOST_ROWS_OF_ONE = 100  # so that a long review leaves room for the others


@needs("approver")
def page(request: Request) -> HttpResponse:
    if request.method != "POST":
        longest = inbox.approvable(request).select_related("pull__repository").order_by("since")[: unsaved.MOST_PULLS]
        return _page(request, _forms(request, [summary.pull for summary in longest], None))
    pulls = unsaved.pulls_in(request.POST, request.user)
    for form in _forms(request, pulls, None):
        edits.record(form.overview, request.user, request.POST)
    try:
        for repository in {pull.repository for pull in pulls if _has_a_tick(request, pull)}:
            vetting.before_approving(request.user, repository)
        with changing_all(Pull.objects.filter(pk__in=[pull.pk for pull in pulls])) as current:
            forms = _forms(request, current, request.POST)
            if all(form.is_valid for form in forms):
                scope.grant(request, forms)
                return redirect("inbox")
    except Problem as problem:
        messages.error(request, str(problem))
    return _page(request, _forms(request, unsaved.pulls_in(request.POST, request.user), request.POST), status=409)


def _has_a_tick(request: Request, pull: Pull) -> bool:
    return bool(Submission(pull.pk, request.POST).ticked)


def _forms(request: Request, pulls: Sequence[Pull], data: QueryDict | None) -> list[ScopeForm]:
    kept = edits.of(pulls)
    return [ScopeForm(each, request.user, data, kept[each.pull.pk], routine_only=True) for each in overviews_of(pulls)]


def _page(request: Request, forms: Sequence[ScopeForm], status: int = 200) -> HttpResponse:
    handed = handoffs.of(form.overview.pull for form in forms)
    listing = Listing(opened=request.GET.getlist("open"))
    sheets = []
    room = MOST_ROWS
    for form in forms:
        every = rows.to_approve(form, handed)
        sheet = Sheet(form=form, rows=every, listing=listing, editing=True, most=min(room, MOST_ROWS_OF_ONE))
        room -= len(sheet.shown)
        if every or form.outdated:
            sheets.append(sheet)
    if MOST_ROWS - room <= tables.OPEN_UP_TO:
        sheets = [replace(sheet, all_open=True) for sheet in sheets]
    context = {"parts": [_part(sheet) for sheet in sheets], "bar": tables.bar(sheets), "routine": True}
    return render(request, "routine.html", context, status=status)


def _part(sheet: Sheet) -> dict[str, Any]:
    overview = sheet.form.overview
    return {
        "pull": overview.pull,
        "sheet": sheet,
        "cautions": scope.cautions_for(overview),
        "lately": scope.what_happened(sheet.form),
        "others": len(overview.table.asking) - len(sheet.fields),
    }
