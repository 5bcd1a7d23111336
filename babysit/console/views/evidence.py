"""Runs' logs, and downloads."""

import json

from django.core.serializers.json import DjangoJSONEncoder
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from babysit.console import markup
from babysit.console.accounts import Request
from babysit.console.templatetags.console import deciding_line
from babysit.console.views.lookup import pull_at
from babysit.environments.models import Run, Screenshot
from babysit.proofs.models import Fix
from babysit.reports import report
from babysit.state import messages
from babysit.state.loading import overview_of

MOST_LINES = 5_000


@require_safe
def run(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Run.objects.select_related("pull__repository"), pk=pk)
    running = found.seconds is None
    deciding = 0 if running else deciding_line(found)
    rows = [(n, html, "cited" if n == deciding else "") for n, html in enumerate(markup.log_lines(found.output), 1)]
    first = max(0, min(len(rows), (deciding or len(rows)) + MOST_LINES // 2) - MOST_LINES)
    context = {"run": found, "pull": found.pull, "rows": rows[first : first + MOST_LINES], "total": len(rows)}
    return render(request, "run.html", context | {"running": running})


@require_safe
def raw_output(request: Request, pk: int) -> HttpResponse:
    return download(get_object_or_404(Run, pk=pk).output, f"run-{pk}.log")


@require_safe
def screenshot(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Screenshot, pk=pk)
    return HttpResponse(bytes(found.content), content_type=Screenshot.Kind(found.kind).value)


@require_safe
def patch(request: Request, pk: int) -> HttpResponse:
    fix = get_object_or_404(Fix, pk=pk)
    approved = messages.of_fix(fix, fix.approvals.order_by("pk"))
    # Quoted, so that nothing in the message can pass for a part of the diff.
    message = "".join(f"# {line}\n" for line in approved.split("\n"))
    return download(f"{message}\n{fix.patch}", f"fix-{pk}.patch")


@require_safe
def report_of(request: Request, owner: str, name: str, number: int, kind: str) -> HttpResponse:
    pull = pull_at(owner, name, number)
    document = report.document(overview_of(pull))
    file = f"{pull.repository.name.replace('/', '-')}-{number}.{kind}"
    if kind == "md":
        return download(report.markdown(document), file, "text/markdown; charset=utf-8")
    return download(json.dumps(document, indent=2, cls=DjangoJSONEncoder), file, "application/json")


def download(content: str | bytes, name: str, kind: str = "text/plain; charset=utf-8") -> HttpResponse:
    return HttpResponse(content, content_type=kind, headers={"Content-Disposition": f'attachment; filename="{name}"'})
