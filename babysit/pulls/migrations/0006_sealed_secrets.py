from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from babysit.pulls import scrubbing, vault

SECRETS = ("github_token", "agent_key", "webhook_url")


def seal(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Safe to run twice. A secret that was forgotten may be in the files too, so they are always rewritten."""
    sites = apps.get_model("pulls", "Site").objects
    for saved in sites.values("pk", *SECRETS):
        sites.filter(pk=saved["pk"]).update(**{name: vault.seal(saved[name]) for name in SECRETS})
    scrubbing.scrub(schema_editor.connection, ["pulls_site"])


class Migration(migrations.Migration):
    atomic = False  # VACUUM cannot run in a transaction

    dependencies = [
        ("pulls", "0005_partial_reads"),
    ]

    operations = [
        migrations.RunPython(seal, migrations.RunPython.noop),
    ]
