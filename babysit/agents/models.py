from datetime import datetime
from functools import cached_property
from typing import TypeVar

from django.db import models
from django.urls import reverse
from django.utils import timezone

from babysit.agents import questions
from babysit.agents.questions import AboutFinding, Question, RoleName, ToResolve
from babysit.pulls.models import Pull

Q = TypeVar("Q", bound=Question)
Edits = dict[str, str | None]  # path to text, or to None for a deleted file


class JobSet(models.QuerySet["Job"]):
    def without_texts(self) -> "JobSet":
        """`has_edits` then needs no query of its own."""
        light = self.defer("brief", "rest_of_brief", "edits", "inherited_edits")
        return light.annotate(has_edits=~models.Q(edits={}))  # type: ignore[no-redef]  # it fills the cache


class Job(models.Model):
    """A question for an agent or a person, about one head of one pull request."""

    class End(models.TextChoices):
        ACCEPTED = "accepted"
        GAVE_UP = "gave_up"
        WITHDRAWN = "withdrawn"  # no longer needed

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="jobs")
    role = models.CharField(max_length=20)
    key = models.CharField(max_length=40)  # equal keys ask the same question
    head = models.CharField(max_length=64)
    finding = models.BigIntegerField(null=True, db_index=True)
    about = models.JSONField(default=dict)  # read it through `question`
    rank = models.PositiveSmallIntegerField(default=0)  # the lowest is worked first
    held = models.BooleanField(default=False)  # a group job may replace it, so it is given only on request
    created_at = models.DateTimeField(default=timezone.now)

    worker = models.CharField(max_length=300, blank=True)
    independent = models.BooleanField(default=False)  # Babysit started it, as a fresh conversation
    claimed_at = models.DateTimeField(null=True)
    claimed_until = models.DateTimeField(null=True)
    brief = models.TextField(blank=True)
    rest_of_brief = models.TextField(blank=True)  # what did not fit
    edits = models.JSONField(default=dict)  # read it through `present_edits`
    inherited_edits = models.JSONField(default=dict)  # those that the present worker began with
    refusals = models.PositiveSmallIntegerField(default=0)

    end = models.CharField(max_length=10, choices=End, blank=True, db_index=True)
    ended_at = models.DateTimeField(null=True)
    note = models.TextField(blank=True)  # why it was given up

    objects = JobSet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["pull", "key"], condition=~models.Q(end="withdrawn"), name="one_job_per_question"
            )
        ]

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def question(self) -> Question:
        return questions.read(RoleName(self.role), self.about)

    def asked(self, kind: type[Q]) -> Q:
        """Its question, for a caller that knows the role."""
        question = self.question
        assert isinstance(question, kind)
        return question

    @property
    def path(self) -> str:
        """The file that it is about, which chooses the project to run commands in."""
        question = self.question
        if isinstance(question, ToResolve):
            return question.paths[0]
        return question.path if isinstance(question, AboutFinding) else ""

    def present_edits(self) -> Edits:
        """From the database, since calls run side by side, in threads and in other processes."""
        edits: Edits = Job.objects.values_list("edits", flat=True).get(pk=self.pk)
        return edits

    @cached_property
    def has_edits(self) -> bool:
        return bool(self.edits)

    @property
    def is_claimed(self) -> bool:
        return self.is_claimed_at(timezone.now())

    def is_claimed_at(self, moment: datetime) -> bool:
        return not self.end and self.claimed_until is not None and self.claimed_until > moment

    @property
    def own_calls(self) -> models.QuerySet["Call"]:
        """Those of the present worker. What an earlier one read, this one has not."""
        return self.calls.filter(at__gte=self.claimed_at, failed=False).order_by("pk")


class Call(models.Model):
    """A line of a job's transcript: a tool call, or a result that was handed in."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="calls")
    at = models.DateTimeField(default=timezone.now)
    tool = models.CharField(max_length=100)
    arguments = models.JSONField()
    answer = models.JSONField()
    failed = models.BooleanField(default=False)


class Spend(models.Model):
    """What one conversation used."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="spends")
    at = models.DateTimeField(default=timezone.now, db_index=True)
    tokens = models.PositiveBigIntegerField(default=0)
    cost = models.DecimalField(max_digits=12, decimal_places=6, null=True)  # US dollars; null if unknown
    cached = models.PositiveBigIntegerField(default=0)  # those of the tokens that were read from the prompt cache
    saved = models.DecimalField(max_digits=12, decimal_places=6, null=True)  # by that cache, less what writing it cost


class Pause(models.Model):
    """A spell in which an agent is given no job."""

    class Cause(models.TextChoices):
        OUTAGE = "outage"
        WAIT = "wait"  # the provider has said for how long
        REFUSAL = "refusal"  # a person must mend it

    subject = models.TextField(unique=True)  # an agent, or a provider for all of its agents
    key = models.CharField(max_length=40)  # a digest of the key that was in use
    cause = models.CharField(max_length=10, choices=Cause)
    text = models.TextField()
    until = models.DateTimeField()
