from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from babysit.agents import choice
from babysit.agents.questions import RoleName
from babysit.console import inbox_rows
from babysit.console import news as told
from babysit.console.accounts import Request, needs
from babysit.console.forms import number
from babysit.console.personal import WATCHED, Inbox
from babysit.cycle import turns, vetting
from babysit.cycle.models import Summary
from babysit.errors import Problem
from babysit.github.address import parse_pull, parse_repository
from babysit.ops import github_health, health
from babysit.pulls import access, logins, watching
from babysit.pulls.models import Site
from babysit.readiness.models import Notice

Group = Summary.Group
PAGE = 20


class WatchForm(forms.Form):
    url = forms.CharField(max_length=2000)
    whole = forms.BooleanField(required=False)
    authors = forms.CharField(max_length=2000, required=False)
    labels = forms.CharField(max_length=2000, required=False)

    def watch(self, by: User) -> str:
        """Returns the page to go to."""
        given = self.cleaned_data
        if given["whole"]:
            vetting.before_watching(by, parse_repository(given["url"], access.server()))
            watching.watch_repository(given["url"], given["authors"], given["labels"], by)
            vetting.keep_fresh(by)
            return "/"
        vetting.before_watching(by, parse_pull(given["url"], access.server()).repository)
        pull = watching.watch(given["url"], by)
        vetting.before_showing(by, pull.repository)
        return pull.get_absolute_url()


@needs("approver")
def inbox(request: Request) -> HttpResponse:
    form = WatchForm(request.POST or None)
    if form.is_valid():
        try:
            return redirect(form.watch(request.user))
        except Problem as problem:
            form.add_error("url", str(problem))
    site = Site.load()
    mine = Inbox(request.user)
    placed = mine.placed(filtered(request))
    counts = dict(placed.values_list("place").annotate(Count("pk")))
    only = request.GET.get("group")
    page = min(number(request.GET.get("page")) or 1, 10**6)
    groups = [Group(only)] if only in Group.values else WATCHED
    context = {
        "form": form,
        "sections": _sections(mine, placed, {group: counts.get(group, 0) for group in groups}, page if only else 1),
        "approvable": mine.may_approve and approvable(request).exists(),
        "done": counts.get(Group.DONE, 0),
        "only": only,
        "never_used": not request.sight.only(Summary.objects.all()).exists(),
        "repositories": request.sight.repositories().values_list("name", flat=True),
        "has_agent": bool(choice.by_role(site)),
        "roles_without_agent": [role for role in RoleName if not choice.for_role(site, role)],
        "polling": health.is_polling(site),
        "quota": github_health.quota(site),
    }
    return render(request, "inbox.html", context, status=400 if form.errors else 200)


@require_safe
def news(request: Request) -> JsonResponse:
    """For the tab's title and the browser's notifications."""
    mine = Inbox(request.user)
    latest = Notice.objects.order_by("pk").values_list("pk", flat=True).last()
    return JsonResponse(
        {"waiting": mine.waiting(), "notices": told.notices(mine), "latest": latest or 0, "yours": told.yours(mine)}
    )


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    return HttpResponse("ok\n", content_type="text/plain")


def filtered(request: Request) -> QuerySet[Summary]:
    summaries = request.sight.only(Summary.objects.all())
    author = request.GET.get("author", "").strip()
    repository = request.GET.get("repository")
    if repository:
        summaries = summaries.filter(pull__repository__name__iexact=repository.replace("\0", ""))
    if request.GET.get("mine"):
        author = logins.of(request.user).current
    return summaries.filter(pull__author__iexact=author.replace("\0", "")) if author else summaries


def approvable(request: Request) -> QuerySet[Summary]:
    """Of the filtered pull requests, those that wait for an approval which this person is not barred from."""
    waiting = filtered(request).filter(group=Group.NEEDS_YOU, code__in=turns.APPROVALS)
    return waiting.exclude(pk__in=Inbox(request.user).barred())


def _sections(mine: Inbox, placed: QuerySet[Any], totals: Mapping[Group, int], page: int) -> list[dict[str, Any]]:
    shown: list[tuple[int, str, datetime]] = []
    for group in totals:
        order = "-waited" if group == Group.DONE else "waited"  # what has waited longest comes first
        watched = [Group.DONE] if group == Group.DONE else WATCHED  # spares a look at all that were ever merged
        in_group = placed.filter(group__in=watched, place=group).order_by(order, "pk")
        shown += in_group.values_list("pk", "place", "waited")[(page - 1) * PAGE : page * PAGE]
    rows = inbox_rows.load(mine, shown)
    return [
        {
            "group": group,
            "total": total,
            "rows": [row for row in rows if row.place == group],
            "next_page": page + 1 if total > page * PAGE else None,
        }
        for group, total in totals.items()
    ]
