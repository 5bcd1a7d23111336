"""A job's page: its transcript and, while it waits, a way for a person to work it."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from babysit.agents import jobs
from babysit.agents.models import Job
from babysit.console.accounts import Request, needs
from babysit.console.schema_form import SchemaForm
from babysit.cycle import work
from babysit.errors import Problem
from babysit.state.loading import overview_of
from babysit.state.progress import Stage

SUBMIT = "submit"


@needs("approver")
def page(request: Request, pk: int) -> HttpResponse:
    """The `step` that is posted is claim, release, submit or the name of a tool."""
    job = get_object_or_404(Job.objects.select_related("pull__repository"), pk=pk)
    step = request.POST.get("step", "")
    forms = _forms(request, job, step)
    try:
        if step == "claim":
            return _claim(request, job)
        if step and job.worker != _worker(request):
            raise Problem("Take the job first.")
        if step == "release":
            jobs.release(job)
            return redirect(job)
        if step not in forms or not forms[step].is_valid():
            return _page(request, job, forms)
        if step == SUBMIT:
            return _submit(request, job, forms[step].value)
        return _page(request, job, forms, answer=work.call(job, step, forms[step].value))
    except Problem as problem:
        return _page(request, job, forms, error=str(problem))


def _worker(request: Request) -> str:
    return f"{request.user} in the console"


def _forms(request: Request, job: Job, step: str) -> dict[str, SchemaForm]:
    role = work.role_of(job)
    forms = {tool.name: SchemaForm(tool, tool.name, request.POST if step == tool.name else None) for tool in role.tools}
    if step == SUBMIT:
        forms[SUBMIT] = SchemaForm(role.result, SUBMIT, request.POST)
    else:  # a result that is half typed survives a tool call
        forms[SUBMIT] = SchemaForm(role.result, SUBMIT, initial=request.POST)
    return forms


def _claim(request: Request, job: Job) -> HttpResponse:
    if work.claim(job, _worker(request)):
        return redirect(job)
    if job.end == Job.End.WITHDRAWN:
        raise Problem("This job has ended, because the head or the finding changed. If need be, another has its place.")
    raise Problem("Someone else has this job, or it has ended.")


def _submit(request: Request, job: Job, result: object) -> HttpResponse:
    answer = work.submit(job, result)
    messages.success(request, f"Accepted. {answer.get('reason', '')}")
    if job.finding:
        return redirect("finding", job.finding)
    return redirect(job.pull)


def _page(
    request: Request, job: Job, forms: dict[str, SchemaForm], *, answer: dict[str, Any] | None = None, error: str = ""
) -> HttpResponse:
    job.refresh_from_db()
    context = {
        "job": job,
        "pull": job.pull,
        "mine": job.is_claimed and job.worker == _worker(request),
        "result": forms[SUBMIT],
        "tools": [(tool.describe(), forms[tool.name]) for tool in work.role_of(job).tools],
        "step": request.POST.get("step"),
        "answer": answer,
        "error": error,
    }
    return render(request, "job.html", context | _next_step(job), status=400 if error else 200)


def _next_step(job: Job) -> dict[str, Any]:
    """A finding's job that was given up is tried again from here, while it is the last word."""
    if job.end != Job.End.GAVE_UP or not job.finding:
        return {}
    state = overview_of(job.pull).finding(job.finding)
    is_the_latest = not job.pull.jobs.filter(finding=job.finding, pk__gt=job.pk).exclude(end=Job.End.WITHDRAWN).exists()
    return {"state": state, "may_retry": state is not None and state.stage is Stage.DECIDE and is_the_latest}
