"""Who or what did what, and when, across all pull requests."""

from datetime import UTC, datetime, time

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from babysit.console import search
from babysit.console.accounts import Request
from babysit.console.templatetags.console import OUTCOMES
from babysit.findings.models import Finding
from babysit.outcomes import Outcome
from babysit.pulls.models import Event, Pull
from babysit.pulls.sight import Sight

PAGE = 50
TOLD_IN_HISTORY = [(outcome, label) for outcome, (label, _) in OUTCOMES.items() if outcome is not Outcome.PENDING]


def _box(hint: str) -> forms.CharField:
    widget = forms.SearchInput({"placeholder": hint, "aria-label": hint})
    return forms.CharField(required=False, label=hint, max_length=500, widget=widget)


def _day(hint: str) -> forms.DateField:
    return forms.DateField(required=False, label=hint, widget=forms.DateInput({"type": "date"}))


class SearchForm(forms.Form):
    q = _box("Text or person")
    file = _box("File")
    reviewer = _box("Reviewer")
    outcome = forms.ChoiceField(
        required=False,
        choices=[("", "Any outcome"), *TOLD_IN_HISTORY],
        widget=forms.Select({"aria-label": "Outcome"}),
    )
    since = _day("From")
    until = _day("to")
    pull = forms.IntegerField(required=False, min_value=1, max_value=2**62, widget=forms.HiddenInput())
    before = forms.IntegerField(required=False, min_value=1, max_value=2**62)

    def events(self, sight: Sight) -> QuerySet[Event]:
        given = self.cleaned_data
        events = sight.events()
        if given["q"]:
            events = events.filter(search.by_text(given["q"]))
        if given["file"]:
            events = events.filter(search.by_file(given["file"]))
        reviewer = given["reviewer"].removesuffix("[bot]")
        if reviewer:
            events = events.filter(search.by_reviewer(reviewer))
        if given["since"]:
            events = events.filter(at__gte=datetime.combine(given["since"], time.min, UTC))
        if given["until"]:
            events = events.filter(at__lte=datetime.combine(given["until"], time.max, UTC))
        events = events.filter(**{name: given[name] for name in ("outcome", "pull") if given[name]})
        return _newest_first(events, given["before"], dated=bool(given["since"] or given["until"]))


def _newest_first(events: QuerySet[Event], before: int | None, *, dated: bool) -> QuerySet[Event]:
    """By id, which every index holds. With dates it is by time, so as not to read all that is newer."""
    if not dated:
        return (events.filter(pk__lt=before) if before else events).order_by("-pk")
    last = Event.objects.filter(pk=before).first() if before else None
    if last:
        events = events.filter(at__lte=last.at).exclude(at=last.at, pk__gte=last.pk)
    return events.order_by("-at", "-pk")


@require_safe
def page(request: Request) -> HttpResponse:
    form = SearchForm(request.GET, label_suffix="")
    # Paged by id and never counted, so that a long history costs no more than a short one.
    events = list(form.events(request.sight).select_related("pull__repository")[: PAGE + 1]) if form.is_valid() else []
    findings = Finding.objects.in_bulk({event.finding for event in events if event.finding})
    pull = form.cleaned_data.get("pull")
    context = {
        "form": form,
        "pull": request.sight.only(Pull.objects.filter(pk=pull), "repository").first() if pull else None,
        "events": [(event, findings.get(event.finding)) for event in events[:PAGE]],
        "before": events[PAGE - 1].pk if len(events) > PAGE else None,
    }
    return render(request, "history.html", context, status=400 if form.errors else 200)
