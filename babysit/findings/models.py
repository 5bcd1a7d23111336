from collections.abc import Collection
from enum import StrEnum

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from babysit.agents.models import Job
from babysit.findings import paragraphs
from babysit.outcomes import Outcome
from babysit.pulls.models import Pull


class Comment(models.Model):
    """A comment as last seen. Snapshots keep its earlier texts."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="comments")
    node_id = models.CharField(max_length=100)
    place = models.CharField(max_length=15)  # thread, reply, review or conversation
    thread = models.CharField(max_length=100, blank=True)
    url = models.TextField()
    author = models.CharField(max_length=100, db_index=True)
    is_bot = models.BooleanField(default=False)
    bot = models.CharField(max_length=100, blank=True)  # the name of a known bot
    body = models.TextField()
    commit = models.CharField(max_length=64)  # the one that was reviewed
    created_at = models.DateTimeField()
    ignored = models.TextField(blank=True)  # why it has no claims
    held = models.BooleanField(default=False)
    late = models.BooleanField(default=False)  # written after its thread was seen resolved
    admitted = models.CharField(max_length=40, blank=True)  # digest of the body that a person let in
    taken_as = models.CharField(max_length=40, blank=True)  # digest of all that its claims were made from

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pull", "node_id"], name="one_row_per_comment")]

    @property
    def source(self) -> str:
        """Where it is answered: its thread or, outside any, the comment itself."""
        return self.thread or self.node_id


class Located(models.Model):
    title = models.TextField()
    path = models.TextField(blank=True)
    line = models.PositiveIntegerField(null=True)

    class Meta:
        abstract = True

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.path and self.line else self.path

    @property
    def label(self) -> str:
        return f"[{self.place}] {self.title}" if self.path else self.title


class Finding(Located):
    """The claims that share a cause.

    Reopening starts a new round. Rulings from earlier rounds stay on the record and no longer count.
    """

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="findings")
    round = models.PositiveIntegerField(default=1)
    reopened_because = models.TextField(blank=True)
    pinned = models.BooleanField(default=False)  # a person chose its claims, so no agent regroups them
    came_from = models.ManyToManyField("self", symmetrical=False, related_name="went_to")  # by a split or a merge
    created_at = models.DateTimeField(default=timezone.now)

    def get_absolute_url(self) -> str:
        return reverse("finding", args=[self.pk])

    @classmethod
    def of(cls, job: Job) -> "Finding":
        """Only for a job that is about one."""
        assert job.finding
        return cls.objects.get(pk=job.finding)

    def take_as_claimed(self) -> None:
        """A person who rules on a whole claim has read it as one claim."""
        self.claims.filter(whole=True).update(whole=False, kept=True)

    def reopen(self, because: str, by: object = "Babysit") -> None:
        """Also for any change to its claims, so that none takes a verdict reached about another."""
        self.round += 1
        outcomes = self.pull.events.filter(finding=self.pk).exclude(outcome="")
        was_ruled_on = self.investigations.exists() or outcomes.exists()
        if was_ruled_on:
            self.reopened_because = because
            self.pull.record(f"Reopened. {because}", by=by, finding=self.pk)
        self.save(update_fields=["round", "reopened_because"])


class ClaimSet(models.QuerySet["Claim"]):
    def live(self) -> "ClaimSet":
        return self.filter(retired="", set_aside="")

    def asking_nothing(self) -> "ClaimSet":
        """Set aside by a job or a person, and not because their parts have taken their place."""
        cleared = models.Q(whole=True) | ~models.Exists(Claim.objects.filter(part_of=models.OuterRef("pk")))
        return self.filter(cleared, retired="").exclude(set_aside="")


class Claim(models.Model):
    """One problem, stated in one comment or by Babysit's own review."""

    EDITED_OUT = "An edit took it out of the comment."

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="claims")
    comment = models.ForeignKey(Comment, models.CASCADE, null=True, related_name="claims")
    key = models.CharField(max_length=40)  # equal while an edit leaves the claim as it was
    title = models.TextField()
    text = models.TextField()
    path = models.TextField(blank=True)
    line = models.PositiveIntegerField(null=True)
    end_line = models.PositiveIntegerField(null=True)
    old_line = models.PositiveIntegerField(null=True)  # in place of `line`, for a comment on the diff's old side
    old_end_line = models.PositiveIntegerField(null=True)
    hunk = models.TextField(blank=True)  # the diff that it was made on, where that shows old lines
    commit = models.CharField(max_length=64)  # the one that it is about
    severity = models.TextField(blank=True)  # the reviewer's label, which only orders the work
    category = models.TextField(blank=True)
    suggestion = models.TextField(blank=True)
    addressed = models.BooleanField(default=False)  # the bot has since called it fixed, which gets checked
    whole = models.BooleanField(default=False)  # nobody has read it for its meaning; it waits in a finding of its own
    kept = models.BooleanField(default=False)  # by a person, so no agent says that it asks for nothing
    accounted = models.JSONField(default=list)  # the paragraphs that its parts have taken over
    part_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="parts")
    retired = models.TextField(blank=True)  # what happened on GitHub
    retired_at = models.DateTimeField(null=True)
    set_aside = models.TextField(blank=True)  # what the group job or a person made of it
    repeats = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")  # the first that said the same
    created_at = models.DateTimeField(default=timezone.now)

    objects = ClaimSet.as_manager()

    @property
    def is_live(self) -> bool:
        return not self.retired and not self.set_aside

    @property
    def unsorted(self) -> list[int]:
        """The numbers of the paragraphs that no part has taken over."""
        return sorted(paragraphs.numbered(self.text).keys() - set(self.accounted))

    def is_among(self, covered: Collection[int]) -> bool:
        return self.pk in covered or self.repeats_id in covered

    @property
    def old_lines(self) -> str:
        """Such as "line 10" or "lines 10-12"; empty for a claim that is not on the old side."""
        if not self.old_line:
            return ""
        is_range = self.old_end_line not in (None, self.old_line)
        return f"lines {self.old_line}-{self.old_end_line}" if is_range else f"line {self.old_line}"

    @property
    def is_reply(self) -> bool:
        return self.comment is not None and self.comment.place == "reply"

    @property
    def author(self) -> str:
        return self.comment.author if self.comment else "babysit"


class Assessment(StrEnum):
    """An investigation's verdict."""

    CANDIDATE = "candidate"
    CONFIRMED = Outcome.CONFIRMED
    SKIP = Outcome.SKIP
    DISAGREE = Outcome.DISAGREE
    UNSURE = Outcome.UNSURE
    REQUEST = Outcome.REQUEST

    @property
    def outcome(self) -> Outcome | None:
        """A candidate has none until its proof has run."""
        return None if self is Assessment.CANDIDATE else Outcome(self)


class Investigation(models.Model):
    finding = models.ForeignKey(Finding, models.CASCADE, related_name="investigations")
    round = models.PositiveIntegerField()
    job = models.ForeignKey(Job, models.CASCADE, related_name="+")
    verdict = models.CharField(max_length=10)
    hypothesis = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    severity = models.CharField(max_length=10, blank=True)
    rule = models.TextField(blank=True)
    citations = models.JSONField(default=list)  # path, line, code, and the symbol's start and source
    searches = models.JSONField(default=list)  # for a confirmed one: pattern, path, count and the first matches
    linted = models.TextField(blank=True)  # for a confirmed one: what the linters said at its place
    checked_on = models.CharField(max_length=64, blank=True)  # the last head that it was made on or compared with

    @property
    def explanation(self) -> str:
        return self.reason or self.hypothesis


class Decision(models.Model):
    """A person's word on a finding."""

    class Kind(models.TextChoices):
        DISMISS = Outcome.DISMISSED.value
        DEFER = Outcome.DEFERRED.value
        FIX = "fix_anyway"
        UNDO = "undone"

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="decisions")
    round = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    reason = models.TextField(blank=True)
    covers = models.JSONField(null=True)  # the claims that were in question; null for all
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    def is_about(self, claims: frozenset[int]) -> bool:
        return self.covers is None or not claims.isdisjoint(self.covers)


class Hint(models.Model):
    """A person's advice, with which a job is done again."""

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="hints")
    role = models.CharField(max_length=20)
    text = models.TextField(blank=True)
    proof = models.BigIntegerField(null=True)  # the one that the person saw
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)


class Review(models.Model):
    """A request for Babysit's own review. Each part, a list of files, is one job."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="own_reviews")
    parts = models.JSONField()
    asked_by = models.CharField(max_length=300)
    at = models.DateTimeField(default=timezone.now)


class Remark(Located):
    """Something that a review job said, and what the gates made of it."""

    class Kind(models.TextChoices):
        CLAIM = "claim"
        QUESTION = "question"
        DROPPED = "dropped"

    review = models.ForeignKey(Review, models.CASCADE, related_name="remarks")
    job = models.ForeignKey(Job, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    text = models.TextField(blank=True)
    severity = models.CharField(max_length=10, blank=True)
    rule = models.TextField(blank=True)
    why = models.TextField(blank=True)  # the gates' objection
    claim = models.ForeignKey(Claim, models.SET_NULL, null=True, related_name="+")
