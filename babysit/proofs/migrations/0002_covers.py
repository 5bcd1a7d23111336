from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("proofs", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="fix",
            name="covers",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="proof",
            name="covers",
            field=models.JSONField(default=list),
        ),
    ]
