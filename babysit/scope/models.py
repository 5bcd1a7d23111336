from enum import StrEnum
from typing import TypeVar

from django.conf import settings
from django.db import models
from django.utils import timezone

from babysit.environments.models import Obstacle, Run
from babysit.merges.models import Merge
from babysit.proofs.models import Fix
from babysit.pulls.models import Pull
from babysit.scope.actions import ActionKind, Terms, read_terms

T = TypeVar("T", bound=Terms)


class Grant(models.Model):
    """A signed-in person's consent: to what they ticked or, with `passes`, to routine work to come."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="grants")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="grants")
    at = models.DateTimeField(default=timezone.now)
    passes = models.PositiveSmallIntegerField(null=True)
    sign_off = models.TextField(blank=True)  # what a standing one may sign off with, if its person agreed
    revoked_at = models.DateTimeField(null=True)

    @property
    def is_standing(self) -> bool:
        return self.passes is not None

    @property
    def is_in_force(self) -> bool:
        return self.revoked_at is None and self.person.is_active


class Approval(models.Model):
    """One action under a grant. It is carried out only while the plan holds an action with its digest."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="approvals")
    grant = models.ForeignKey(Grant, models.CASCADE, related_name="approvals")
    digest = models.CharField(max_length=40)
    kind = models.CharField(max_length=20)
    title = models.TextField()
    text = models.TextField(blank=True)  # the reply or the commit message, as the person left it
    edited = models.BooleanField(default=False)  # the text is in their own words
    details = models.JSONField(default=dict)  # read it through `terms`
    findings = models.JSONField(default=list)
    fix = models.ForeignKey(Fix, models.CASCADE, null=True, related_name="approvals")
    shared_subject = models.TextField(blank=True)  # of the one commit that it shares with others
    sender = models.CharField(max_length=110, blank=True)  # the GitHub account that the person was shown
    by_approver = models.BooleanField(default=False)  # that account is their own
    signing = models.CharField(max_length=10, blank=True)  # a `Signing`
    signer = models.TextField(blank=True)  # the committer that the person was shown, where the key signs
    sign_off = models.TextField(blank=True)  # the commit's author, as "name <address>"
    held = models.TextField(blank=True)  # why it waits for a person
    withdrawn = models.BooleanField(default=False)
    declined = models.BooleanField(default=False)  # withdrawn by a person, so no standing grant renews it
    done_at = models.DateTimeField(null=True)
    commit = models.CharField(max_length=64, blank=True)  # once it is pushed

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["pull", "digest"], condition=models.Q(withdrawn=False), name="approved_once"
            )
        ]

    @property
    def terms(self) -> Terms:
        return read_terms(ActionKind(self.kind), self.details)

    def terms_of(self, kind: type[T]) -> T:
        """For a caller that knows the kind."""
        terms = self.terms
        assert isinstance(terms, kind)
        return terms

    @property
    def first_finding(self) -> int | None:
        """The one in whose history it is told."""
        return next(iter(self.findings), None)


class Delivery(models.Model):
    """A batch of approved commits, built on one head and verified together. A merge commit goes by itself."""

    class Result(models.TextChoices):
        PASSED = "passed"
        FAILED = "failed"
        COULD_NOT_RUN = "could_not_run"
        UNCLEAR = "unclear"  # a new failure may be hidden
        FAILS_ALREADY = "fails_already", "Fails without the fixes too"

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="deliveries")
    head = models.CharField(max_length=64)
    built_at = models.DateTimeField()  # the commits' date, so that any worker builds the same ones
    author = models.CharField(max_length=100)  # Babysit's account
    commits = models.JSONField(default=list)  # approval and sha, in order
    merge = models.ForeignKey(Merge, models.CASCADE, null=True, related_name="+")
    result = models.CharField(max_length=20, choices=Result)
    notes = models.JSONField(default=list)  # what failed, was left out or was not covered
    runs = models.ManyToManyField(Run, related_name="+")
    obstacle = models.ForeignKey(Obstacle, models.SET_NULL, null=True, related_name="+")
    accepted_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    discarded = models.BooleanField(default=False)
    pushed_at = models.DateTimeField(null=True)

    @property
    def tip(self) -> str:
        return str(self.commits[-1]["sha"])

    @property
    def members(self) -> dict[int, str]:
        """Each approval's commit, in order."""
        return {commit["approval"]: commit["sha"] for commit in self.commits}

    @property
    def is_spent(self) -> bool:
        """It was pushed, or is to be verified again."""
        can_run_now = self.obstacle is not None and self.obstacle.is_cleared
        return self.discarded or self.pushed_at is not None or can_run_now

    @property
    def may_push(self) -> bool:
        return self.result == self.Result.PASSED or self.accepted_by_id is not None


class WriteKind(StrEnum):
    """Commits go out together as one push, and a reply may be followed by a resolve. Other actions are one write."""

    PUSH = "push"
    RESOLVE = "resolve"
    REPLY = ActionKind.REPLY
    ISSUE = ActionKind.ISSUE
    RERUN = ActionKind.RERUN
    UPDATE_BRANCH = ActionKind.UPDATE_BRANCH
    ASK_AGAIN = ActionKind.ASK_AGAIN


class Write(models.Model):
    """The outbox. A row is marked sent before GitHub is called, so that a crash leaves a trace."""

    class State(models.TextChoices):
        PENDING = "pending"  # known not to be on GitHub
        SENT = "sent"  # may or may not be
        DONE = "done"

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="writes")
    key = models.CharField(max_length=60, unique=True)
    kind = models.CharField(max_length=20)
    approval = models.ForeignKey(Approval, models.CASCADE, related_name="writes")  # for a push, the first
    delivery = models.ForeignKey(Delivery, models.CASCADE, null=True, related_name="writes")
    token = models.CharField(max_length=40)  # hidden in a comment, to find it again
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    before = models.BigIntegerField(null=True)  # a workflow run's attempt number before the re-run
    sent_at = models.DateTimeField(null=True)
    url = models.TextField(blank=True)

    @classmethod
    def issues_of(cls, pull: Pull) -> list["Write"]:
        opened = pull.writes.filter(kind=WriteKind.ISSUE, state=cls.State.DONE)
        return list(opened.select_related("approval").order_by("pk"))

    @property
    def members(self) -> dict[int, str]:
        """The approvals that it carries out, each with its commit if it has one."""
        if self.delivery:
            return self.delivery.members
        return {self.approval_id: ""}


class Release(models.Model):
    """A person let work go on past the brake. Its counts start again from here."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="releases")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    size = models.PositiveIntegerField()
