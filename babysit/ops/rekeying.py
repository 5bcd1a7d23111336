"""The saved secrets as a whole: which of them this machine cannot read, and moving them to its present key."""

from django.db import connection, transaction

from babysit.pulls import scrubbing, vault
from babysit.pulls.models import App, AppSecret, InstallationToken, Link, Secret, Site

PERSONS_TOKENS = ("token", "refresh_token")


def unreadable() -> list[str]:
    """A sentence for each, with its remedy."""
    site = Site.load()
    stored = {secret.label: getattr(site, secret) for secret in Secret}
    stored |= {secret.label: getattr(app, secret) for app in App.objects.all() for secret in AppSecret}
    found = []
    for label, sealed in stored.items():
        try:
            vault.unseal(sealed, label)
        except vault.OtherKey as other_key:
            found.append(str(other_key))
    return found


def rekey() -> int:
    """All or none. Returns how many there are, not counting people's tokens."""
    Site.load()
    with transaction.atomic():
        site = Site.objects.select_for_update().get()
        secrets = {secret.value: site.secret(secret) for secret in Secret if getattr(site, secret)}
        Site.change(**secrets)
        app = App.current()
        of_the_app = {secret.value: app.secret(secret) for secret in AppSecret if app and getattr(app, secret)}
        for name, secret in of_the_app.items():
            App.objects.update(**{name: vault.seal(secret)})
        InstallationToken.objects.all().delete()
        for link in Link.objects.all():
            link.note(**{name: _resealed(getattr(link, name)) for name in PERSONS_TOKENS})
    scrubbing.scrub(connection, [model._meta.db_table for model in (Site, App, InstallationToken, Link)])
    return len(secrets) + len(of_the_app)


def _resealed(token: str) -> str:
    try:
        return vault.seal(vault.unseal(token, "A person's token"))
    except vault.OtherKey:
        return ""  # their next sign-in brings another
