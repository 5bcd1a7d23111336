"""A stored investigation stands on the present head. Its citations are compared from the next push on."""

from typing import Any

from django.db import migrations, models


def let_stand(apps: Any, schema_editor: Any) -> None:
    Investigation = apps.get_model("findings", "Investigation")
    for pk, head in apps.get_model("pulls", "Pull").objects.values_list("pk", "head"):
        Investigation.objects.filter(finding__pull=pk).update(checked_on=head)


class Migration(migrations.Migration):
    dependencies = [("findings", "0006_stored_whole_claims")]

    operations = [
        migrations.AddField("investigation", "checked_on", models.CharField(blank=True, max_length=64)),
        migrations.RunPython(let_stand, migrations.RunPython.noop),
    ]
