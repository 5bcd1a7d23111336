from django.db import models
from django.urls import reverse
from django.utils import timezone

from babysit.pulls.models import Pull, Repository


class Run(models.Model):
    """One command in one sandbox. It is never changed once it has ended."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="runs")
    finding = models.BigIntegerField(null=True, db_index=True)
    label = models.CharField(max_length=40)
    commit = models.CharField(max_length=64)
    patch = models.TextField(blank=True)
    files = models.JSONField(default=dict)
    command = models.TextField()
    sandbox = models.CharField(max_length=20)
    image = models.CharField(max_length=300, blank=True)
    started_at = models.DateTimeField(default=timezone.now)
    seconds = models.FloatField(null=True)  # null while it runs
    exit_code = models.IntegerField(null=True)
    stopped = models.CharField(max_length=20, blank=True)  # the limit that it reached, or "interrupted"
    output = models.TextField(blank=True)
    truncated = models.BooleanField(default=False)
    changed_target = models.BooleanField(default=False)
    markers = models.JSONField(default=list)  # the texts to look for in the output

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def ran_to_its_end(self) -> bool:
        """The shell exits with 126 or 127 for a program that is missing or cannot be run."""
        return not self.stopped and self.exit_code not in (126, 127)


class Obstacle(models.Model):
    """A missing sandbox or a broken environment: one problem, however many findings it holds up.
    Whatever names an obstacle is tried again once that is cleared."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="obstacles")
    key = models.CharField(max_length=40)  # "sandbox", "settings", or the environment's key
    text = models.TextField()
    pull = models.ForeignKey(Pull, models.CASCADE, related_name="+")  # where it was met
    path = models.TextField(blank=True)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    met_at = models.DateTimeField(default=timezone.now)
    cleared_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["repository", "key"], condition=models.Q(cleared_at=None), name="one_open_obstacle"
            )
        ]


class Tryout(models.Model):
    """A test of an environment that a person asked for."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="tryouts")
    path = models.TextField(blank=True)  # a file of the project
    asked_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    passed = models.BooleanField(default=False)
    text = models.TextField(blank=True)
    runs = models.ManyToManyField(Run, related_name="+")
