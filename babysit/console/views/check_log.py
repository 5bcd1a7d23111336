"""A failed check's log, as far as it is kept."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from babysit.checks import cutting, keeping
from babysit.console.accounts import Request
from babysit.console.views import evidence
from babysit.console.views.lookup import pull_at
from babysit.text import lines


@require_safe
def page(request: Request, check: int, **address: Any) -> HttpResponse:
    pull = pull_at(**address)
    log = get_object_or_404(pull.job_logs, number=check)
    numbered = list(enumerate(lines(log.text), 1)) if log.text else []
    skipped = max(0, len(numbered) - evidence.MOST_LINES)
    context = {
        "pull": pull,
        "log": log,
        "check": next((each for each in pull.snapshot.checks if each.number == check), None),
        "rows": [(number, line, _kind(line)) for number, line in numbered[skipped:]],
        "cuts": [number for number, line in numbered if line == cutting.CUT],
        "skipped": skipped,
        "widest": f"{keeping.WIDEST:,}",
    }
    return render(request, "check_log.html", context)


@require_safe
def raw(request: Request, check: int, **address: Any) -> HttpResponse:
    log = get_object_or_404(pull_at(**address).job_logs, number=check)
    return evidence.download(log.text, f"check-{check}.log")


def _kind(line: str) -> str:
    if line == cutting.CUT:
        return "hunk"
    return "cited" if line.startswith(cutting.ERROR) else ""
