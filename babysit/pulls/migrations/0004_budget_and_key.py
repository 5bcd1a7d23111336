from typing import Any

from django.conf import settings
from django.db import migrations, models


def note_the_keys_provider(apps: Any, schema_editor: Any) -> None:
    for site in apps.get_model("pulls", "Site").objects.exclude(agent_key=""):
        site.agent_key_for = (site.agent or settings.AGENT).partition(":")[0].removesuffix("-chat")[:20]
        site.save()


class Migration(migrations.Migration):
    dependencies = [
        ("pulls", "0003_another_approver"),
    ]

    operations = [
        migrations.AddField(
            model_name="site",
            name="agent_key_for",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="site",
            name="pull_cost",
            field=models.DecimalField(decimal_places=2, default=30, max_digits=8),
        ),
        migrations.AddField(
            model_name="site",
            name="pull_tokens",
            field=models.PositiveBigIntegerField(default=30000000),
        ),
        migrations.RunPython(note_the_keys_provider, migrations.RunPython.noop),
    ]
