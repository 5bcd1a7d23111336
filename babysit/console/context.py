"""What every page's frame shows."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest

from babysit.console import accounts
from babysit.console.personal import Inbox
from babysit.pulls.models import App, Site


def frame(request: HttpRequest) -> dict[str, Any]:
    person = getattr(request, "user", None)
    common = {"demo": settings.DEMO, "unisolated_demo": settings.DEMO and settings.SANDBOX == "process"}
    if not person or not person.is_authenticated:
        return common | {"has_app": App.objects.exists}
    return common | {
        "site": Site.load(),
        "waiting": Inbox(person).waiting(),
        "role": accounts.role(person),
        "may_approve": accounts.may(person, "approver"),
        "is_admin": accounts.may(person, "admin"),
    }
