"""A pull request's reviewers, with what is recorded of them."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from django.utils import timezone

from babysit.github.values import Snapshot
from babysit.pulls.models import Head, Pull, Repository
from babysit.readiness import reviewers
from babysit.readiness.judging import HeadReview
from babysit.readiness.models import Judgment, ReviewTime
from babysit.readiness.values import Completion

LATEST = 200  # of each reviewer's reviews are measured


@dataclass(frozen=True)
class Pace:
    """A reviewer's time to review, in seconds."""

    median: float
    p90: float
    count: int

    @classmethod
    def of(cls, seconds: Sequence[int]) -> "Pace":
        return cls(statistics.median(seconds), sorted(seconds)[math.ceil(0.9 * len(seconds)) - 1], len(seconds))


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
        began_at=head.began_at, carried=set(head.carried), listed=listed, declared=declared, finished=finished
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
        who = review.reviewer
        done = (o for o in who.outputs if o.ended and not o.stopped)
        moments = [
            o.at for o in done if o.at and (o.kind in ("review", "thread") or review.verdict == Completion.FINISHED)
        ]
        if moments:
            at = min(moments)
            began_at = max(
                pull.latest_head.began_at, min([s for s in starts if s <= at], default=pull.latest_head.began_at)
            )
            seconds = max(0, int((at - began_at).total_seconds()))
            times.append(
                ReviewTime(pull=pull, reviewer=who.key, head=pull.head, at=at, seconds=min(seconds, 2**31 - 1))
            )
    ReviewTime.objects.bulk_create(times, ignore_conflicts=True)


def pace(reviewer: str, repository: Repository | None, since: date | None = None) -> Pace | None:
    times = ReviewTime.objects.filter(reviewer=reviewer)
    times = times.filter(pull__repository=repository) if repository else times
    times = times.filter(at__gte=datetime.combine(since, time.min, UTC)) if since else times
    seconds = list(times.order_by("-pk").values_list("seconds", flat=True)[:LATEST])
    return Pace.of(seconds) if seconds else None
