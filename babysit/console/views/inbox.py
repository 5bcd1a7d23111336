from typing import Any

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from babysit.agents import choice
from babysit.console.accounts import Request, needs
from babysit.console.forms import number
from babysit.console.models import Profile
from babysit.cycle.models import Summary
from babysit.errors import Problem
from babysit.ops import health
from babysit.pulls import watching
from babysit.pulls.models import Repository, Site
from babysit.readiness.models import Notice
from babysit.readiness.values import Code

Group = Summary.Group
PAGE = 20
NEXT_ACTION: dict[str, str] = {
    Code.APPROVAL_NEEDED: "Review and approve",
    Code.CHECK_ACTION: "Review and approve",
    Code.PUSH_HELD: "See verification",
    Code.WRITE_HELD: "See why",
    Code.BRAKED: "Decide",
    Code.DECISION_NEEDED: "Decide",
    Code.REVIEWER_UNJUDGED: "Judge",
    Code.DIAGNOSING: "Work the jobs",
    Code.NO_AGENT: "Work the jobs",
}
APPROVABLE = (Code.APPROVAL_NEEDED, Code.CHECK_ACTION)
ON_SCOPE_PAGE = (*APPROVABLE, Code.PUSH_HELD, Code.WRITE_HELD, Code.BRAKED, Code.DECISION_NEEDED)


class WatchForm(forms.Form):
    url = forms.CharField(max_length=2000)
    whole = forms.BooleanField(required=False)
    authors = forms.CharField(max_length=2000, required=False)
    labels = forms.CharField(max_length=2000, required=False)

    def watch(self, by: object) -> str:
        """Returns the page to go to."""
        given = self.cleaned_data
        if given["whole"]:
            watching.watch_repository(given["url"], given["authors"], given["labels"], by)
            return "/"
        return watching.watch(given["url"], by).get_absolute_url()


@needs("approver")
def inbox(request: Request) -> HttpResponse:
    form = WatchForm(request.POST or None)
    if form.is_valid():
        try:
            return redirect(form.watch(request.user))
        except Problem as problem:
            form.add_error("url", str(problem))
    site = Site.load()
    summaries = filtered(request)
    counts = dict(summaries.values_list("group").annotate(Count("pk")))
    only = request.GET.get("group")
    page = min(number(request.GET.get("page")) or 1, 10**6)
    groups = [Group(only)] if only in Group.values else [group for group in Group if group != Group.DONE]
    context = {
        "form": form,
        "sections": [_section(summaries, group, counts.get(group, 0), page if only else 1) for group in groups],
        "done": counts.get(Group.DONE, 0),
        "only": only,
        "never_used": not Summary.objects.exists(),
        "repositories": Repository.objects.order_by("name").values_list("name", flat=True),
        "has_agent": bool(choice.chosen(site)),
        "polling": health.is_polling(site),
        "quota": health.quota(site),
    }
    return render(request, "inbox.html", context, status=400 if form.errors else 200)


@require_safe
def news(request: Request) -> JsonResponse:
    """For the tab's title and the browser's notifications."""
    notices = Notice.objects.select_related("pull__repository").order_by("-pk")[:10]
    listed = [
        {
            "id": each.pk,
            "title": f"{each.pull} {each.pull.title}",
            "text": each.text,
            "url": each.pull.get_absolute_url(),
        }
        for each in notices
    ]
    return JsonResponse({"waiting": Summary.waiting(), "notices": listed})


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    return HttpResponse("ok\n", content_type="text/plain")


def filtered(request: Request) -> QuerySet[Summary]:
    summaries = Summary.objects.all()
    author = request.GET.get("author", "").strip()
    repository = request.GET.get("repository")
    if repository:
        summaries = summaries.filter(pull__repository__name__iexact=repository.replace("\0", ""))
    if request.GET.get("mine"):
        login = Profile.objects.filter(person=request.user).values_list("github_login", flat=True).first()
        author = login or request.user.username
    return summaries.filter(pull__author__iexact=author.replace("\0", "")) if author else summaries


def _section(summaries: QuerySet[Summary], group: Group, total: int, page: int) -> dict[str, Any]:
    order = "-since" if group == Group.DONE else "since"  # what has waited longest comes first
    shown = summaries.filter(group=group).select_related("pull__repository").order_by(order)
    shown = shown[(page - 1) * PAGE : page * PAGE]
    rows = [{"summary": summary, "pull": summary.pull, **_next_action(summary)} for summary in shown]
    approvable = any(summary.code in APPROVABLE for summary in shown)
    next_page = page + 1 if total > page * PAGE else None
    return {"group": group, "total": total, "rows": rows, "next_page": next_page, "approvable": approvable}


def _next_action(summary: Summary) -> dict[str, str]:
    pull = summary.pull
    if summary.group == Group.READY:
        return {"action": "Merge on GitHub", "url": pull.url}
    action = NEXT_ACTION.get(summary.code, "Open") if summary.group == Group.NEEDS_YOU else "Open"
    return {"action": action, "url": pull.scope_url if summary.code in ON_SCOPE_PAGE else pull.get_absolute_url()}
