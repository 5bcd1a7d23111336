"""Approving the routine items of several pull requests on one page."""

from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from babysit.console import scope_cards
from babysit.console.accounts import Request, needs
from babysit.console.forms import number
from babysit.console.scope_form import ScopeForm
from babysit.console.views import inbox, scope
from babysit.cycle.models import Summary
from babysit.pulls.changes import changing_all
from babysit.pulls.models import Pull, Site
from babysit.state.loading import overview_of

MOST_PULLS = 15


@needs("approver")
def page(request: Request) -> HttpResponse:
    if request.method != "POST":
        waiting = inbox.filtered(request).filter(group=Summary.Group.NEEDS_YOU, code__in=inbox.APPROVABLE)
        longest = waiting.select_related("pull__repository").order_by("since")[:MOST_PULLS]
        return _page(request, _forms(request, [summary.pull for summary in longest], None))
    ids = [number(pk) for pk in request.POST.getlist("pull")[:MOST_PULLS]]
    pulls = Pull.objects.filter(pk__in=filter(None, ids)).exclude(head="")
    with changing_all(pulls) as current:
        forms = _forms(request, current, request.POST)
        if all(form.is_valid for form in forms):
            scope.grant(request, forms)
            return redirect("inbox")
    return _page(request, _forms(request, pulls.order_by("pk"), request.POST), status=409)


def _forms(request: Request, pulls: Iterable[Pull], data: QueryDict | None) -> list[ScopeForm]:
    site = Site.load()
    return [ScopeForm(overview_of(pull, site), request.user, data, routine_only=True) for pull in pulls]


def _page(request: Request, forms: Iterable[ScopeForm], status: int = 200) -> HttpResponse:
    shown = [form for form in forms if form.fields or form.outdated]
    context = {"parts": [_part(form) for form in shown], "button": scope_cards.button(shown), "routine": True}
    return render(request, "routine.html", context, status=status)


def _part(form: ScopeForm) -> dict[str, Any]:
    return {
        "pull": form.overview.pull,
        "form": form,
        "cards": scope_cards.cards(form),
        "commands": scope_cards.commands(form),
        "cautions": scope.cautions_for(form.overview),
        "others": len(form.overview.table.asking) - len(form.fields),
    }
