"""What the demo's database starts with: the sample pull requests, and invented history for the scorecards."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from babysit.demo.github import Pull
from babysit.learning.models import Feedback, Tally
from babysit.learning.scorecards import COLUMNS
from babysit.pulls import watching
from babysit.pulls.models import Repository
from babysit.readiness.models import ReviewTime

# The reviewers are invented too, so that no figure passes for a real bot's.
TALLIES = {
    ("sample-careful[bot]", "high"): (14, 9, 0, 3, 1, 1, 4),
    ("sample-careful[bot]", "low"): (14, 2, 3, 4, 4, 1, 1),
    ("sample-chatty[bot]", "high"): (31, 6, 0, 17, 5, 3, 1),
    ("sample-chatty[bot]", "low"): (67, 7, 9, 12, 37, 2, 0),
}
SECONDS = {"sample-careful[bot]": (310, 280, 420, 365, 900), "sample-chatty[bot]": (70, 95, 64, 120, 88)}
FEEDBACK = (
    ("line-length", "REJECT", "The linter allows 120 columns."),
    ("line-length", "REJECT", "Ruff's formatter wraps this."),
    ("line-length", "REJECT", "Kept on one line on purpose, for searching."),
    ("line-length", "REJECT", "The linter is silent on it."),
    ("line-length", "ACCEPT", "Wrapped."),
    ("line-length", "DEFER", "With the next reformatting."),
    ("missing-check", "ACCEPT", "It crashed on an empty list."),
    ("missing-check", "ACKNOWLEDGE", "Failing loudly is what we want here."),
)


def seed(samples: Iterable[Pull]) -> None:
    for sample in samples:
        watching.watch(sample.url, "the demo")
    repository, then = Repository.objects.create(name="sample/history"), timezone.now() - timedelta(days=10)
    pull = repository.pulls.create(number=1, title="Sample history", state="merged", watching=False)
    for (reviewer, label), counts in TALLIES.items():
        Tally.objects.create(
            pull=pull, reviewer=reviewer, day=then, label=label, **dict(zip(COLUMNS, counts, strict=True))
        )
    for reviewer, times in SECONDS.items():
        for head, seconds in enumerate(times):
            ReviewTime.objects.create(pull=pull, reviewer=reviewer, head=str(head), at=then, seconds=seconds)
    for line, (rule, verdict, rationale) in enumerate(FEEDBACK, 1):
        Feedback.objects.create(
            repository=repository, date=then, file="sample.py", line=str(line), severity="minor",
            rule_source=f"sample-chatty/review:{rule}", issue=f"Sample: {rule.replace('-', ' ')}",
            verdict=verdict, rationale=rationale,
        )  # fmt: skip
