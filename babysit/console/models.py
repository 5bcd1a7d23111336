from django.conf import settings
from django.db import models
from django.utils import timezone

from babysit.findings.models import Finding
from babysit.pulls.models import Pull


class Invitation(models.Model):
    """A single-use link: to join with a role or, for an existing `person`, to choose a new password."""

    digest = models.CharField(max_length=40, unique=True)  # of the link's secret, which is not kept
    role = models.CharField(max_length=10, blank=True)
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()


class Profile(models.Model):
    person = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="profile")
    github_login = models.CharField("GitHub login", max_length=100, blank=True)


class Edit(models.Model):
    """What a person has typed, chosen or ticked in one field of a pull request's table. No rule reads it."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="+")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=60)  # the field's
    value = models.TextField(blank=True)
    title = models.TextField(blank=True)  # of its row, which may go
    version = models.CharField(max_length=40, blank=True)  # of the action, as the person saw it
    draft = models.TextField(blank=True)  # Babysit's text for that version, where it is known
    tab = models.CharField(max_length=40, blank=True)  # the loaded page in which it was made
    overtaken = models.BooleanField(default=False)  # by the same person, in a tab that had not shown it
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["pull", "person", "name"], condition=models.Q(overtaken=False), name="one_edit_of_a_field"
            )
        ]


class Visit(models.Model):
    """When a person looked at a pull request's pages."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="visits")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    at = models.DateTimeField()  # the latest moment
    last_time = models.DateTimeField(null=True)  # when the visit before this one ended
    at_table = models.DateTimeField(null=True)  # the latest moment at which the scope table was open

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pull", "person"], name="one_visit_of_a_pull")]


class Handoff(models.Model):
    """A finding that one person has asked another to look after. Its note never leaves Babysit."""

    finding = models.OneToOneField(Finding, models.CASCADE, related_name="handoff")
    to = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    note = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)
