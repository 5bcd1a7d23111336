"""Scorecards, the feedback log and its recommendations."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import IntegerField, Q, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from babysit import limits
from babysit.console.accounts import Request, needs
from babysit.console.forms import NoteForm, number
from babysit.console.views import evidence
from babysit.console.views.lookup import back
from babysit.errors import Problem
from babysit.learning import behind, log, logfile, notes, scorecards
from babysit.learning.models import Feedback, Note
from babysit.pulls.models import Repository
from babysit.text import storable

PAGE = 50
PERIODS = {30: "Last 30 days", 90: "Last 90 days", 365: "Last year", 0: "All time"}
HEADINGS = {
    "claims": "Claims",
    "reproduced": "Reproduced claims",
    "confirmed": "Confirmed claims",
    "not_reproduced": "Claims that were not reproduced",
    "skipped": "Skipped claims",
    "unable": "Claims that could not be checked",
    "alone": "Real bugs that nobody else found",
}


@require_safe
def reviewers(request: Request) -> HttpResponse:
    repository = _repository(request)
    days = _days(request)
    cards = scorecards.scorecards(repository, _since(days), request.sight.hidden)
    context = {"cards": cards, "periods": PERIODS.items(), "days": days}
    return render(request, "reviewers.html", context | _choosing(request, repository))


@require_safe
def claims(request: Request) -> HttpResponse:
    """Those behind one count of the reviewers' page."""
    asked = {name: storable(request.GET[name]) for name in ("reviewer", "label") if name in request.GET}
    column = request.GET.get("column", "")
    days = _days(request)
    count = behind.Count(
        column=column if column in HEADINGS else "claims",
        reviewer=asked.get("reviewer"),
        label=asked.get("label"),
        repository=_repository(request),
        since=_since(days),
        hidden=request.sight.hidden,
    )
    shares, before = behind.shares(count, number(request.GET.get("before")))
    context = {
        "count": count,
        "heading": HEADINGS[count.column],
        "name": scorecards.Scorecard(count.reviewer).name if count.reviewer else "",
        "period": PERIODS[days],
        "total": count.total(),
        "shares": shares,
        "before": before,
    }
    return render(request, "claims.html", context)


class ImportForm(forms.Form):
    file = forms.FileField(label="A feedback log, as CSV")
    repository = forms.ModelChoiceField(
        Repository.objects.order_by("name"), required=False, empty_label="None in particular"
    )
    dates = forms.ChoiceField(
        required=False,
        label="A date such as 03/04/2026",
        choices=[
            ("", "Is refused, unless other dates settle it"),
            ("day-first", "Is in April"),
            ("month-first", "Is in March"),
        ],
    )

    def take_in(self) -> str:
        upload = self.cleaned_data["file"]
        if upload.size > limits.UPLOAD:
            raise Problem(f"The file is larger than the limit of {limits.UPLOAD:,} bytes. Split it.")
        return log.take_in(upload.read(), self.cleaned_data["dates"], self.cleaned_data["repository"])


@needs("approver")
def feedback(request: Request) -> HttpResponse:
    form = ImportForm(request.POST or None, request.FILES or None, label_suffix="")
    form.fields["repository"].queryset = request.sight.repositories()  # type: ignore[attr-defined]
    if form.is_valid():
        try:
            messages.success(request, form.take_in())
            return redirect("feedback")
        except Problem as problem:
            form.add_error(None, str(problem))
    repository = _repository(request)
    rule = storable(request.GET.get("rule", ""))
    before = number(request.GET.get("before"))
    logged = _logged(request, repository).filter(Q(rule_source=rule) if rule else Q())
    shown = logged.filter(pk__lt=before) if before else logged
    rows = list(shown.order_by("-pk")[: PAGE + 1])
    context = {
        "form": form,
        "rule": rule,
        "rows": rows[:PAGE],
        "before": rows[PAGE - 1].pk if len(rows) > PAGE else None,
        "recommendations": log.recommend(logged),
        "notes": _notes(request).filter(undone_at=None).select_related("repository", "person").order_by("-pk"),
    }
    return render(
        request, "feedback.html", context | _choosing(request, repository), status=400 if form.errors else 200
    )


@require_safe
def export(request: Request) -> HttpResponse:
    rows = log.rows(_logged(request, _repository(request)))
    return evidence.download(logfile.write(rows), "feedback.csv", "text/csv; charset=utf-8")


@require_POST
@needs("approver")
def note(request: Request) -> HttpResponse:
    given = NoteForm.given(request)
    if "undo" in request.POST:
        told = notes.undo(get_object_or_404(_notes(request), pk=given["undo"]), request.user)
    else:
        told = notes.add(_named(request, given["repository"]), given["rule"], given["text"], request.user)
    return back(request, "feedback", told)


def _days(request: Request) -> int:
    days = number(request.GET.get("days", "90")) or 0
    return days if days in PERIODS else 90


def _since(days: int) -> date | None:
    return (timezone.now() - timedelta(days=days)).date() if days else None


def _repository(request: Request) -> Repository | None:
    name = request.GET.get("repository")
    return _named(request, storable(name)) if name else None


def _named(request: Request, name: str) -> Repository | None:
    found = Repository.named(name)
    return found if found and found.pk not in request.sight.hidden else None


def _notes(request: Request) -> QuerySet[Note]:
    return request.sight.only(Note.objects.all(), "repository")


def _choosing(request: Request, repository: Repository | None) -> dict[str, Any]:
    return {
        "repository": repository,
        "repositories": request.sight.repositories().values_list("name", flat=True),
    }


def _logged(request: Request, repository: Repository | None) -> QuerySet[Feedback]:
    """Rows that were imported for no repository count for each. With an OR, SQLite would sort the whole log."""
    if not repository:
        return request.sight.only(Feedback.objects.all(), "repository")
    return Feedback.objects.alias(of=Coalesce("repository", repository.pk, output_field=IntegerField())).filter(
        of=repository.pk
    )
