from django.conf import settings
from django.db import models
from django.utils import timezone

from babysit.agents.models import Job
from babysit.environments.models import Run
from babysit.pulls.models import Pull


class Resolution(models.Model):
    """What a resolver decided. It can serve for a later head or base that has the same conflicts."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="resolutions")
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    message = models.TextField()
    summary = models.TextField(blank=True)
    patch = models.TextField(blank=True)  # on the tree that has the markers
    take = models.JSONField(default=dict)  # the files that are as one side has them, each with its `Side`
    conflicts = models.CharField(max_length=40)  # a digest of those that it is for


class Merge(models.Model):
    """How a resolution fares for one head and one base."""

    class Result(models.TextChoices):
        PASSED = "passed"
        UNCLEAR = "unclear"  # a broken test may be hidden
        COULD_NOT_RUN = "could_not_run"
        FAILED = "failed"  # it must be resolved again
        BY_HAND = "by_hand"  # no resolver can do better

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="merges")
    resolution = models.ForeignKey(Resolution, models.CASCADE, related_name="merges")
    head = models.CharField(max_length=64)
    base = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)
    result = models.CharField(max_length=20, choices=Result)
    notes = models.JSONField(default=list)  # what failed, or was not covered
    runs = models.ManyToManyField(Run, related_name="+")

    # For one that is sound.
    tree = models.CharField(max_length=64, blank=True)
    locks = models.JSONField(default=dict)  # the lock files that were made again, each with its text
    fates = models.JSONField(default=dict)  # each conflicted file, with what became of it
    beyond = models.JSONField(default=list)  # the files that it changes outside their conflicts
    diff = models.TextField(blank=True)  # against the tree that has the markers, without lock files
    lock_diff = models.TextField(blank=True)  # against the base
    decided = models.CharField(max_length=40, blank=True)  # a digest of those four, without line numbers

    @property
    def is_sound(self) -> bool:
        return self.result not in (self.Result.FAILED, self.Result.BY_HAND)

    @property
    def why(self) -> str:
        return " ".join(self.notes)


class Guidance(models.Model):
    """A person's word that the conflicts are to be resolved again, and how."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="guidance")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    text = models.TextField(blank=True)
    paths = models.JSONField(default=list)  # that conflicted then
