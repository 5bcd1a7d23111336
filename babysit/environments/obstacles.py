"""Environments that do not work."""

from django.db.models import QuerySet
from django.utils import timezone

from babysit.environments.models import Obstacle, Run
from babysit.environments.subjects import Subject
from babysit.errors import Problem
from babysit.pulls.models import Pull, Repository


class Unready(Problem):
    """Nothing can be run, through no fault of the command."""

    def __init__(self, text: str, run: Run | None) -> None:
        super().__init__(text)
        self.run = run


class Blocked(Unready):
    """Unready, for a pull request's head."""

    def __init__(self, obstacle: Obstacle) -> None:
        super().__init__(obstacle.text, obstacle.run)
        self.obstacle = obstacle


def uncleared(repository: Repository) -> QuerySet[Obstacle]:
    return repository.obstacles.filter(cleared_at=None)


def unready(subject: Subject, path: str, key: str, text: str, run: Run | None = None) -> Unready:
    return meet(subject.pull, path, key, text, run) if subject.pull and subject.meets_obstacles else Unready(text, run)


def refuse_if_known(subject: Subject, key: str) -> None:
    """What failed for one finding is not tried again for each of the others."""
    if (
        subject.pull
        and subject.meets_obstacles
        and (known := uncleared(subject.pull.repository).filter(key=key).first())
    ):
        raise Blocked(known)


def meet(pull: Pull, path: str, key: str, text: str, run: Run | None = None) -> Blocked:
    facts = {"pull": pull, "path": path, "text": text, "run": run}
    obstacle, new = pull.repository.obstacles.get_or_create(key=key, cleared_at=None, defaults=facts)
    if not new and (run or text != obstacle.text):  # the latest account is the one to act on
        obstacle.text, obstacle.run = text, run
        obstacle.save(update_fields=["text", "run"])
    return Blocked(obstacle)


def clear(obstacles: QuerySet[Obstacle]) -> None:
    """Call while changing every pull request that they may have held up."""
    obstacles.filter(cleared_at=None).update(cleared_at=timezone.now())
