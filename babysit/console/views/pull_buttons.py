"""The buttons on a pull request's page. What they do is in `cycle`: `steering`, `clearing`, `diagnosing`."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from babysit.console import forms
from babysit.console.accounts import Request, needs
from babysit.console.views.lookup import back, pull_at
from babysit.cycle import choosing, clearing, configuring, diagnosing, steering
from babysit.errors import Problem
from babysit.pulls.models import Pull


@require_POST
@needs("approver")
def press(request: Request, does: Callable[[Pull, User], str], **address: Any) -> HttpResponse:
    """For a button that has no fields."""
    pull = pull_at(**address)
    told = does(pull, request.user)
    return back(request, pull.get_absolute_url(), told)


@require_POST
@needs("approver")
def refresh(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    steering.read_now(pull)
    return back(request, pull.get_absolute_url())


@require_POST
@needs("approver")
def constrain(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    given = forms.ConstraintsForm.given(request)
    told = steering.constrain(pull, request.user, given["constraints"], given["protected_paths"], given["was"])
    return back(request, pull.get_absolute_url(), told)


@require_POST
@needs("approver")
def admit(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    given = forms.AdmitForm.given(request)
    comment = get_object_or_404(pull.comments, pk=given["comment"])
    told = steering.admit(pull, request.user, comment, given["body"])
    return back(request, pull.get_absolute_url(), told)


@require_POST
@needs("admin")
def listen(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    told = configuring.listen_to(pull, forms.ListenForm.given(request)["bot"], request.user)
    return back(request, pull.get_absolute_url(), told)


@require_POST
@needs("approver")
def clear(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    given = forms.ClearForm.given(request)
    told = clearing.clear(pull, request.user, given["shown"] if given["all"] else given["claim"])
    return back(request, pull.get_absolute_url(), told)


@require_POST
@needs("approver")
def keep(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    told = clearing.keep(pull, request.user, forms.KeepForm.given(request)["keep"])
    ticked = forms.ClearForm.given(request)["claim"]
    messages.success(request, told)
    query = urlencode({"ticked": ticked}, doseq=True)  # the page shows them ticked again
    return redirect(f"{pull.get_absolute_url()}?{query}".removesuffix("?"))


@require_POST
@needs("approver")
def bring_back(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    told = clearing.bring_back(pull, request.user, forms.BringBackForm.given(request)["claim"])
    return back(request, pull.get_absolute_url(), told)


@require_POST
@needs("approver")
def work(request: Request, **address: Any) -> HttpResponse:
    """Opens a finding's job without waiting for the group job."""
    finding = forms.WorkForm.given(request)["finding"] or 0
    job = choosing.best(choosing.Wish.of(pull_at(**address), finding=finding))
    if not job:
        raise Problem("That finding has no job waiting any more. Look at the page again.")
    return redirect(job)


@require_POST
@needs("approver")
def diagnose(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    given = forms.DiagnoseForm.given(request)
    told = diagnosing.by_hand(pull, request.user, given["cause"], given["diagnosis"], given["verdict"], given["reason"])
    return back(request, pull.get_absolute_url(), told)


@require_POST
@needs("approver")
def waive(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    given = forms.WaiveForm.given(request)
    told = steering.waive(pull, request.user, given["waiver"], given["reason"])
    return back(request, pull.get_absolute_url(), told)


@require_POST
@needs("approver")
def judge(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    given = forms.JudgeForm.given(request)
    steering.judge_review(pull, request.user, given["reviewer"], given["evidence"], given["verdict"])
    return back(request, pull.get_absolute_url())
