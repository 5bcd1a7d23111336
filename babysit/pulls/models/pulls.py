"""Repositories, pull requests and their history."""

from functools import cached_property

from django.conf import settings
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from babysit.github import values
from babysit.outcomes import Outcome


class Repository(models.Model):
    name = models.CharField(max_length=200)  # owner/name
    former_names = models.TextField(blank=True)  # in lower case, with a space on each side of each
    node_id = models.CharField(max_length=100, blank=True)
    image = models.CharField(max_length=300, blank=True)
    tools = models.TextField(blank=True)
    setup = models.TextField(blank=True)
    build = models.TextField(blank=True)
    services = models.TextField(blank=True)
    env = models.TextField(blank=True)
    verify = models.TextField(blank=True)
    has_no_ci = models.BooleanField(default=False)
    expected_reviewers = models.TextField(blank=True)
    watch_all = models.BooleanField(default=False)
    watch_authors = models.TextField(blank=True)
    watch_labels = models.TextField(blank=True)
    watch_error = models.TextField(blank=True)
    needs_another_approver = models.BooleanField(default=False)  # than the pull request's author
    hooked_at = models.DateTimeField(null=True)  # when a webhook last told of it

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="one_repository_per_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("repository", args=self.name.split("/"))

    @property
    def listed_reviewers(self) -> list[str]:
        return self.expected_reviewers.replace(",", " ").split()

    @classmethod
    def named(cls, name: str) -> "Repository | None":
        current = cls.objects.filter(name__iexact=name).first()
        return current or cls.objects.filter(former_names__contains=f" {name.lower()} ").first()


class Pull(models.Model):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="pulls")
    number = models.PositiveIntegerField()
    watching = models.BooleanField(default=True)
    paused = models.BooleanField(default=False)
    constraints = models.TextField(blank=True)
    protected_paths = models.TextField(blank=True)
    installs_from_head = models.BooleanField(default=False)  # a person trusts an outsider's manifests

    # Copied from the latest snapshot, for lists and filters.
    node_id = models.CharField(max_length=100, blank=True)
    title = models.TextField(blank=True)
    author = models.CharField(max_length=100, blank=True, db_index=True)
    state = models.CharField(max_length=10, default="open")
    head = models.CharField(max_length=64, blank=True)

    read_at = models.DateTimeField(null=True)  # when the last good full read began
    part_read_at = models.DateTimeField(null=True)  # when the last good read of a part began
    confirmed_at = models.DateTimeField(null=True)  # when GitHub last agreed with the snapshot
    changed_at = models.DateTimeField(null=True)  # when activity was last seen
    read_error = models.TextField(blank=True)
    is_shut_out = models.BooleanField(default=False)  # that error lasts until a person mends the token or the App
    fingerprint = models.TextField(blank=True)  # the one that the snapshot answers to
    noticed = models.TextField(blank=True)  # another that a poll has seen, until that is read
    noticed_at = models.DateTimeField(null=True)  # when that poll began
    # Counted, not timed, so that a read which is under way cannot swallow a later wish for one.
    reads_wanted = models.PositiveBigIntegerField(default=1)
    reads_served = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "number"], name="one_pull_per_number")]

    def __str__(self) -> str:
        return f"{self.repository.name}#{self.number}"

    def get_absolute_url(self) -> str:
        return reverse("pull", args=[*self.repository.name.split("/"), self.number])

    @property
    def scope_url(self) -> str:
        return reverse("authorize", args=[*self.repository.name.split("/"), self.number])

    @property
    def conflict_url(self) -> str:
        return f"{self.get_absolute_url()}conflict/"

    @classmethod
    def current(cls, pk: int) -> "Pull":
        return cls.objects.select_related("repository").get(pk=pk)

    @classmethod
    def watched(cls, repository: Repository | None = None) -> models.QuerySet["Pull"]:
        every = repository.pulls.all() if repository else cls.objects.all()
        return every.filter(watching=True)

    @property
    def url(self) -> str:
        return f"{settings.GITHUB_SERVER_URL.rstrip('/')}/{self.repository.name}/pull/{self.number}"

    @property
    def needs_read(self) -> bool:
        return self.needs_full_read or bool(self.noticed)

    @property
    def needs_full_read(self) -> bool:
        return self.reads_served < self.reads_wanted

    def want_read(self, **fields: object) -> None:
        """Ask for a full read, while changing these fields."""
        Pull.objects.filter(pk=self.pk).update(reads_wanted=models.F("reads_wanted") + 1, **fields)

    @cached_property
    def snapshot(self) -> values.Snapshot:
        """Only for a pull request that has been read, which is one with a `head`."""
        return self.snapshots.latest("pk").value

    def head_at(self, sha: str) -> "Head":
        """Only for a commit that has been its head."""
        return self.heads.filter(sha=sha).latest("pk")

    @cached_property
    def latest_head(self) -> "Head":
        return self.heads.latest("pk")

    def tell(self, text: str, person: object) -> str:
        """Record what a person did, in the words that they are then shown."""
        self.record(text, by=person)
        return text

    def record(
        self, text: str, *, by: object = "Babysit", finding: int | None = None, outcome: Outcome | None = None
    ) -> None:
        """Add a line to the history."""
        Event.objects.create(pull=self, text=text, actor=str(by), finding=finding, outcome=outcome or "")


class Snapshot(models.Model):
    """One for each read that found something new."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="snapshots")
    taken_at = models.DateTimeField(default=timezone.now)
    data = models.JSONField()

    @property
    def value(self) -> values.Snapshot:
        from babysit.pulls import codec  # late, for start-up time

        return codec.load(self.data)


class Head(models.Model):
    """A spell in which the branch pointed at one commit, and what git says of that commit."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="heads")
    sha = models.CharField(max_length=64)
    seen_at = models.DateTimeField(default=timezone.now)
    began_at = models.DateTimeField()  # the best guess at when it was pushed
    carried = models.JSONField(default=list)  # marks of the comments and reactions that were there before it
    merge_base = models.CharField(max_length=64)
    commits = models.JSONField(default=list)
    changes = models.JSONField(default=list)  # path, added, removed
    conflicts = models.JSONField(default=list)
    conventional = models.BooleanField(default=False)  # its messages are Conventional Commits
    signed_off = models.BooleanField(default=False)

    @property
    def paths(self) -> list[str]:
        """The files that the pull request changes."""
        return [change["path"] for change in self.changes]


class FormerLogin(models.Model):
    """A GitHub login that a person has gone by. For approving, its pull requests still count as theirs."""

    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="former_logins")
    login = models.CharField(max_length=150)  # in lower case; it may have been their username

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "login"], name="one_of_each_former_login")]


class Event(models.Model):
    """A line of history."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="events", null=True)
    finding = models.BigIntegerField(null=True, db_index=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    actor = models.CharField(max_length=300)
    text = models.TextField()
    outcome = models.CharField(max_length=20, blank=True, db_index=True)

    @classmethod
    def tell(cls, text: str, person: object) -> str:
        """As `Pull.tell`, for what is about no one pull request."""
        cls.objects.create(actor=str(person), text=text)
        return text
