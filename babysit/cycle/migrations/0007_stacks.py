from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("cycle", "0006_empty_the_queue"),
    ]

    operations = [
        migrations.AddField(
            model_name="summary",
            name="stack",
            field=models.JSONField(default=list),
        ),
    ]
