"""Where GitHub delivers webhooks."""

import json

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from babysit import limits
from babysit.console.forms import number
from babysit.cycle import clicks, hooks
from babysit.worker import runner

LARGEST = limits.MB


@login_not_required
@csrf_exempt
@require_POST
def receive(request: HttpRequest) -> HttpResponse:
    """GitHub shows each answer among the hook's recent deliveries."""
    length = number(request.headers.get("Content-Length"))
    if length is None or length > LARGEST:
        return _answer(413, f"A delivery must state its length, which is at most {LARGEST:,} bytes.")
    if not hooks.is_signed(request.body, request.headers.get("X-Hub-Signature-256", "")):
        return _answer(403, "The signature is wrong. Give Babysit the hook's secret on its Set-up page.")
    if not hooks.is_first(request.body):
        return _answer(409, "This was delivered before.")
    try:
        with clicks.prompting(False):  # it is a POST, and yet nobody waits for it
            hooks.heed(request.headers.get("X-GitHub-Event", ""), json.loads(request.body))
    except (AttributeError, ValueError, RecursionError):
        return _answer(400, "That is not one of GitHub's payloads. Set the hook's content type to application/json.")
    runner.dispatch()
    return _answer(202, "Accepted.")


def _answer(status: int, text: str) -> HttpResponse:
    return HttpResponse(f"{text}\n", content_type="text/plain", status=status)
