"""A stored verdict does not say what it rests on, so its proof is checked in full on the next head."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("proofs", "0007_more_kinds_of_proof")]

    operations = [
        migrations.AddField(
            "fixcheck", "origin", models.ForeignKey("proofs.fixcheck", models.CASCADE, null=True, related_name="+")
        ),
        migrations.AddField("fixcheck", "tree", models.CharField(blank=True, max_length=64)),
        migrations.AddField("fixcheck", "environment", models.CharField(blank=True, max_length=40)),
        migrations.AddField(
            "verdict", "origin", models.ForeignKey("proofs.verdict", models.CASCADE, null=True, related_name="+")
        ),
        migrations.AddField("verdict", "tree", models.CharField(blank=True, max_length=64)),
        migrations.AddField("verdict", "environment", models.CharField(blank=True, max_length=40)),
        migrations.AddField("verdict", "grounds", models.CharField(blank=True, max_length=40)),
    ]
