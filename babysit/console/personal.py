"""One person's inbox: the group that each pull request is in for them, and since when."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Case, F, FilteredRelation, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from babysit.console import accounts
from babysit.console.models import Handoff
from babysit.cycle.models import Summary, Turn
from babysit.cycle.turns import APPROVALS
from babysit.pulls import logins, sight

Group = Summary.Group
COUNTED = (Group.NEEDS_YOU, Group.READY)  # in the tab's title
WATCHED = tuple(group for group in Group if group != Group.DONE)


class Inbox:
    """The database does the placing, so that counts and pages cost the same queries at any size."""

    def __init__(self, person: User) -> None:
        self.person = person
        self.logins = logins.of(person)
        self.sight = sight.of(person)
        self.may_approve = accounts.may(person, "approver")

    @property
    def handoffs(self) -> QuerySet[Handoff]:
        handed = Handoff.objects.filter(to=self.person, finding__pull__watching=True)
        return self.sight.only(handed, "finding__pull__repository")

    def turns(self, prefix: str = "") -> Q:
        """Matches at most one turn of a pull request, which has one author."""

        def seated(seat: Turn.Seat, *names: str) -> Q:
            return Q(**{f"{prefix}seat": seat, f"{prefix}login__in": names})

        if not self.may_approve:
            return seated(Turn.Seat.VIEWING_AUTHOR, self.logins.current)
        mine = seated(Turn.Seat.AUTHOR, self.logins.current)
        return mine | seated(Turn.Seat.FORMER_AUTHOR, *self.logins.former) if self.logins.former else mine

    def placed(self, summaries: QuerySet[Summary]) -> QuerySet[Any]:
        """Each with the `place` that it has for this person, and the moment from which it has `waited` there."""
        is_handed = Q(pk__in=self.handoffs.values("finding__pull"))
        first_handed = self.handoffs.filter(finding__pull=OuterRef("pk")).order_by("at").values("at")[:1]
        places = [When(is_handed, Value(Group.NEEDS_YOU.value)), When(turn__group__isnull=False, then="turn__group")]
        places.append(When(self._needs_a_writer(), Value(Group.WAITING.value)))
        if not self.may_approve:
            places.append(When(group=Group.NEEDS_YOU, then=Value(Group.WAITING.value)))
        seen = self.sight.only(summaries)
        return seen.alias(turn=FilteredRelation("turns", condition=self.turns("turns__"))).annotate(
            place=Case(*places, default=F("group")),
            waited=Case(When(is_handed, Subquery(first_handed)), default=Coalesce("turn__since", "since")),
        )

    def barred(self) -> QuerySet[Summary]:
        """Where approvals wait that this person may not give, as the author or for want of write access."""
        turns = Turn.objects.filter(seat=Turn.Seat.FORMER_AUTHOR, login__in=self.logins.every)
        return Summary.objects.filter(Q(pk__in=turns.values("summary")) | self._needs_a_writer())

    def waiting(self) -> int:
        """How many pull requests need this person or look ready."""
        return self.placed(Summary.objects.filter(group__in=WATCHED)).filter(place__in=COUNTED).count()

    def _needs_a_writer(self) -> Q:
        return Q(code__in=APPROVALS, pull__repository__in=self.sight.read_only)
