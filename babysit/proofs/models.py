from django.db import models
from django.utils import timezone

from babysit.agents.models import Job
from babysit.environments.models import Obstacle, Run
from babysit.findings.models import Claim, Finding
from babysit.outcomes import Outcome
from babysit.pulls.models import Pull


class Proof(models.Model):
    """Files, a command and two markers; or a fault and a test; or the reason why nothing can be run."""

    # As handed in.
    FIELDS = (
        *("files", "command", "fails_with", "passes_with", "target", "flip", "timing", "browser"),
        *("shows", "conditions", "fault", "patch"),
    )

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="proofs")
    round = models.PositiveIntegerField()
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")
    author = models.CharField(max_length=300)
    created_at = models.DateTimeField(default=timezone.now)
    files = models.JSONField(default=dict)
    command = models.TextField(blank=True)
    fails_with = models.TextField(blank=True)
    passes_with = models.TextField(blank=True)
    target = models.TextField(blank=True)
    flip = models.TextField(blank=True)
    timing = models.BooleanField(default=False)
    browser = models.BooleanField(default=False)
    shows = models.TextField(blank=True)  # what it checks, in its author's words
    conditions = models.TextField(blank=True)  # what its result depends on
    fault = models.TextField(blank=True)  # for a claim that a test is missing: the patch that no test notices
    patch = models.TextField(blank=True)  # and the one that adds a test which does
    unable = models.TextField(blank=True)
    by_hand = models.JSONField(default=dict)  # with `unable`, what a person should try: steps, if_true, if_false
    obstacle = models.ForeignKey(Obstacle, models.SET_NULL, null=True, related_name="+")  # behind `unable`
    rejected = models.BooleanField(default=False)  # sent back to its prover
    amends = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")  # it came with a fix
    covers = models.JSONField(default=list)  # the claims that it is about

    @property
    def covered(self) -> frozenset[int]:
        return frozenset(self.covers)

    def claims(self) -> list[Claim]:
        """Those that it covers, whatever has become of them since."""
        return list(Claim.objects.filter(pk__in=self.covers).select_related("comment").order_by("pk"))

    @property
    def can_run(self) -> bool:
        return bool(self.command or self.fault)

    @property
    def what_to_try(self) -> str:
        """`by_hand`, on one line."""
        if not self.by_hand:
            return ""
        steps = " ".join(f"({number}) {step}" for number, step in enumerate(self.by_hand["steps"], 1))
        results = f"If the claim is true: {self.by_hand['if_true']} If it is not: {self.by_hand['if_false']}"
        return " ".join(f"To check it by hand: {steps} {results}".split())


class Verdict(models.Model):
    """What the proof rule made of a proof on one head."""

    proof = models.ForeignKey(Proof, models.CASCADE, related_name="verdicts")
    head = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)
    outcome = models.CharField(max_length=20)
    reason = models.TextField()
    flipped = models.BooleanField(default=False)
    failed_on = models.CharField(max_length=64, blank=True)
    fixed_by = models.CharField(max_length=64, blank=True)
    on_base = models.CharField(max_length=10, blank=True)
    control = models.CharField(max_length=10, blank=True)  # empty if none was reached, or a release did not say
    tripped = models.TextField(blank=True)  # the function whose tripwire signalled
    doubt = models.TextField(blank=True)  # what the control left open, and a flip had to settle
    observed = models.TextField(blank=True)  # the end of the last run's output on the head
    obstacle = models.ForeignKey(Obstacle, models.SET_NULL, null=True, related_name="+")
    runs = models.ManyToManyField(Run, related_name="+")  # each names the commit that it was made on
    origin = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")  # the full check that it reuses
    # What it rests on, for a later head to compare. Empty if nothing was run, or a release did not say.
    tree = models.CharField(max_length=64, blank=True)
    environment = models.CharField(max_length=40, blank=True)
    grounds = models.CharField(max_length=40, blank=True)

    @property
    def is_partial(self) -> bool:
        """Whether it reuses runs that were made on other files."""
        return self.origin is not None and self.origin.tree != self.tree

    def rests_on_the_same_as(self, other: "Verdict") -> bool:
        mine = (self.outcome, self.environment, self.grounds)
        return bool(self.grounds) and mine == (other.outcome, other.environment, other.grounds)

    @property
    def passes(self) -> bool:
        return self.outcome in (Outcome.NOT_REPRODUCED, Outcome.ALREADY_FIXED)

    @property
    def deciding_run(self) -> Run | None:
        """The last on the head. Of a recipe's several commands, the last that ran tests."""
        on_head = list(self.runs.filter(label__in=("head", "head, fault")).order_by("-pk"))
        return max(on_head, key=lambda run: run.has_tests, default=None)


class Trace(models.Model):
    """Where in a stack a proof's failure begins, and how it fares there since. A proof's latest counts."""

    proof = models.ForeignKey(Proof, models.CASCADE, related_name="traces")
    at = models.DateTimeField(default=timezone.now)
    basis = models.CharField(max_length=40)  # a digest of the heads that it was made for
    layer = models.PositiveIntegerField(null=True)  # the lowest pull request in which it fails, unless the trunk does
    layer_url = models.TextField(blank=True)
    failed_on = models.CharField(max_length=64, blank=True)  # a commit of that layer
    passes_on = models.CharField(max_length=64, blank=True)  # a later one, once there is a fix
    # In that layer. With none, the bug is to be fixed where it was raised.
    taken_up_as = models.ForeignKey(Finding, models.SET_NULL, null=True, related_name="traces")
    runs = models.ManyToManyField(Run, related_name="+")


class Fix(models.Model):
    """A draft: a patch and a commit message. Only that of a reproduced finding has a proof."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="fixes")
    finding = models.ForeignKey(Finding, models.CASCADE, null=True, related_name="fixes")
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    proof = models.ForeignKey(Proof, models.CASCADE, null=True, related_name="+")
    message = models.TextField()
    patch = models.TextField()
    test = models.TextField(blank=True)  # the command that runs its regression test
    summary = models.TextField(blank=True)  # what it changes, for the reviewer; may be empty
    observed = models.TextField(blank=True)  # the end of its proof's output with it, when it was drafted
    sent_back = models.TextField(blank=True)  # why it must be drafted again
    covers = models.JSONField(default=list)  # for one with no proof, the claims that it is about

    @property
    def covered(self) -> frozenset[int]:
        return self.proof.covered if self.proof else frozenset(self.covers)


class FixCheck(models.Model):
    """How a draft fix fares on one head."""

    class State(models.TextChoices):
        SOUND = "sound"  # it applies, and its proof, if any, passes
        UNSOUND = "unsound"
        CONTAINED = "contained"  # the head has this change already
        UNABLE = "unable"

    fix = models.ForeignKey(Fix, models.CASCADE, related_name="checks")
    head = models.CharField(max_length=64)
    state = models.CharField(max_length=10, choices=State)
    reason = models.TextField(blank=True)  # for a sound one, what a person should know all the same
    undoes = models.JSONField(default=list)  # commits of the pull request that it would take back
    obstacle = models.ForeignKey(Obstacle, models.SET_NULL, null=True, related_name="+")
    runs = models.ManyToManyField(Run, related_name="+")
    origin = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")  # the check whose runs these are
    tree = models.CharField(max_length=64, blank=True)  # the head's, for a sound one
    environment = models.CharField(max_length=40, blank=True)  # for a sound one that has runs

    @property
    def is_partial(self) -> bool:
        """Whether its runs were made on other files."""
        return self.origin is not None and self.origin.tree != self.tree
