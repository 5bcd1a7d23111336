"""From an address to its subject, and back after a change."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from babysit.github.address import Address
from babysit.pulls import watching
from babysit.pulls.models import Pull
from babysit.text import storable


def pull_at(owner: str, name: str, number: int) -> Pull:
    if pull := watching.known(Address(owner, name, number)):
        return pull
    raise Http404


def back(request: HttpRequest, otherwise: str) -> HttpResponse:
    """To the page that the form was on."""
    return redirect(came_from(request) or otherwise)


def came_from(request: HttpRequest) -> str:
    """Empty unless that is a page of the console."""
    address = request.headers.get("Referer", "")
    return address if url_has_allowed_host_and_scheme(address, {request.get_host()}) else ""


def typed(request: HttpRequest, field: str) -> str:
    """A form's text, with the line endings that the person meant."""
    return storable(request.POST.get(field, "")).replace("\r\n", "\n").strip()


def number(text: str | None) -> int:
    """An id from a form or a query; 0, which names nothing, if it is not one."""
    return int(text) if text and text.isascii() and text.isdecimal() and len(text) < 18 else 0
