"""What came of each reviewer's claims. It is counted from runs and investigations, never from decisions."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date

from django.db.models import QuerySet, Sum

from babysit.bots import known
from babysit.github.values import Author
from babysit.learning import counting
from babysit.learning.counting import Key
from babysit.learning.models import Tally
from babysit.pulls.models import Pull, Repository
from babysit.readiness import reviews
from babysit.readiness.models import ReviewTime
from babysit.readiness.reviews import Pace

COLUMNS = ("claims", "reproduced", "confirmed", "not_reproduced", "skipped", "unable", "alone")


@dataclass
class Scorecard:
    reviewer: str
    total: Counter[str] = field(default_factory=Counter)
    by_label: dict[str, dict[str, int]] = field(default_factory=dict)
    pace: Pace | None = None

    @property
    def name(self) -> str:
        bot = known.identify(Author(login=self.reviewer, is_bot=self.reviewer.endswith("[bot]")))
        return bot.name if bot else self.reviewer


def tallies(repository: Repository | None, since: date | None, hidden: Collection[int] = ()) -> QuerySet[Tally]:
    """None are of the `hidden` repositories."""
    found = Tally.objects.exclude(pull__repository__in=hidden) if hidden else Tally.objects.all()
    if repository:
        found = found.filter(pull__repository=repository)
    return found.filter(day__gte=since) if since else found


def scorecards(repository: Repository | None, since: date | None, hidden: Collection[int] = ()) -> list[Scorecard]:
    counted = tallies(repository, since, hidden)
    summed = counted.values_list("reviewer", "label").annotate(*(Sum(column) for column in COLUMNS))
    cards: dict[str, Scorecard] = {}
    for reviewer, label, *sums in summed.order_by("label"):
        card = cards.setdefault(reviewer, Scorecard(reviewer))
        card.by_label[label] = dict(zip(COLUMNS, sums, strict=True))
        card.total.update(card.by_label[label])
    for reviewer in ReviewTime.objects.values_list("reviewer", flat=True).distinct():
        pace = reviews.pace(reviewer, repository, since, hidden)
        if pace:
            zeros = Counter(dict.fromkeys(COLUMNS, 0))
            card = cards.setdefault(reviewer, Scorecard(reviewer, zeros))
            card.pace = pace
    return sorted(cards.values(), key=lambda card: (-card.total["reproduced"], -card.total["claims"], card.name))


def recount(pull: Pull) -> None:
    counts: dict[Key, Counter[str]] = defaultdict(Counter)
    for claim in counting.counted([pull.pk]):
        counts[claim.key].update(claim.columns)
    _store(pull, counts)


def _store(pull: Pull, counts: dict[Key, Counter[str]]) -> None:
    """Writes nothing unless a count has changed."""
    names = (*Key._fields, *COLUMNS)
    rows = set()
    for key, counted in counts.items():
        numbers = [counted[column] for column in COLUMNS]
        rows.add((*key, *numbers))
    if rows != set(pull.tallies.values_list(*names)):
        pull.tallies.all().delete()
        Tally.objects.bulk_create(Tally(pull=pull, **dict(zip(names, row, strict=True))) for row in rows)
