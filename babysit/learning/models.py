from django.conf import settings
from django.db import models
from django.utils import timezone

from babysit.findings.models import Finding
from babysit.pulls.models import Pull, Repository


class Feedback(models.Model):
    """A row of the feedback log: one decision by a person."""

    repository = models.ForeignKey(Repository, models.CASCADE, null=True, related_name="feedback")
    finding = models.ForeignKey(Finding, models.SET_NULL, null=True, related_name="feedback")  # null if imported
    date = models.DateField()
    file = models.TextField(blank=True)
    line = models.TextField(blank=True)
    rule_source = models.CharField(max_length=300, blank=True)
    category = models.TextField(blank=True)
    severity = models.TextField(blank=True)
    issue = models.TextField(blank=True)
    verdict = models.CharField(max_length=12)
    rationale = models.TextField(blank=True)

    class Meta:
        # All that counting a rule's verdicts, or finding its latest, needs to read.
        indexes = [models.Index(fields=["rule_source", "verdict", "id", "repository"], name="feedback_by_rule")]


class Note(models.Model):
    """An accepted recommendation. It informs a repository's later briefs, and hides no claim."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="notes")
    rule_source = models.CharField(max_length=300)
    text = models.TextField()
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)


class Tally(models.Model):
    """One reviewer's claims on one pull request and day, counted by what came of them.
    It is a cache for the scorecards, which `advance` rewrites."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="tallies")
    reviewer = models.CharField(max_length=110)
    day = models.DateField(db_index=True)
    label = models.CharField(max_length=40, blank=True)  # the reviewer's own priority
    claims = models.PositiveIntegerField(default=0)
    reproduced = models.PositiveIntegerField(default=0)
    confirmed = models.PositiveIntegerField(default=0)
    not_reproduced = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0)
    unable = models.PositiveIntegerField(default=0)
    alone = models.PositiveIntegerField(default=0)  # reproduced findings that nobody else raised
