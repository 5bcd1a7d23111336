"""Which repositories a person sees. One who is not linked to GitHub sees all."""

import re
from dataclasses import dataclass
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet, Subquery

from babysit.github.values import Level
from babysit.pulls.models import Event, Link, Repository, Right

Rows = TypeVar("Rows", bound=QuerySet[Any])
BOUNDARY = "[^a-z0-9_-]"


@dataclass(frozen=True)
class Sight:
    hidden: frozenset[int] = frozenset()
    read_only: frozenset[int] = frozenset()
    unknown: frozenset[int] = frozenset()  # hidden only because GitHub has not answered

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
        names = "|".join(re.escape(name) for present, former in spellings for name in (present, *former.split()))
        return self.only(Event.objects.exclude(text__iregex=f"(^|{BOUNDARY})({names})($|{BOUNDARY})", pull=None))


def of(person: User) -> Sight:
    """One query."""
    right = Right.objects.filter(link__person=person, repository=OuterRef("pk"))
    if_linked = Repository.objects.filter(Exists(Link.objects.filter(person=person)))
    stored = if_linked.annotate(level=Subquery(right.values("level"))).values_list("pk", "level")
    levels = {pk: Level(level or Level.UNKNOWN) for pk, level in stored}
    return Sight(
        hidden=frozenset(pk for pk, level in levels.items() if not level.may_see),
        read_only=frozenset(pk for pk, level in levels.items() if level is Level.READ),
        unknown=frozenset(pk for pk, level in levels.items() if level is Level.UNKNOWN),
    )
