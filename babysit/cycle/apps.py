from typing import Any

from django.apps import AppConfig


class CycleConfig(AppConfig):
    name = "babysit.cycle"

    def ready(self) -> None:
        from babysit.pulls.changes import changed  # late, since models cannot be imported before now

        changed.connect(_advance)


def _advance(pk: int, **_: Any) -> None:
    from babysit.cycle import advance  # late, for start-up time: an agent's tool call changes no fact

    advance.follow_up(pk)
