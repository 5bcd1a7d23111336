"""What came of each reviewer's claims. It is counted from runs and investigations, never from decisions."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from django.db.models import Sum

from babysit.bots import known
from babysit.findings.models import Claim, Investigation
from babysit.github.values import Author
from babysit.learning.models import Tally
from babysit.outcomes import Outcome
from babysit.proofs.models import Verdict
from babysit.pulls.models import Pull, Repository
from babysit.readiness import reviewers, reviews
from babysit.readiness.models import ReviewTime
from babysit.readiness.reviews import Pace

COLUMNS = ("claims", "reproduced", "confirmed", "not_reproduced", "skipped", "unable", "alone")
COLUMN_OF: dict[str, str] = {
    Outcome.REPRODUCED: "reproduced",
    Outcome.ALREADY_FIXED: "reproduced",
    Outcome.CONFIRMED: "confirmed",
    Outcome.NOT_REPRODUCED: "not_reproduced",
    Outcome.SKIP: "skipped",
    Outcome.UNABLE: "unable",
}
OWN_REVIEW = "Babysit's own review"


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


class _Key(NamedTuple):
    """What a row of a pull request's tallies is for."""

    reviewer: str
    day: date
    label: str


class _Ruling(NamedTuple):
    finding: int
    round: int
    outcome: str


def scorecards(repository: Repository | None, since: date | None) -> list[Scorecard]:
    tallies = Tally.objects.all()
    if repository:
        tallies = tallies.filter(pull__repository=repository)
    if since:
        tallies = tallies.filter(day__gte=since)
    summed = tallies.values_list("reviewer", "label").annotate(*(Sum(column) for column in COLUMNS))
    cards: dict[str, Scorecard] = {}
    for reviewer, label, *sums in summed.order_by("label"):
        card = cards.setdefault(reviewer, Scorecard(reviewer))
        card.by_label[label] = dict(zip(COLUMNS, sums, strict=True))
        card.total.update(card.by_label[label])
    for reviewer in ReviewTime.objects.values_list("reviewer", flat=True).distinct():
        pace = reviews.pace(reviewer, repository, since)
        if pace:
            zeros = Counter(dict.fromkeys(COLUMNS, 0))
            card = cards.setdefault(reviewer, Scorecard(reviewer, zeros))
            card.pace = pace
    return sorted(cards.values(), key=lambda card: (-card.total["reproduced"], -card.total["claims"], card.name))


def recount(pull: Pull) -> None:
    claims = _claims(pull)
    columns = _columns(pull) if claims else {}
    _store(pull, _count(claims, columns))


def _claims(pull: Pull) -> list[tuple[int, _Key]]:
    """For each claim, its finding and the row that it counts in.

    A claim still counts once its thread is resolved by hand; one that an edit replaced does not.
    """
    claims = Claim.objects.filter(finding__pull=pull, set_aside="", whole=False).exclude(comment__place="reply")
    claims = claims.exclude(retired=Claim.EDITED_OUT).order_by("pk")
    fields = ("finding", "comment__author", "comment__is_bot", "created_at", "severity")
    found = []
    for finding, login, is_bot, created_at, severity in claims.values_list(*fields):
        key = _Key(_reviewer(login, is_bot=is_bot), created_at.date(), severity.lower()[:40])
        found.append((finding, key))
    return found


def _columns(pull: Pull) -> dict[int, str]:
    """Each finding's latest ruling. A proof that once failed stays a real bug, whatever was pushed since."""
    proven = _proven(pull)
    investigations = Investigation.objects.filter(finding__pull=pull)
    investigated = [_Ruling(*values) for values in investigations.values_list("finding", "round", "verdict")]
    columns = {}
    # The sort is stable, so within a round a proof comes after the investigation, and wins.
    for ruling in sorted([*investigated, *proven], key=lambda ruling: ruling.round):
        columns[ruling.finding] = COLUMN_OF.get(ruling.outcome, "")
    fixed = pull.approvals.exclude(commit="").filter(fix__proof__isnull=False).values_list("fix__finding", flat=True)
    return columns | dict.fromkeys(fixed, "reproduced")


def _proven(pull: Pull) -> list[_Ruling]:
    verdicts = Verdict.objects.filter(proof__finding__pull=pull, proof__rejected=False).order_by("pk")
    rows = list(verdicts.values_list("proof__finding", "proof__round", "outcome", "proof"))
    once_failed = {proof for _, _, outcome, proof in rows if COLUMN_OF[outcome] == "reproduced"}
    return [
        _Ruling(finding, its_round, Outcome.REPRODUCED if proof in once_failed else outcome)
        for finding, its_round, outcome, proof in rows
    ]


def _count(claims: list[tuple[int, _Key]], columns: dict[int, str]) -> dict[_Key, Counter[str]]:
    raised_by = defaultdict(set)
    for finding, key in claims:
        raised_by[finding].add(key.reviewer)
    counts: dict[_Key, Counter[str]] = defaultdict(Counter)
    for finding, key in claims:
        counts[key]["claims"] += 1
        column = columns.get(finding)
        if column:
            counts[key][column] += 1
        if column == "reproduced":
            raisers = raised_by.pop(finding, set())  # taken out, so that a finding with several claims counts once
            if raisers == {key.reviewer}:
                counts[key]["alone"] += 1
    return counts


def _store(pull: Pull, counts: dict[_Key, Counter[str]]) -> None:
    """Writes nothing unless a count has changed."""
    names = (*_Key._fields, *COLUMNS)
    rows = set()
    for key, counted in counts.items():
        numbers = [counted[column] for column in COLUMNS]
        rows.add((*key, *numbers))
    if rows != set(pull.tallies.values_list(*names)):
        pull.tallies.all().delete()
        Tally.objects.bulk_create(Tally(pull=pull, **dict(zip(names, row, strict=True))) for row in rows)


def _reviewer(login: str | None, *, is_bot: bool | None) -> str:
    author = Author(login=login or OWN_REVIEW, is_bot=bool(is_bot))
    return reviewers.key_of(author, known.identify(author))
