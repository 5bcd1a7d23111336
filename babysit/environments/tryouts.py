"""Testing an environment on request: a fresh install, then the verification commands."""

import posixpath

from django.db import transaction
from django.utils import timezone

from babysit.environments import obstacles, runs
from babysit.environments.environment import SET_UP
from babysit.environments.models import Run
from babysit.environments.obstacles import Blocked
from babysit.environments.recipes import recipe_for
from babysit.environments.values import Recipe
from babysit.environments.workbench import Workbench, workbench
from babysit.pulls.models import Pull, Repository

MOST_PLACES = 20


def subject(repository: Repository) -> Pull | None:
    """The pull request to test on: one that met an obstacle, or else the newest."""
    pulls = repository.pulls.filter(watching=True).exclude(head="").order_by("paused", "-number")
    return pulls.filter(pk__in=obstacles.standing(repository).values("pull")).first() or pulls.first()


def projects(pull: Pull) -> dict[str, Recipe]:
    """The different recipes that the pull request needs, each under a path that has it."""
    blocked = obstacles.standing(pull.repository).filter(pull=pull).values_list("path", flat=True)
    changed = {(posixpath.dirname(p), posixpath.splitext(p)[1]): p for p in pull.latest_head.paths}
    found: dict[Recipe, str] = {}
    for path in [*blocked, *changed.values()][:MOST_PLACES] or [""]:
        found.setdefault(recipe_for(pull, pull.head, path), path)
    return {path: recipe for recipe, path in found.items()}


def carry_out(pull: Pull, pk: int) -> None:
    if not (tryout := pull.tryouts.filter(pk=pk, ended_at=None).first()):
        return
    mended = obstacles.standing(pull.repository).none()
    try:
        with workbench(pull, pull.head, tryout.path, afresh=True) as bench:
            tryout.passed, tryout.text = _verify(bench)
        # Findings need only the install, so failing tests don't keep them blocked.
        mended = obstacles.standing(pull.repository)
        mended = mended if tryout.passed else mended.filter(key=bench.environment.key)
        made = bench.runs
    except Blocked as blocked:
        tryout.text, made = str(blocked), list[Run]()
    installs = pull.runs.filter(label=SET_UP, started_at__gte=tryout.asked_at).order_by("-pk")[:1]
    with transaction.atomic():
        tryout.ended_at = timezone.now()
        tryout.save()
        tryout.runs.set([*installs, *made])
        obstacles.clear(mended)


def _verify(bench: Workbench) -> tuple[bool, str]:
    commands = bench.environment.recipe.verify
    for command in commands or ["true"]:  # even that shows whether the image starts
        if (run := bench.run("environment test", command, long=True)).exit_code != 0:
            return False, f"`{command}` {runs.ending(run)}."
    return True, "The environment works" + (", and verification passes." if commands else ". It has nothing to verify.")
