import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="claim",
            name="repeats",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="findings.claim"
            ),
        ),
        migrations.AddField(
            model_name="claim",
            name="retired_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="decision",
            name="covers",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="hint",
            name="proof",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="finding",
            name="came_from",
            field=models.ManyToManyField(related_name="went_to", to="findings.finding"),
        ),
    ]
