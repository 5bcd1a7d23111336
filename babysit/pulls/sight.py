"""Which repositories a person sees. One who is not linked to GitHub sees all."""

from dataclasses import dataclass
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from babysit.github.values import Level
from babysit.pulls.models import Event, Link, Repository, Right

Rows = TypeVar("Rows", bound=QuerySet[Any])


@dataclass(frozen=True)
class Sight:
    hidden: frozenset[int] = frozenset()
    read_only: frozenset[int] = frozenset()

    def only(self, rows: Rows, repository: str = "pull__repository") -> Rows:
        """`repository` is the way from a row to its own. A row that has none stays."""
        return rows.exclude(**{f"{repository}__in": self.hidden}) if self.hidden else rows

    def repositories(self) -> QuerySet[Repository]:
        return self.only(Repository.objects.order_by("name"), "pk")

    def events(self) -> QuerySet[Event]:
        """One that is about no pull request tells its repository only in its text."""
        if not self.hidden:
            return Event.objects.all()
        spellings = Repository.objects.filter(pk__in=self.hidden).values_list("name", "former_names")
        names = [name for present, former in spellings for name in (present, *former.split())]
        names_one = Q(*(("text__icontains", name) for name in names), _connector=Q.OR)
        return self.only(Event.objects.exclude(names_one, pull=None))


def of(person: User) -> Sight:
    """One query."""
    right = Right.objects.filter(link__person=person, repository=OuterRef("pk"))
    if_linked = Repository.objects.filter(Exists(Link.objects.filter(person=person)))
    levels = dict(if_linked.annotate(level=Subquery(right.values("level"))).values_list("pk", "level"))
    return Sight(
        hidden=frozenset(pk for pk, level in levels.items() if level not in (Level.READ, Level.WRITE)),
        read_only=frozenset(pk for pk, level in levels.items() if level == Level.READ),
    )
