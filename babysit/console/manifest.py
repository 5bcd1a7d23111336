"""What GitHub is told of the App that it is to make."""

import secrets

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from babysit.cycle import hooks
from babysit.github import apps

LONGEST_NAME = 34


def of(request: HttpRequest, organization: str) -> dict[str, object]:
    # An App's name must be free on all of GitHub, whose page lets the person change it.
    name = f"Babysit for {organization}" if organization else f"Babysit {secrets.token_hex(3)}"
    permissions = apps.ON_REPOSITORIES | apps.ON_ORGANIZATIONS | apps.FOR_FOLLOW_UPS
    manifest: dict[str, object] = {
        "name": name[:LONGEST_NAME],
        "url": address(request, "inbox"),
        "description": "Answers review comments and pushes fixes that a person has approved. It never merges.",
        "public": False,
        "default_permissions": permissions,
        "redirect_url": address(request, "app-created"),
        "setup_url": address(request, "app-installed"),
        "setup_on_update": True,
        "callback_urls": [address(request, "github-callback")],
    }
    if settings.PUBLIC_URL:  # GitHub cannot reach any other address
        manifest["hook_attributes"] = {"url": address(request, "hook")}
        manifest["default_events"] = hooks.EVENTS
    return manifest


def address(request: HttpRequest, route: str) -> str:
    """As the browser reaches the console."""
    return request.build_absolute_uri(settings.PUBLIC_URL + reverse(route))
