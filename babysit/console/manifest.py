"""What GitHub is told of the App that it is to make."""

import secrets

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from babysit.github import apps

LONGEST_NAME = 34


def of(request: HttpRequest, organization: str) -> dict[str, object]:
    # An App's name must be free on all of GitHub, whose page lets the person change it.
    name = f"Babysit for {organization}" if organization else f"Babysit {secrets.token_hex(3)}"
    return {
        "name": name[:LONGEST_NAME],
        "url": address(request, "inbox"),
        "description": "Answers review comments and pushes fixes that a person has approved. It never merges.",
        "public": False,
        "default_permissions": apps.ON_REPOSITORIES | apps.ON_ORGANIZATIONS,
        "redirect_url": address(request, "app-created"),
        "setup_url": address(request, "app-installed"),
        "setup_on_update": True,
    }


def address(request: HttpRequest, route: str) -> str:
    """As the browser reaches the console."""
    return request.build_absolute_uri(settings.PUBLIC_URL + reverse(route))
