"""What holds for the whole team."""

import secrets
from collections.abc import Mapping

from django.db import models

from babysit.pulls import vault


def new_key() -> str:
    return secrets.token_urlsafe(48)


class Secret(models.TextChoices):
    """The columns of `Site` that are encrypted. Read them through `Site.secret`."""

    GITHUB_TOKEN = "github_token", "The saved GitHub token"
    AGENT_KEY = "agent_key", "The saved API key"
    WEBHOOK_URL = "webhook_url", "The saved webhook"
    HOOK_SECRET = "hook_secret", "The secret of GitHub's webhooks"
    SIGNING_KEY = "signing_key", "The signing key"


class Metered(models.Model):
    """An identity whose requests GitHub counts."""

    quotas = models.JSONField(default=dict)
    rate_limited_until = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    def note(self, **fields: object) -> None:
        type(self)._default_manager.filter(pk=self.pk).update(**fields)


class Site(Metered):
    """The one row of settings saved in the console, and of what holds for every pull request.

    Its quotas are the personal token's.
    """

    github_token = models.TextField(blank=True)
    agent = models.CharField(max_length=200, blank=True)
    agent_key = models.TextField(blank=True)
    agent_key_for = models.CharField(max_length=20, blank=True)  # the only provider that it is sent to
    sandbox = models.CharField(max_length=20, blank=True)
    known_bots = models.TextField(blank=True)
    webhook_url = models.TextField(blank=True)
    hook_secret = models.TextField(blank=True)  # of repositories' own webhooks; the App has another
    signing_key = models.TextField(blank=True)
    signer_name = models.CharField(max_length=150, blank=True)
    signer_email = models.CharField(max_length=254, blank=True)
    signing_fault = models.TextField(blank=True)  # why the last commit has no valid signature, with the remedy
    paused = models.BooleanField(default=False)
    job_tokens = models.PositiveBigIntegerField(default=2_000_000)
    pull_tokens = models.PositiveBigIntegerField(default=30_000_000)
    day_tokens = models.PositiveBigIntegerField(default=50_000_000)
    job_cost = models.DecimalField(max_digits=8, decimal_places=2, default=5)
    pull_cost = models.DecimalField(max_digits=8, decimal_places=2, default=30)
    day_cost = models.DecimalField(max_digits=8, decimal_places=2, default=50)
    key = models.CharField(max_length=100, default=new_key)  # shared by all machines; it opens nothing outside
    polled_at = models.DateTimeField(null=True)

    @classmethod
    def load(cls) -> "Site":
        return cls.objects.get_or_create(pk=1)[0]

    @classmethod
    def change(cls, **fields: object) -> None:
        stored = sealed(fields)
        if not cls.objects.filter(pk=1).update(**stored):
            cls.objects.update_or_create(pk=1, defaults=stored)

    def secret(self, which: Secret) -> str:
        return vault.unseal(getattr(self, which), which.label)


def sealed(fields: Mapping[str, object]) -> dict[str, object]:
    """Values for the columns of `Site`, as they are stored."""
    return {name: vault.seal(str(value)) if name in Secret.values else value for name, value in fields.items()}
