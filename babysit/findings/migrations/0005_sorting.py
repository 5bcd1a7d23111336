import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("findings", "0004_confirmed")]

    operations = [
        migrations.AddField(model_name="claim", name="accounted", field=models.JSONField(default=list)),
        migrations.AddField(model_name="claim", name="kept", field=models.BooleanField(default=False)),
        migrations.AddField(
            model_name="claim",
            name="part_of",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="parts", to="findings.claim"
            ),
        ),
    ]
