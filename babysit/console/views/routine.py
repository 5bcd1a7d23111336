"""Approving the routine items of several pull requests on one page."""

import contextlib

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render

from babysit.console.accounts import Request, needs
from babysit.console.scope_form import ScopeForm
from babysit.console.views import inbox, scope
from babysit.console.views.lookup import number
from babysit.cycle.models import Summary
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.state.overview import Overview

MOST_PULLS = 15


@needs("approver")
def page(request: Request) -> HttpResponse:
    data = request.POST if request.method == "POST" else None
    if data is None:
        waiting = inbox.filtered(request).filter(group=Summary.Group.NEEDS_YOU, code__in=inbox.APPROVABLE)
        pulls = [each.pull for each in waiting.select_related("pull__repository").order_by("since")[:MOST_PULLS]]
    else:
        ids = [number(pk) for pk in data.getlist("pull")[:MOST_PULLS]]
        pulls = list(Pull.objects.filter(pk__in=ids).exclude(head="").order_by("pk"))  # locked in one order
        with transaction.atomic(), contextlib.ExitStack() as locks:
            tables = [Overview(locks.enter_context(changing(pull))).table for pull in pulls]
            forms = [ScopeForm(table, request.user, data, routine_only=True) for table in tables]
            if all(form.is_valid for form in forms):
                scope.grant(request, forms)
                return redirect("inbox")
    parts, shown = [], []
    for overview in (Overview(Pull.current(pull.pk)) for pull in pulls):
        form = ScopeForm(overview.table, request.user, data, routine_only=True)
        if form.fields or form.outdated:
            shown.append(form)
            parts.append(
                {
                    "pull": overview.pull,
                    "form": form,
                    "cards": scope.cards(overview, form),
                    "commands": scope.commands(overview, form),
                    "cautions": list(scope.cautions(overview)),
                    "others": sum(not action.optional for action in overview.table.undecided) - len(form.fields),
                }
            )
    context = {"parts": parts, "button": scope.button(shown), "routine": True}
    return render(request, "routine.html", context, status=200 if data is None else 409)
