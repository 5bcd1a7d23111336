from django.db import models
from django.utils import timezone

from babysit.pulls.models import Pull


class TaskSet(models.QuerySet["Task"]):
    def not_running(self) -> "TaskSet":
        return self.filter(models.Q(leased_until=None) | models.Q(leased_until__lte=timezone.now()))


class Task(models.Model):
    """Work that is missing. `advance` adds and removes these rows, and a free worker takes the one whose turn it is."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="tasks")
    key = models.CharField(max_length=120, unique=True)
    kind = models.CharField(max_length=20)  # a TaskKind, which also says what the subject is
    subject = models.BigIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    calm_at = models.DateTimeField(null=True)  # workers leave it until then, since more pushes may follow
    prompted = models.BooleanField(default=False)  # it follows from a person's click
    holder = models.CharField(max_length=300, blank=True)
    leased_until = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    stuck = models.BooleanField(default=False)  # it waits for a person

    objects = TaskSet.as_manager()


class Share(models.Model):
    """When a pull request last had a worker of one queue."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="+")
    queue = models.CharField(max_length=20)
    turn = models.PositiveBigIntegerField(default=0)  # counted, not timed, since clocks differ and are set back
    overtakings = models.PositiveSmallIntegerField(default=0)  # turns in a row, up to this, that went to a click

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pull", "queue"], name="one_share_per_queue")]
        indexes = [models.Index(fields=["queue", "turn"])]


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
    since = models.DateTimeField()  # when the wait for the leading reason began
    code = models.CharField(max_length=40, blank=True)  # of the leading reason
    reason = models.TextField()
    others = models.PositiveIntegerField(default=0)  # how many more reasons there are
    outcomes = models.JSONField(default=list)  # outcome and count
    stack = models.JSONField(default=list)  # the numbers of its layers, in order
    review_at = models.DateTimeField(null=True, db_index=True)  # when the clock alone will change it
    asked_at = models.DateTimeField(null=True)  # when the team was last asked for something more
    waits = models.JSONField(default=dict)  # see `cycle.waits`

    class Meta:
        indexes = [models.Index(fields=["group", "since", "pull"])]


class Turn(models.Model):
    """A summary's line as the pull request's author gets it, where that may differ. It is a part of that cache."""

    class Seat(models.TextChoices):
        AUTHOR = "author"  # an approver or an admin
        VIEWING_AUTHOR = "viewing_author"
        FORMER_AUTHOR = "former_author"  # once went by the author's login: may not approve, and need mend nothing

    summary = models.ForeignKey(Summary, models.CASCADE, related_name="turns")
    seat = models.CharField(max_length=20, choices=Seat)
    login = models.CharField(max_length=100, db_index=True)  # the author's, in lower case
    group = models.CharField(max_length=10, choices=Summary.Group)
    since = models.DateTimeField()
    code = models.CharField(max_length=40)
    reason = models.TextField()
    others = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["summary", "seat"], name="one_turn_per_seat")]
