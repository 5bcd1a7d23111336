"""A pull request's reviewers, with what is recorded of them."""

import math
import statistics
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from django.utils import timezone

from babysit.github.values import Snapshot
from babysit.pulls.models import Head, Pull, Repository
from babysit.readiness import reviewers
from babysit.readiness.judging import HeadReview
from babysit.readiness.models import Judgment, ReviewTime
from babysit.readiness.outputs import Kind
from babysit.readiness.values import Completion

LATEST = 200  # of each reviewer's reviews are measured
MOST_SECONDS = 2**31 - 1  # what the column can store


@dataclass(frozen=True)
class Pace:
    """A reviewer's time to review, in seconds."""

    median: float
    p90: float
    count: int

    @classmethod
    def of(cls, seconds: Sequence[int]) -> "Pace":
        rank = math.ceil(0.9 * len(seconds))
        return cls(median=statistics.median(seconds), p90=sorted(seconds)[rank - 1], count=len(seconds))


def on_head(pull: Pull, declared: Sequence[str]) -> list[HeadReview]:
    head = pull.latest_head
    judgments = list(pull.judgments.order_by("pk"))
    listed = pull.repository.listed_reviewers
    return derive(pull.snapshot, head, judgments, listed=listed, declared=declared, now=timezone.now())


def derive(
    snapshot: Snapshot,
    head: Head,
    judgments: Sequence[Judgment],
    *,
    listed: Sequence[str],
    declared: Sequence[str],
    now: datetime,
) -> list[HeadReview]:
    """Makes no query. Give the judgments oldest first: of two on the same evidence, the later counts."""
    finished: dict[str, set[str]] = defaultdict(set)
    verdicts: dict[tuple[str, str], str] = {}
    for judgment in judgments:
        if judgment.verdict == Completion.FINISHED:
            finished[judgment.reviewer].add(judgment.head)
        if judgment.head == head.sha:
            verdicts[judgment.reviewer, judgment.evidence] = judgment.verdict
    context = reviewers.Context(
        began_at=head.began_at,
        carried=set(head.carried),
        commits=head.commits,
        listed=listed,
        declared=declared,
        finished=finished,
    )
    found = []
    for who in reviewers.gather(snapshot, context):
        verdict = verdicts.get((who.key, who.evidence), "")
        since = max(head.seen_at, who.asked_at or head.seen_at)
        found.append(HeadReview(who, verdict, since, now))
    return found


def measure(pull: Pull, declared: Sequence[str]) -> None:
    """Note how long each reviewer took over this head. CI's start is the nearest sign of the push."""
    starts = [check.started_at for check in pull.snapshot.checks if check.started_at]
    times = []
    for review in on_head(pull, declared):
        ended_at = _first_result_at(review)
        if ended_at is None:
            continue
        began_at = pull.latest_head.began_at
        earlier_starts = [start for start in starts if start <= ended_at]
        if earlier_starts:
            began_at = max(began_at, min(earlier_starts))
        seconds = max(0, int((ended_at - began_at).total_seconds()))
        seconds = min(seconds, MOST_SECONDS)
        times.append(ReviewTime(pull=pull, reviewer=review.reviewer.key, head=pull.head, at=ended_at, seconds=seconds))
    ReviewTime.objects.bulk_create(times, ignore_conflicts=True)  # the first measurement of a review is kept


def _first_result_at(review: HeadReview) -> datetime | None:
    """A review or a thread speaks for itself. Anything else counts only once the reviewer is judged finished."""
    results = [output for output in review.reviewer.outputs if output.ran_to_its_end]
    if review.verdict != Completion.FINISHED:
        results = [output for output in results if output.kind in (Kind.REVIEW, Kind.THREAD)]
    return min((output.at for output in results if output.at), default=None)


def pace(
    reviewer: str, repository: Repository | None, since: date | None = None, hidden: Collection[int] = ()
) -> Pace | None:
    times = ReviewTime.objects.filter(reviewer=reviewer)
    if hidden:
        times = times.exclude(pull__repository__in=hidden)
    if repository:
        times = times.filter(pull__repository=repository)
    if since:
        times = times.filter(at__gte=datetime.combine(since, time.min, UTC))
    seconds = list(times.order_by("-pk").values_list("seconds", flat=True)[:LATEST])
    return Pace.of(seconds) if seconds else None
