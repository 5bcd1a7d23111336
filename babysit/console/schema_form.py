"""A form for any tool or result, made from the schema that agents get."""

import types
from collections.abc import Mapping
from enum import EnumType
from typing import Any, Literal, Union, get_args, get_origin

from django import forms
from pydantic.fields import FieldInfo

from babysit.agents.roles import Shape

ONE_LINE = {"path", "pattern", "target", "fails_with", "passes_with", "rule", "test"}
EXAMPLES = {
    "citations": '[{"path": "app.py", "line": 12, "code": "the line, copied exactly"}]',
    "files": '{"proof/check.py": "the file\'s text"}',
    "merge": "[[1, 2]]",
    "take": '{"logo.png": "base"}',
    "cites": '["the URL of an item in the brief"]',
}


class SchemaForm(forms.Form):
    def __init__(
        self, shape: type[Shape], prefix: str, data: Any = None, initial: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(data, prefix=prefix, label_suffix="", use_required_attribute=False)
        for name, info in shape.model_fields.items():
            field = _field(name, info)
            self.fields[name] = field
            field.help_text = info.description or ""
            typed = initial.get(self.add_prefix(name)) if initial else None
            if typed:
                field.initial = forms.fields.InvalidJSONInput(typed) if isinstance(field, forms.JSONField) else typed

    @property
    def value(self) -> dict[str, Any]:
        """As an agent would send it: what was left empty is left out."""
        given = {name: value for name, value in self.cleaned_data.items() if value or self.fields[name].required}
        return {name: value.replace("\r\n", "\n") if isinstance(value, str) else value for name, value in given.items()}


class _JsonField(forms.JSONField):
    def prepare_value(self, value: Any) -> Any:
        return "" if value is None else super().prepare_value(value)


def _choices(kind: Any) -> list[str]:
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    if isinstance(kind, EnumType):
        return list(kind)
    return []


def _field(name: str, info: FieldInfo) -> forms.Field:
    kind = info.annotation
    required = info.is_required()
    if get_origin(kind) in (Union, types.UnionType):
        kind = get_args(kind)[0]  # the other is None
    choices = _choices(kind)
    if choices:
        return forms.ChoiceField(required=required, choices=[("", ""), *((each, each) for each in choices)])
    if kind is bool:
        return forms.BooleanField(required=False)
    if kind is int:
        return forms.IntegerField(required=required)
    if kind is str:
        widget = forms.TextInput() if name in ONE_LINE else forms.Textarea({"rows": 3, "class": "mono"})
        return forms.CharField(required=required, strip=False, widget=widget)
    attributes = {"rows": 3, "class": "mono", "placeholder": EXAMPLES.get(name, "JSON")}
    return _JsonField(required=False, widget=forms.Textarea(attributes))
