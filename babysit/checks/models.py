from enum import StrEnum

from django.db import models

from babysit.agents.models import Job
from babysit.pulls.models import Pull


class JobLog(models.Model):
    """The log of one failed attempt of an Actions job."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="job_logs")
    number = models.BigIntegerField()  # the check's
    name = models.TextField()
    text = models.TextField(blank=True)  # the failed step and what surrounds it, cleaned
    excerpt = models.TextField(blank=True)  # cut to the failure
    cause = models.CharField(max_length=40, blank=True)  # equal for the same failure across a matrix
    error = models.TextField(blank=True)  # why GitHub has no log to give

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pull", "number"], name="one_log_per_attempt")]


class Blame(StrEnum):
    """A diagnosis's verdict."""

    BRANCH = "branch"
    FLAKY = "flaky"
    STALE_BASE = "stale_base"
    UNSURE = "unsure"


class Diagnosis(models.Model):
    pull = models.ForeignKey(Pull, models.CASCADE, related_name="diagnoses")
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    head = models.CharField(max_length=64)
    cause = models.CharField(max_length=40)
    verdict = models.CharField(max_length=12)
    reason = models.TextField()
