"""The saved secrets as a whole: which of them this machine cannot read, and moving them to its present key."""

from django.db import connection, transaction

from babysit.pulls import scrubbing, vault
from babysit.pulls.models import Secret, Site


def unreadable() -> list[str]:
    """A sentence for each, with its remedy."""
    site = Site.load()
    found = []
    for secret in Secret:
        try:
            site.secret(secret)
        except vault.OtherKey as other_key:
            found.append(str(other_key))
    return found


def rekey() -> int:
    """All or none. Returns how many there are."""
    Site.load()
    with transaction.atomic():
        site = Site.objects.select_for_update().get()
        secrets = {secret.value: site.secret(secret) for secret in Secret if getattr(site, secret)}
        Site.change(**secrets)
    scrubbing.scrub(connection, [Site._meta.db_table])
    return len(secrets)
