"""What came of each reviewer's claims. It is counted from runs and investigations, never from decisions."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date

from django.db.models import Q, Sum

from babysit.bots import known
from babysit.findings.models import Claim, Investigation
from babysit.github.values import Author
from babysit.learning.models import Tally
from babysit.proofs.models import Verdict
from babysit.pulls.models import Pull, Repository
from babysit.readiness import reviewers, reviews
from babysit.readiness.models import ReviewTime
from babysit.readiness.reviews import Pace

COLUMNS = ("claims", "reproduced", "not_reproduced", "skipped", "unable", "alone")
COLUMN_OF = {
    "reproduced": "reproduced",
    "already_fixed": "reproduced",
    "not_reproduced": "not_reproduced",
    "skip": "skipped",
    "unable": "unable",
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


def scorecards(repository: Repository | None, since: date | None) -> list[Scorecard]:
    where = Q(pull__repository=repository) if repository else Q()
    tallies = Tally.objects.filter(where, Q(day__gte=since) if since else Q())
    cards: dict[str, Scorecard] = {}
    for reviewer, label, *sums in (
        tallies.values_list("reviewer", "label").annotate(*(Sum(column) for column in COLUMNS)).order_by("label")
    ):
        card = cards.setdefault(reviewer, Scorecard(reviewer))
        card.by_label[label] = dict(zip(COLUMNS, sums, strict=True))
        card.total.update(card.by_label[label])
    for reviewer in ReviewTime.objects.values_list("reviewer", flat=True).distinct():
        if pace := reviews.pace(reviewer, repository, since):
            cards.setdefault(reviewer, Scorecard(reviewer, Counter(dict.fromkeys(COLUMNS, 0)))).pace = pace
    return sorted(cards.values(), key=lambda card: (-card.total["reproduced"], -card.total["claims"], card.name))


def recount(pull: Pull) -> None:
    """A claim still counts once its thread is resolved by hand; one that an edit replaced does not."""
    claims = Claim.objects.filter(finding__pull=pull, set_aside="").exclude(comment__place="reply")
    fields = ("finding", "comment__author", "comment__is_bot", "created_at", "severity")
    made = [
        (finding, _reviewer(login, is_bot), at.date(), label.lower()[:40])
        for finding, login, is_bot, at, label in claims.exclude(retired=Claim.EDITED_OUT)
        .order_by("pk")
        .values_list(*fields)
    ]
    columns, raised_by = _columns(pull) if made else {}, defaultdict(set)
    for finding, reviewer, _, _ in made:
        raised_by[finding].add(reviewer)
    counts: dict[tuple[str, date, str], Counter[str]] = defaultdict(Counter)
    for finding, reviewer, day, label in made:
        alone = columns.get(finding) == "reproduced" and raised_by.pop(finding, set()) == {reviewer}
        counts[reviewer, day, label].update(filter(None, ["claims", columns.get(finding), "alone" * alone]))
    rows = {(*key, *(counted[column] for column in COLUMNS)) for key, counted in counts.items()}
    names = ("reviewer", "day", "label", *COLUMNS)
    if rows != set(pull.tallies.values_list(*names)):
        pull.tallies.all().delete()
        Tally.objects.bulk_create(Tally(pull=pull, **dict(zip(names, row, strict=True))) for row in rows)


def _columns(pull: Pull) -> dict[int, str]:
    """Each finding's latest ruling. A proof that once failed stays a real bug, whatever was pushed since."""
    investigated = Investigation.objects.filter(finding__pull=pull).values_list("finding", "round", "verdict")
    verdicts = Verdict.objects.filter(proof__finding__pull=pull, proof__rejected=False).order_by("pk")
    proven = list(verdicts.values_list("proof__finding", "proof__round", "outcome", "proof"))
    failed = {proof for _, _, outcome, proof in proven if COLUMN_OF[outcome] == "reproduced"}
    rulings = [
        *investigated,
        *((pk, n, "reproduced" if proof in failed else outcome) for pk, n, outcome, proof in proven),
    ]
    latest = {finding: COLUMN_OF.get(outcome, "") for finding, _, outcome in sorted(rulings, key=lambda r: r[1])}
    fixed = pull.approvals.exclude(commit="").filter(fix__proof__isnull=False).values_list("fix__finding", flat=True)
    return latest | dict.fromkeys(fixed, "reproduced")


def _reviewer(login: str | None, is_bot: bool) -> str:
    author = Author(login=login or OWN_REVIEW, is_bot=bool(is_bot))
    return reviewers.key_of(author, known.identify(author))
