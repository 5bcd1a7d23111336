"""Asking an agent for a recipe, and what a person decides about the one that it proposes."""

from django.db.models import QuerySet

from babysit.environments import detection, obstacles
from babysit.environments.models import Obstacle, Proposal, Tryout
from babysit.environments.values import Recipe
from babysit.errors import Problem
from babysit.pulls.changes import changing, changing_all
from babysit.pulls.models import Event, Pull, Repository

State = Proposal.State


def ask(pull: Pull, recipe: Recipe, obstacle: Obstacle | None = None) -> None:
    """The recipe is first tried on the trunk, for a log that holds nothing of a pull request.

    With an obstacle, an agent is asked only if it fails there too. Without one, a person is asking.
    """
    path = detection.path_in(recipe)
    if obstacle and Tryout.objects.filter(obstacle=obstacle).exists():
        return
    with changing(pull):
        pull.tryouts.get_or_create(path=path, trunk=pull.snapshot.trunk, obstacle=obstacle, ended_at=None)


def of(repository: Repository, *states: State) -> QuerySet[Proposal]:
    return repository.proposals.filter(state__in=states).order_by("pk")


def decide(repository: Repository, pk: int, state: State, person: str) -> None:
    with changing_all(Pull.watched(repository)):
        _decide(repository, pk, state, person)


def _decide(repository: Repository, pk: int, state: State, person: str) -> None:
    """Only an accepted recipe can be given up, and only an open one be accepted."""
    before = [State.OPEN] if state is State.ACCEPTED else [State.OPEN, State.ACCEPTED]
    if not (proposal := of(repository, *before).select_for_update().filter(pk=pk).first()):
        raise Problem("Someone has decided about that recipe already. Look at the page again.")
    changes_the_recipe = State.ACCEPTED in (state, proposal.state)
    if state is State.ACCEPTED:
        earlier = of(repository, State.ACCEPTED).filter(folder=proposal.folder, language=proposal.language)
        earlier.update(state=State.DISCARDED, decided_by=person)
    proposal.state, proposal.decided_by = state, person
    proposal.save()
    Event.objects.create(actor=person, text=f"{state.label} a proposed recipe for {repository.name}.")
    if changes_the_recipe:
        obstacles.clear(obstacles.uncleared(repository))
