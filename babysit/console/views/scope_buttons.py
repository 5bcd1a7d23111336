"""The authorization page's buttons, other than Approve. What they do is in `cycle.approving`."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from babysit.console import forms
from babysit.console.accounts import Request, needs
from babysit.console.views.lookup import pull_at
from babysit.cycle import approving
from babysit.pulls.models import Pull


@require_POST
@needs("approver")
def stand(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    given = forms.StandingGrantForm.given(request)
    told = approving.grant_standing(pull, request.user, given["passes"], signs_off=given["signs_off"])
    return _done(request, pull, told)


@require_POST
@needs("approver")
def revoke(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    return _done(request, pull, approving.revoke(pull, request.user))


@require_POST
@needs("approver")
def withdraw(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    given = forms.ApprovalForm.given(request)
    return _done(request, pull, approving.withdraw(pull, request.user, given["approval"]))


@require_POST
@needs("approver")
def retry(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    approval = get_object_or_404(pull.approvals, pk=forms.ApprovalForm.given(request)["approval"])
    return _done(request, pull, approving.retry(pull, request.user, approval))


@require_POST
@needs("approver")
def push_anyway(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    given = forms.BatchForm.given(request)
    return _done(request, pull, approving.push_anyway(pull, request.user, given["delivery"]))


@require_POST
@needs("approver")
def verify_again(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    given = forms.BatchForm.given(request)
    return _done(request, pull, approving.verify_again(pull, request.user, given["delivery"]))


@require_POST
@needs("approver")
def release(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    return _done(request, pull, approving.release_brake(pull, request.user))


@require_POST
@needs("approver")
def send_back(request: Request, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    given = forms.SendBackForm.given(request)
    fix = get_object_or_404(pull.fixes, pk=given["fix"])
    return _done(request, pull, approving.send_back(fix, request.user, given["note"]))


def _done(request: Request, pull: Pull, told: str) -> HttpResponse:
    messages.success(request, told)
    return redirect(pull.scope_url)
