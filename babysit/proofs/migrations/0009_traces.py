import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("environments", "0003_screenshots"),
        ("findings", "0007_checked_on"),
        ("proofs", "0008_reused_runs"),
    ]

    operations = [
        migrations.CreateModel(
            name="Trace",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("basis", models.CharField(max_length=40)),
                ("layer", models.PositiveIntegerField(null=True)),
                ("layer_url", models.TextField(blank=True)),
                ("failed_on", models.CharField(blank=True, max_length=64)),
                ("passes_on", models.CharField(blank=True, max_length=64)),
                (
                    "proof",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="traces", to="proofs.proof"
                    ),
                ),
                ("runs", models.ManyToManyField(related_name="+", to="environments.run")),
                (
                    "taken_up_as",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="traces",
                        to="findings.finding",
                    ),
                ),
            ],
        ),
    ]
