"""The forms behind the console's buttons. Their fields' names are part of what a release offers."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.http import HttpRequest

from babysit.cycle import deciding, diagnosing, staleness
from babysit.errors import Problem
from babysit.findings.models import Decision
from babysit.readiness.values import Completion
from babysit.scope import brake
from babysit.text import storable

FAULTS = ("required", "invalid", "invalid_choice", "min_value", "max_value")
MOST_DIGITS = 17  # of an id; a database refuses to compare with a much longer one


def number(text: str | None) -> int | None:
    """A whole number from a form or a query, if it is one."""
    if text and text.isascii() and text.isdecimal() and len(text) <= MOST_DIGITS:
        return int(text)
    return None


class Text(forms.CharField):
    """With the line endings that the person meant."""

    def __init__(self) -> None:
        super().__init__(required=False)

    def to_python(self, value: Any) -> str:
        return storable(value or "").replace("\r\n", "\n").strip()


class KeyArea(forms.Textarea):
    """A refused form does not send the key back."""

    def __init__(self) -> None:
        super().__init__({"rows": 3, "class": "mono", "autocomplete": "off", "spellcheck": "false"})

    def format_value(self, value: Any) -> None:
        return None


class Id(forms.Field):
    """None for anything but an id, so that it is told like an id of something that has gone."""

    def __init__(self) -> None:
        super().__init__(required=False)

    def to_python(self, value: Any) -> int | None:
        return number(value)


class Ids(forms.Field):
    widget = forms.MultipleHiddenInput

    def __init__(self) -> None:
        super().__init__(required=False)

    def to_python(self, value: Any) -> list[int]:
        return [pk for pk in map(number, value or ()) if pk]


class Rounds(forms.Field):
    """Findings, each as its id and the round in which the page showed it."""

    widget = forms.MultipleHiddenInput

    def __init__(self) -> None:
        super().__init__(required=False)

    def to_python(self, value: Any) -> dict[int, int]:
        parts = (each.partition(":") for each in value or ())
        pairs = ((number(pk), number(seen_round)) for pk, _, seen_round in parts)
        return {pk: seen_round for pk, seen_round in pairs if pk and seen_round}


class OneOf(forms.TypedChoiceField):
    def __init__(self, choices: Iterable[str], otherwise: str) -> None:
        by_value = {str(choice): choice for choice in choices}
        super().__init__(
            choices=[(value, value) for value in by_value],
            coerce=by_value.get,
            error_messages=dict.fromkeys(FAULTS, otherwise),
        )


class ButtonForm(forms.Form):
    """No page shows it bound, so its first error is raised."""

    @classmethod
    def given(cls, request: HttpRequest, **options: Any) -> dict[str, Any]:
        form = cls(request.POST, **options)
        if not form.is_valid():
            errors = next(iter(form.errors.values()))
            raise Problem(errors[0])
        return form.cleaned_data


class ConstraintsForm(ButtonForm):
    constraints = Text()
    protected_paths = Text()
    was = Text()  # the digest of both, as the page showed them


class AdmitForm(ButtonForm):
    comment = Id()
    body = Text()  # its digest


class ListenForm(ButtonForm):
    bot = Text()


class ClearForm(ButtonForm):
    claim = Ids()  # the ticked
    shown = Ids()
    all = forms.BooleanField(required=False)


class KeepForm(ButtonForm):
    keep = Id()


class BringBackForm(ButtonForm):
    claim = Id()


class WorkForm(ButtonForm):
    finding = Id()


class WaiveForm(ButtonForm):
    waiver = forms.Field(required=False)  # exactly as the page gave it
    reason = Text()


class JudgeForm(ButtonForm):
    reviewer = Text()
    evidence = Text()
    verdict = OneOf(Completion, "Choose finished, stopped or outstanding.")


class DiagnoseForm(ButtonForm):
    cause = Text()
    diagnosis = Id()  # the one that the page showed
    verdict = OneOf(diagnosing.ACCOUNTS, "Choose this branch, flaky or a stale base.")
    reason = Text()


class GuideForm(ButtonForm):
    guidance = Text()
    seen = Id()  # the guidance that the page showed, and 0 for none


class FindingForm(ButtonForm):
    round = forms.IntegerField(required=False, error_messages={"invalid": staleness.MOVED_ON})
    decided = Id()  # the decision that the page showed, and 0 for none


class DecideForm(FindingForm):
    decision = OneOf(Decision.Kind, "Choose to fix anyway, dismiss or defer.")
    reason = Text()
    verdict = Text()  # for the feedback log


class DecideManyForm(ButtonForm):
    selected = Rounds()
    decision = OneOf([Decision.Kind.DISMISS, Decision.Kind.DEFER], "Choose to dismiss or defer.")
    reason = Text()


class RowForm(FindingForm):
    """The fields of one row of a table. Its `prefix` is the row's id."""

    note = Text()
    fix = Id()
    to = Id()
    logged = Text()  # for the feedback log

    def add_prefix(self, field_name: str) -> str:
        return f"{field_name}-{self.prefix}"


class HandoffForm(ButtonForm):
    to = Id()
    note = Text()
    end = forms.BooleanField(required=False)


class RetryForm(FindingForm):
    role = OneOf(deciding.RETRIABLE, "Choose what to try again: investigate, prove or fix.")
    hint = Text()
    fix = Id()  # the draft that the page showed


class SplitForm(FindingForm):
    claim = Id()


class MergeForm(FindingForm):
    other = Id()


class AssignForm(FindingForm):
    proof = Id()
    fix = Id()


class StandingGrantForm(ButtonForm):
    signs_off = forms.BooleanField(required=False)
    passes = forms.IntegerField(
        min_value=1,
        max_value=brake.MOST_PASSES,
        error_messages=dict.fromkeys(FAULTS, f"A standing grant is for 1 to {brake.MOST_PASSES} passes."),
    )


class ApprovalForm(ButtonForm):
    approval = Id()


class BatchForm(ButtonForm):
    delivery = Id()


class SendBackForm(ButtonForm):
    fix = Id()
    note = Text()


class NoteForm(ButtonForm):
    undo = Id()
    repository = Text()
    rule = Text()
    text = Text()


class TeamForm(ButtonForm):
    do = Text()
    role = Text()
    person = Id()
    invitation = Id()
