"""Writing a proof in the console, and taking one away."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from babysit.agents.roles import parse
from babysit.console.accounts import Request, needs
from babysit.console.views import evidence
from babysit.cycle import deciding
from babysit.errors import Problem
from babysit.findings.models import Finding
from babysit.git import layout
from babysit.proofs import prove, replay
from babysit.proofs.models import Proof

CODE_FIELDS = ("command", "flip", "fault", "patch")


class CodeField(forms.CharField):
    def __init__(self, rows: int, **options: Any) -> None:
        super().__init__(strip=False, widget=forms.Textarea({"rows": rows, "class": "mono"}), **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class ProofForm(forms.Form):
    command = CodeField(2, required=False, help_text="Run from the repository's root, with no network.")
    fails_with = forms.CharField(
        required=False, help_text="Printed, with a non-zero exit, when the claimed failure happens."
    )
    passes_with = forms.CharField(required=False, help_text="Printed, with a zero exit, when the code behaves.")
    target = forms.CharField(required=False, help_text="The one file said to hold the fault.")
    flip = CodeField(
        6, required=False, help_text="A diff under which the verdict turns. No thread is resolved without one."
    )
    timing = forms.BooleanField(required=False, label="The claim is about timing: run it up to 20 times")
    browser = forms.BooleanField(required=False, label="It needs a headless Chromium")
    shows = forms.CharField(required=False, help_text="One sentence for the reviewer: what it does and checks.")
    conditions = forms.CharField(required=False, help_text="For the reviewer: what the result depends on.")
    fault = CodeField(
        3, required=False, help_text="If a test is missing: a diff that plants a bug. It takes the markers' place."
    )
    patch = CodeField(3, required=False, label="Test", help_text="With a fault: a diff that adds the test for it.")


class FileForm(forms.Form):
    path = forms.CharField(label="New file", help_text="Its path. Empty the path and the text to remove it.")
    text = CodeField(12, required=False)


@needs("approver", to_look=True)
def editor(request: Request, pk: int) -> HttpResponse:
    finding = get_object_or_404(Finding, pk=pk)
    last = finding.proofs.exclude(command="", fault="").order_by("pk").last()
    data = request.POST or None
    initial = forms.model_to_dict(last, Proof.FIELDS) if last else {"target": finding.path}
    form = ProofForm(data, initial=initial, label_suffix="")
    had = [{"path": path, "text": text} for path, text in last.files.items()] if last else []
    # Bound without `initial`, so that an emptied file counts as left out.
    files = forms.formset_factory(FileForm)(data, initial=None if data else had, form_kwargs={"label_suffix": ""})
    files.management_form.initial["INITIAL_FORMS"] = 0
    if form.is_valid() and files.is_valid():
        earlier = last.files if last else {}
        typed = {each["path"]: each["text"] for each in files.cleaned_data if each}
        written = {path: _with_its_crs(text, earlier.get(path, "")) for path, text in typed.items()}
        code = {name: _with_its_crs(form.cleaned_data[name], initial.get(name, "")) for name in CODE_FIELDS}
        try:
            told = deciding.write_proof(
                finding, request.user, parse(prove.Result, form.cleaned_data | code | {"files": written})
            )
        except Problem as problem:
            form.add_error(None, str(problem))
        else:
            messages.success(request, told)
            return redirect(finding)
    return render(
        request, "proof.html", {"finding": finding, "form": form, "files": files}, status=400 if data else 200
    )


def _with_its_crs(typed: str, earlier: str) -> str:
    """A browser sends every kind of line end back as the same one."""
    is_untouched = typed == earlier.replace("\r\n", "\n").replace("\r", "\n")
    return earlier if is_untouched else layout.line_ends_kept(earlier, typed)


@require_safe
def download(request: Request, pk: int) -> HttpResponse:
    proof = get_object_or_404(Proof.objects.exclude(command="", fault=""), pk=pk)
    return evidence.download(replay.bundle(proof), f"proof-{pk}.zip", "application/zip")
