from django.db import models
from django.utils import timezone

from babysit.pulls.models import Pull


class TaskSet(models.QuerySet["Task"]):
    def not_running(self) -> "TaskSet":
        return self.filter(models.Q(leased_until=None) | models.Q(leased_until__lte=timezone.now()))


class Task(models.Model):
    """Work that is missing. `advance` adds and removes these rows, and django-q2 carries only their ids."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="tasks")
    key = models.CharField(max_length=120, unique=True)
    kind = models.CharField(max_length=20)  # a TaskKind, which also says what the subject is
    subject = models.BigIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    queued_at = models.DateTimeField(null=True)
    holder = models.CharField(max_length=300, blank=True)
    leased_until = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    stuck = models.BooleanField(default=False)  # it waits for a person

    objects = TaskSet.as_manager()


class Summary(models.Model):
    """A pull request's line in the inbox. It is a cache: `advance` rewrites it, and no rule reads it."""

    class Group(models.TextChoices):
        NEEDS_YOU = "needs_you", "Needs you"
        WORKING = "working", "Working"
        WAITING = "waiting", "Waiting on others"
        READY = "ready", "Looks ready"
        DONE = "done", "No longer watched"

    pull = models.OneToOneField(Pull, models.CASCADE, primary_key=True, related_name="summary")
    group = models.CharField(max_length=10, choices=Group)
    since = models.DateTimeField()
    code = models.CharField(max_length=40, blank=True)  # of the leading reason
    reason = models.TextField()
    others = models.PositiveIntegerField(default=0)  # how many more reasons there are
    outcomes = models.JSONField(default=list)  # outcome and count
    review_at = models.DateTimeField(null=True, db_index=True)  # when the clock alone will change it

    class Meta:
        indexes = [models.Index(fields=["group", "since"])]

    @classmethod
    def waiting(cls) -> int:
        """How many pull requests need a decision or look ready."""
        return cls.objects.filter(group__in=[cls.Group.NEEDS_YOU, cls.Group.READY]).count()
