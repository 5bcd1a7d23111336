"""Who has looked at a pull request, and when."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from babysit.console.models import Visit
from babysit.pulls.models import Pull

BREAK = timedelta(minutes=30)  # a longer one ends a visit
NOTED_EVERY = timedelta(seconds=10)  # so that most live updates write nothing
PRESENT_FOR = timedelta(seconds=30)


def note(pull: Pull, person: User, *, at_table: bool = False) -> Visit:
    now = timezone.now()
    visit, _ = Visit.objects.get_or_create(pull=pull, person=person, defaults={"at": now})
    noted = visit.at_table if at_table else visit.at
    if noted and now - noted < NOTED_EVERY:
        return visit
    if now - visit.at > BREAK:
        visit.last_time = visit.at
    visit.at = now
    if at_table:
        visit.at_table = now
    visit.save()
    return visit


def at_the_table(pull: Pull, besides: User) -> list[str]:
    present = pull.visits.filter(at_table__gt=timezone.now() - PRESENT_FOR).exclude(person=besides)
    return sorted(present.values_list("person__username", flat=True))
