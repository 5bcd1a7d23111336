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


@needs("approver")
def page(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job.objects.select_related("pull__repository"), pk=pk)
    role, worker, step = work.role_named(job.role), f"{request.user} in the console", request.POST.get("step")
    shapes: dict[str, Any] = {tool.name: tool for tool in role.tools} | {"submit": role.result}
    forms = {name: SchemaForm(shape, name, request.POST if name == step else None) for name, shape in shapes.items()}
    error, answer = "", {}
    try:
        if step == "claim" and not work.claim(job, worker):
            raise Problem("Someone else has this job, or it has ended.")
        if step and job.worker != worker:
            raise Problem("Take the job first.")
        if step == "release":
            jobs.release(job)
        if step in ("claim", "release"):
            return redirect(job)
        if step == "submit" and forms[step].is_valid():
            answer = work.submit(job, forms[step].value)
            messages.success(request, f"Accepted. {answer.get('reason', '')}")
            return redirect("finding", job.finding) if job.finding else redirect(job.pull)
        if step in forms and forms[step].is_valid():
            answer = work.call(job, step, forms[step].value)
    except Problem as problem:
        error = str(problem)
    if step and step != "submit":  # a result that is half typed survives a tool call
        forms["submit"] = SchemaForm(role.result, "submit", initial=request.POST)
    job.refresh_from_db()
    context = {
        "job": job,
        "pull": job.pull,
        "mine": job.is_claimed and job.worker == worker,
        "result": forms.pop("submit"),
        "tools": [(tool.describe(), forms[tool.name]) for tool in role.tools],
        "step": step,
        "answer": answer,
        "error": error,
    }
    return render(request, "job.html", context, status=400 if error else 200)
