"""Testing an environment: on a pull request because a person asked, or on the trunk before an agent is."""

import posixpath

from django.utils import timezone

from babysit.environments import detection, obstacles, recipes
from babysit.environments.examination import Examination, examine
from babysit.environments.models import Tryout
from babysit.environments.subjects import Subject
from babysit.environments.values import Recipe
from babysit.pulls.changes import changing, changing_all
from babysit.pulls.models import Pull, Repository

MOST_PLACES = 20


def pull_to_try(repository: Repository) -> Pull | None:
    """One that met an obstacle, or else the newest."""
    pulls = repository.pulls.filter(watching=True).exclude(head="").order_by("paused", "-number")
    return pulls.filter(pk__in=obstacles.uncleared(repository).values("pull")).first() or pulls.first()


def projects(pull: Pull) -> dict[str, Recipe]:
    """The different recipes that the pull request needs, each under a path that has it."""
    blocked = obstacles.uncleared(pull.repository).filter(pull=pull).values_list("path", flat=True)
    changed = {(posixpath.dirname(p), posixpath.splitext(p)[1]): p for p in pull.latest_head.paths}
    paths = [*blocked, *changed.values()][:MOST_PLACES] or [""]
    return recipes.distinct(Subject.of_pull(pull, pull.head), paths)


def ask(pull: Pull, path: str) -> None:
    """Have a worker test the head's environment."""
    with changing(pull):
        pull.tryouts.get_or_create(path=path, trunk="", ended_at=None)


def carry_out(pull: Pull, pk: int) -> None:
    if not (tryout := pull.tryouts.filter(pk=pk, ended_at=None).first()):
        return
    if tryout.trunk:
        _on_trunk(tryout)
    else:
        _end(tryout, on_head(pull, tryout.path))


def on_head(pull: Pull, path: str) -> Examination:
    """Installs afresh, and clears the obstacles that it shows to be gone."""
    found = examine(Subject.of_pull(pull, pull.head), path, afresh=True)
    uncleared = obstacles.uncleared(pull.repository)
    with changing_all(Pull.watched(pull.repository)):  # a failure may have reworded an obstacle that they share
        if not found.failure:  # findings need only the install, so failing tests don't keep them blocked
            obstacles.clear(uncleared if found.passed else uncleared.filter(key__in=found.keys))
    return found


def _on_trunk(tryout: Tryout) -> None:
    subject = Subject.of_trunk(tryout.pull, tryout.trunk)
    root = recipes.folder_of(subject.mirror, tryout.trunk)
    _, project = detection.locate(root, tryout.path)
    if (project or root).path != posixpath.dirname(tryout.path):
        found = Examination(failure=f"The project is not on {subject.trunk_name} yet, so no agent is asked about it.")
    else:
        found = examine(subject, tryout.path)
        tryout.calls_for_recipe = not (tryout.obstacle_id and found.works)
    _end(tryout, found)


def _end(tryout: Tryout, found: Examination) -> None:
    tryout.passed = found.passed
    tryout.text = " ".join([found.text, *found.notes])
    tryout.ended_at = timezone.now()
    with changing(tryout.pull):
        tryout.save()
        tryout.runs.set(found.runs)
