"""From an address to its subject, and back after a change."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from babysit.console.referrer import came_from
from babysit.github.address import Address
from babysit.pulls import watching
from babysit.pulls.models import Pull


def pull_at(owner: str, name: str, number: int) -> Pull:
    pull = watching.known(Address(owner, name, number))
    if not pull:
        raise Http404
    return pull


def back(request: HttpRequest, otherwise: str, told: str = "") -> HttpResponse:
    """To the page that the form was on, with what there is to tell the person."""
    if told:
        messages.success(request, told)
    return redirect(came_from(request) or otherwise)
