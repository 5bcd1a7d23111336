from django.conf import settings
from django.db import models
from django.utils import timezone

from babysit.pulls.models import Pull


class Waiver(models.Model):
    """A person's word that a missing result or an open finding need not be waited for."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="waivers")
    key = models.TextField()  # names the head or the round too, so that it covers no later one
    text = models.TextField()
    reason = models.TextField(blank=True)
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)


class Judgment(models.Model):
    """Whether what a reviewer produced accounts for its review. It holds until that evidence changes."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="judgments")
    reviewer = models.CharField(max_length=100)
    head = models.CharField(max_length=64)
    evidence = models.CharField(max_length=40)  # a digest
    verdict = models.CharField(max_length=15)
    cites = models.JSONField(default=list)
    reason = models.TextField(blank=True)
    by = models.CharField(max_length=300)
    at = models.DateTimeField(default=timezone.now)


class ReviewTime(models.Model):
    """How long a reviewer took over one head."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="review_times")
    reviewer = models.CharField(max_length=100, db_index=True)
    head = models.CharField(max_length=64)
    at = models.DateTimeField()
    seconds = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pull", "reviewer", "head"], name="one_time_per_review")]


class Notice(models.Model):
    """A pull request came to need a decision, or to look ready."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="notices")
    key = models.CharField(max_length=40)  # equal for the same news
    text = models.TextField()
    at = models.DateTimeField(default=timezone.now)
    unsent = models.BooleanField(default=False)  # it waits for the webhook
    attempts = models.PositiveSmallIntegerField(default=0)
