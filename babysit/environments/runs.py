"""Choosing a sandbox, and recording what runs in it."""

from django.conf import settings

from babysit import limits
from babysit.environments.models import Run
from babysit.pulls.models import Site
from babysit.sandbox.choose import choose
from babysit.sandbox.values import Limits as RunLimits
from babysit.sandbox.values import Request, Sandbox

# A wrapper prints this last if the command changed the file that it was told to watch.
TARGET_CHANGED = "[babysit: the command changed the target]"


def sandbox() -> Sandbox:
    return choose(settings.SANDBOX or Site.load().sandbox or "auto", hide=[settings.HOME])


def run_limits(*, long: bool = False) -> RunLimits:
    """Installing and verifying get six times as long as a proof."""
    return RunLimits(seconds=settings.RUN_SECONDS * (6 if long else 1), memory=settings.RUN_MEMORY_MB * limits.MB)


def record(run: Run, box: Sandbox, request: Request) -> Run:
    """Save the run before it starts, its output as it comes, and its end however that comes."""
    run.sandbox, run.image = box.name, request.image if box.name == "docker" else ""
    run.save()
    row = Run.objects.filter(pk=run.pk)

    def show(output: str) -> None:
        row.update(output=output)

    try:
        result = box.run(request, show)
    except BaseException:
        row.update(seconds=0, stopped="interrupted")
        raise
    run.exit_code, run.seconds, run.stopped = result.exit_code, result.seconds, result.stopped
    run.output, run.truncated = result.output, result.truncated
    run.changed_target = TARGET_CHANGED in result.output
    run.save()
    return run


def ending(run: Run) -> str:
    """How a run went wrong, as the rest of a sentence."""
    return f"reached its limit on {run.stopped}" if run.stopped else f"failed with exit status {run.exit_code}"
