"""The buttons on a finding's page. What they do is in `cycle.deciding`."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from babysit.console import forms, handoffs
from babysit.console.accounts import Request, needs
from babysit.console.views.lookup import back
from babysit.cycle import deciding
from babysit.findings.models import Finding


@require_POST
@needs("approver")
def decide(request: Request, pk: int) -> HttpResponse:
    finding = get_object_or_404(Finding, pk=pk)
    given = forms.DecideForm.given(request)
    told = deciding.decide(
        finding,
        request.user,
        given["round"],
        given["decision"],
        given["reason"],
        given["verdict"],
        seen_decision=given["decided"],
    )
    handoffs.close([pk])
    return back(request, finding.get_absolute_url(), told)


@require_POST
@needs("approver")
def hand(request: Request, pk: int) -> HttpResponse:
    finding = get_object_or_404(Finding, pk=pk)
    given = forms.HandoffForm.given(request)
    if given["end"]:
        told = handoffs.end(finding, request.user)
    else:
        told = handoffs.hand(finding, request.user, given["to"], given["note"])
    return back(request, finding.get_absolute_url(), told)


@require_POST
@needs("approver")
def retry(request: Request, pk: int) -> HttpResponse:
    finding = get_object_or_404(Finding, pk=pk)
    given = forms.RetryForm.given(request)
    told = deciding.retry(
        finding,
        request.user,
        given["round"],
        given["role"],
        given["hint"],
        seen_decision=given["decided"],
        seen_fix=given["fix"],
    )
    return back(request, finding.get_absolute_url(), told)


@require_POST
@needs("approver")
def split(request: Request, pk: int) -> HttpResponse:
    finding = get_object_or_404(Finding, pk=pk)
    given = forms.SplitForm.given(request)
    told = deciding.split(finding, request.user, given["round"], given["claim"], seen_decision=given["decided"])
    return back(request, finding.get_absolute_url(), told)


@require_POST
@needs("approver")
def merge(request: Request, pk: int) -> HttpResponse:
    finding = get_object_or_404(Finding, pk=pk)
    given = forms.MergeForm.given(request)
    other = get_object_or_404(request.sight.only(Finding.objects.all()), pk=given["other"])
    told = deciding.merge(finding, request.user, given["round"], other, seen_decision=given["decided"])
    return back(request, finding.get_absolute_url(), told)


@require_POST
@needs("approver")
def assign(request: Request, pk: int) -> HttpResponse:
    finding = get_object_or_404(Finding, pk=pk)
    given = forms.AssignForm.given(request)
    told = deciding.assign(finding, request.user, given["round"], given["proof"], given["fix"])
    return back(request, finding.get_absolute_url(), told)
