"""Who the team's people are on GitHub, as GitHub itself has said."""

from django.conf import settings
from django.db import models

from babysit.pulls.models.pulls import Repository
from babysit.pulls.models.site import Metered


class Link(Metered):
    """A person's GitHub account. They have signed in with it."""

    person = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="link")
    number = models.BigIntegerField(unique=True)  # a login can pass to someone else, and this cannot
    login = models.CharField(max_length=100)
    token = models.TextField(blank=True)  # encrypted; empty once GitHub has ended it
    refresh_token = models.TextField(blank=True)  # encrypted
    expires_at = models.DateTimeField(null=True)
    renewing_until = models.DateTimeField(null=True)  # one worker's lease


class Right(models.Model):
    """What GitHub last said that a person may do in a repository. Without a row, they may do nothing."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="rights")
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="rights")
    level = models.CharField(max_length=10)  # a `github.values.Level`
    asked_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["link", "repository"], name="one_right_in_a_repository")]
