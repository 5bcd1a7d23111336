"""Choosing a sandbox, and recording what runs in it. A run with no pull request is not saved."""

from collections.abc import Iterable
from pathlib import Path

from django.conf import settings

from babysit import limits
from babysit.environments import causes, screenshots
from babysit.environments.models import Run, Screenshot
from babysit.environments.results import reader
from babysit.environments.results.comparison import Seen
from babysit.environments.results.values import Results
from babysit.environments.values import Recipe
from babysit.pulls.models import Repository, Site
from babysit.sandbox.choose import choose
from babysit.sandbox.values import Limits as RunLimits
from babysit.sandbox.values import Request, Sandbox
from babysit.text import storable

SET_UP = "set-up"
# A wrapper prints this last if the command changed the file that it was told to watch.
TARGET_CHANGED = "[babysit: the command changed the target]"
LIMIT_SETTINGS = {"time": "BABYSIT_RUN_SECONDS", "memory": "BABYSIT_RUN_MEMORY_MB", "disk": "BABYSIT_DISK_MB"}


def sandbox() -> Sandbox:
    return choose(settings.SANDBOX or Site.load().sandbox or "auto", hide=[settings.HOME], scratch=scratch_root())


def scratch_root() -> Path:
    """The system's temporary folder may be memory, and a Docker engine in a virtual machine may not see it."""
    return Path(settings.HOME, "scratch")


def run_limits(*, long: bool = False) -> RunLimits:
    """Installing, building and verifying get six times as long as a proof."""
    return RunLimits(
        seconds=settings.RUN_SECONDS * (6 if long else 1),
        memory=settings.RUN_MEMORY_MB * limits.MB,
        disk=settings.DISK_MB * limits.MB,
    )


def record(run: Run, box: Sandbox, request: Request) -> Run:
    """Save the run before it starts, its output as it comes, and its end however that comes."""
    run.sandbox, run.image = box.name, request.image if box.name == "docker" else ""
    if run.pull_id:
        run.save()
    try:
        result = box.run(request, lambda output: _update(run, output=output))
    except BaseException:
        _update(run, seconds=0, stopped="interrupted")
        raise
    _update(
        run,
        exit_code=result.exit_code,
        seconds=result.seconds,
        stopped=result.stopped,
        output=result.output,
        truncated=result.truncated,
        changed_target=TARGET_CHANGED in result.output,
    )
    return run


def last_install(repository: Repository, recipe: Recipe) -> Run | None:
    """The latest set-up of this recipe that came to a good end, without its log."""
    installs = Run.objects.filter(pull__repository=repository, label=SET_UP, command=recipe.setup, exit_code=0)
    return installs.defer("output").order_by("pk").last() if recipe.installs else None


def annotate(run: Run, notes: Iterable[str]) -> None:
    _update(run, note=storable("\n".join(notes)))


def keep_results(run: Run, results: Results) -> None:
    _update(run, tests=results.as_json())


def keep_screenshots(run: Run, folder: Path) -> None:
    kept, remark = screenshots.collect(folder)
    for screenshot in kept:
        screenshot.run = run
    if run.pk:
        Screenshot.objects.bulk_create(kept)
    if remark:
        annotate(run, [*run.note.splitlines(), remark])


def seen(run: Run) -> Seen:
    """What a verification command's run says, to be compared with another's."""
    return Seen(
        exit_code=run.exit_code or 0,
        results=run.results,
        only_coverage=bool(run.exit_code) and reader.failed_only_on_coverage(run.output),
        gave_up=reader.gave_up(run.output),
        truncated=run.truncated,
    )


def ending(run: Run) -> str:
    """How a run went wrong, as the rest of a sentence."""
    if not run.stopped:
        return f"failed with exit status {run.exit_code}"
    setting = LIMIT_SETTINGS.get(run.stopped)
    return f"reached its limit on {run.stopped}" + (f", which {setting} sets" if setting else "")


def failure(what: str, run: Run) -> str:
    """One sentence that names the cause."""
    log = "" if run.stopped else causes.since_last_report(run.output)
    return causes.sentence(f"{what} {ending(run)}", log)


def _update(run: Run, **fields: object) -> None:
    for name, value in fields.items():
        setattr(run, name, value)
    if run.pk:
        Run.objects.filter(pk=run.pk).update(**fields)
