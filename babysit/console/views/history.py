"""Who or what did what, and when, across all pull requests."""

from datetime import UTC, datetime, time

from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from babysit.console.accounts import Request
from babysit.console.templatetags.console import OUTCOMES
from babysit.findings.models import Claim
from babysit.pulls.models import Event

PAGE = 50


def _box(hint: str) -> forms.CharField:
    return forms.CharField(required=False, widget=forms.SearchInput({"placeholder": hint, "aria-label": hint}))


def _day(hint: str) -> forms.DateField:
    return forms.DateField(required=False, label=hint, widget=forms.DateInput({"type": "date"}))


class SearchForm(forms.Form):
    q = _box("Text or person")
    file = _box("File")
    reviewer = _box("Reviewer")
    outcome = forms.ChoiceField(
        required=False,
        choices=[("", "Any outcome"), *((name, label) for name, (label, _) in OUTCOMES.items() if name != "pending")],
        widget=forms.Select({"aria-label": "Outcome"}),
    )
    since = _day("From")
    until = _day("to")
    pull = forms.IntegerField(required=False, min_value=1, max_value=2**62, widget=forms.HiddenInput())
    before = forms.IntegerField(required=False, min_value=1, max_value=2**62)

    def events(self) -> QuerySet[Event]:
        given, events = self.cleaned_data, Event.objects.all()
        claims = Claim.objects.filter(finding=OuterRef("finding"))
        if text := given["q"]:
            titled = Exists(claims.filter(title__icontains=text))
            events = events.filter(Q(text__icontains=text) | Q(actor__icontains=text) | titled)
        if given["file"]:
            events = events.filter(Exists(claims.filter(path__icontains=given["file"])))
        if reviewer := given["reviewer"].removesuffix("[bot]"):
            by = Q(comment__author__icontains=reviewer) | Q(comment__bot__icontains=reviewer)
            events = events.filter(Exists(claims.filter(by)))
        if given["since"]:
            events = events.filter(at__gte=datetime.combine(given["since"], time.min, UTC))
        if given["until"]:
            events = events.filter(at__lte=datetime.combine(given["until"], time.max, UTC))
        exact = {"outcome": given["outcome"], "pull": given["pull"], "pk__lt": given["before"]}
        return events.filter(**{name: value for name, value in exact.items() if value})


@require_safe
def page(request: Request) -> HttpResponse:
    form = SearchForm(request.GET, label_suffix="")
    # Paged by id and never counted, so that a long history costs no more than a short one.
    events = (
        list(form.events().select_related("pull__repository").order_by("-pk")[: PAGE + 1]) if form.is_valid() else []
    )
    context = {"form": form, "events": events[:PAGE], "before": events[PAGE - 1].pk if len(events) > PAGE else None}
    return render(request, "history.html", context, status=400 if form.errors else 200)
