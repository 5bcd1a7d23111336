"""Who Babysit is on GitHub, besides a personal token."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from babysit.pulls import vault
from babysit.pulls.models.site import Metered


class AppSecret(models.TextChoices):
    """The columns of `App` that are encrypted. Read them through `App.secret`."""

    PRIVATE_KEY = "private_key", "The App's private key"
    CLIENT_SECRET = "client_secret", "The App's client secret"
    WEBHOOK_SECRET = "webhook_secret", "The App's webhook secret"


class App(models.Model):
    """The team's own GitHub App. There is one row at most."""

    number = models.BigIntegerField()
    slug = models.CharField(max_length=100)
    url = models.TextField()  # its public page
    owner = models.CharField(max_length=100)
    is_of_organization = models.BooleanField()
    client_id = models.CharField(max_length=100)
    private_key = models.TextField()
    client_secret = models.TextField(blank=True)
    webhook_secret = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.slug

    @classmethod
    def current(cls) -> "App | None":
        return cls.objects.first()

    @property
    def install_url(self) -> str:
        return f"{self.url}/installations/new"

    @property
    def settings_url(self) -> str:
        owners = f"/organizations/{self.owner}" if self.is_of_organization else ""
        return f"{settings.GITHUB_SERVER_URL.rstrip('/')}{owners}/settings/apps/{self.slug}"

    def secret(self, which: AppSecret) -> str:
        return vault.unseal(getattr(self, which), which.label)


class Installation(Metered):
    """An account on which the App has been installed. The row outlasts a removal, so that no token takes over."""

    app = models.ForeignKey(App, models.CASCADE, related_name="installations")
    account = models.CharField(max_length=100, unique=True)  # in lower case

    def __str__(self) -> str:
        return f"The App on {self.account}"


class InstallationToken(models.Model):
    """For one repository. All workers share it, and with it the answers that GitHub does not charge again."""

    installation = models.ForeignKey(Installation, models.CASCADE, related_name="+")
    repository = models.CharField(max_length=200, unique=True)  # in lower case
    token = models.TextField()  # encrypted
    expires_at = models.DateTimeField()


class HookDelivery(models.Model):
    """A webhook delivery that was accepted, so that a repeat is not."""

    digest = models.CharField(max_length=64, unique=True)  # of its body
    at = models.DateTimeField(default=timezone.now, db_index=True)
