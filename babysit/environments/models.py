from django.db import models
from django.urls import reverse
from django.utils import timezone

from babysit.environments.results.values import Results
from babysit.pulls.models import Pull, Repository
from babysit.text import one_line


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
    note = models.TextField(blank=True)  # what its set-up or its tree's build fell short of, a sentence a line
    build = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")  # its tree's, if that failed
    unbuilt = models.BooleanField(default=False)  # its tree's build failed where the head's does not
    tests = models.JSONField(default=dict)  # for a verification command, its Results

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def results(self) -> Results:
        return Results.from_json(self.tests)

    @property
    def has_tests(self) -> bool:
        return bool(self.results.passed_count or self.results.failed_count)

    @property
    def deciding(self) -> "Run":
        """The run whose log says what went wrong: its build's, if that is at fault."""
        return self.build if self.unbuilt and self.build else self

    @property
    def pictures(self) -> "models.QuerySet[Screenshot]":
        """Its screenshots, without their content."""
        return self.screenshots.defer("content").order_by("pk")

    @property
    def short_command(self) -> str:
        return one_line(self.command, 100)

    @property
    def ran_to_its_end(self) -> bool:
        """The shell exits with 126 or 127 for a program that is missing or cannot be run."""
        return not self.stopped and self.exit_code not in (126, 127)


class Screenshot(models.Model):
    """A picture that a run wrote. Like the run, it is never changed."""

    class Kind(models.TextChoices):
        PNG = "image/png"
        JPEG = "image/jpeg"

    run = models.ForeignKey(Run, models.CASCADE, related_name="screenshots")
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=20, choices=Kind)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    content = models.BinaryField()

    def get_absolute_url(self) -> str:
        return reverse("screenshot", args=[self.pk])


class Obstacle(models.Model):
    """A missing sandbox or a broken environment: one problem, however many findings it holds up.
    Whatever names an obstacle is tried again once that is cleared."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="obstacles")
    key = models.CharField(max_length=40)  # "sandbox", "settings", "browser", or the environment's key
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

    @property
    def is_cleared(self) -> bool:
        return self.cleared_at is not None


class Tryout(models.Model):
    """A test of an environment."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="tryouts")
    path = models.TextField(blank=True)  # a file of the project
    asked_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    passed = models.BooleanField(default=False)
    text = models.TextField(blank=True)
    runs = models.ManyToManyField(Run, related_name="+")
    trunk = models.CharField(max_length=64, blank=True)  # the commit, for one that comes before a set-up job
    obstacle = models.ForeignKey(Obstacle, models.CASCADE, null=True, related_name="+")  # if no person asked
    calls_for_recipe = models.BooleanField(default=False)


class Proposal(models.Model):
    """A recipe from a set-up job, under which the engine saw tests pass on the trunk."""

    class State(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"
        DISCARDED = "discarded"

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="proposals")
    trunk = models.CharField(max_length=64)  # the commit that it was tried on
    folder = models.TextField(blank=True)
    language = models.CharField(max_length=20, blank=True)
    parts = models.JSONField()  # as in a settings file
    author = models.CharField(max_length=300)
    reason = models.TextField(blank=True)  # in the author's words
    text = models.TextField()  # what the engine saw
    runs = models.ManyToManyField(Run, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    decided_by = models.CharField(max_length=300, blank=True)
