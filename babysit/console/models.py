from django.conf import settings
from django.db import models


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
