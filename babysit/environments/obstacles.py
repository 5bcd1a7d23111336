from django.db.models import QuerySet
from django.utils import timezone

from babysit.environments.models import Obstacle, Run
from babysit.errors import Problem
from babysit.pulls.models import Pull, Repository


class Blocked(Problem):
    """Nothing can be run, through no fault of the command."""

    def __init__(self, obstacle: Obstacle) -> None:
        super().__init__(obstacle.text)
        self.obstacle = obstacle


def standing(repository: Repository) -> QuerySet[Obstacle]:
    return repository.obstacles.filter(cleared_at=None)


def meet(pull: Pull, path: str, key: str, text: str, run: Run | None = None) -> Blocked:
    facts = {"pull": pull, "path": path, "text": text, "run": run}
    obstacle, new = pull.repository.obstacles.get_or_create(key=key, cleared_at=None, defaults=facts)
    if not new and (run or text != obstacle.text):  # the latest account is the one to act on
        obstacle.text, obstacle.run = text, run
        obstacle.save(update_fields=["text", "run"])
    return Blocked(obstacle)


def clear(obstacles: QuerySet[Obstacle]) -> int:
    return obstacles.filter(cleared_at=None).update(cleared_at=timezone.now())
