"""The claims behind one count of a scorecard, a few pull requests at a time."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from django.db.models import QuerySet, Sum

from babysit.findings.models import Claim
from babysit.learning import counting, scorecards
from babysit.learning.counting import Counted
from babysit.learning.models import Tally
from babysit.pulls.models import Pull, Repository

PULLS_A_PAGE = 10


@dataclass(frozen=True, kw_only=True)
class Count:
    """One figure of the scorecards. None stands for any."""

    column: str = "claims"
    reviewer: str | None = None
    label: str | None = None
    repository: Repository | None = None
    since: date | None = None
    hidden: frozenset[int] = frozenset()  # repositories

    def tallies(self) -> QuerySet[Tally]:
        named = {"reviewer": self.reviewer, "label": self.label}
        given = {name: value for name, value in named.items() if value is not None}
        return scorecards.tallies(self.repository, self.since, self.hidden).filter(**given).exclude(**{self.column: 0})

    def total(self) -> int:
        return self.tallies().aggregate(total=Sum(self.column))["total"] or 0

    def includes(self, counted: Counted) -> bool:
        key = counted.key
        is_theirs = self.reviewer in (None, key.reviewer) and self.label in (None, key.label)
        is_in_the_period = self.since is None or key.day >= self.since
        return is_theirs and is_in_the_period and self.column in counted.columns


@dataclass(frozen=True)
class Share:
    """What one pull request adds to a count."""

    pull: Pull
    tallied: int
    claims: list[tuple[Claim, Counted]]


def shares(count: Count, before: int | None) -> tuple[list[Share], int | None]:
    """The newest pull requests below that id, and the id to go on from if there are more."""
    tallies = count.tallies().filter(pull__lt=before) if before else count.tallies()
    summed = list(tallies.values_list("pull").annotate(total=Sum(count.column)).order_by("-pull")[: PULLS_A_PAGE + 1])
    totals = dict(summed[:PULLS_A_PAGE])
    pulls = Pull.objects.select_related("repository").in_bulk(list(totals))
    included = [each for each in counting.counted(list(totals)) if count.includes(each)]
    claims = Claim.objects.select_related("finding", "comment").in_bulk([each.claim for each in included])
    by_pull = defaultdict(list)
    for each in included:
        by_pull[each.pull].append((claims[each.claim], each))
    page = [Share(pulls[pk], total, by_pull[pk]) for pk, total in totals.items()]
    return page, page[-1].pull.pk if len(summed) > PULLS_A_PAGE else None
