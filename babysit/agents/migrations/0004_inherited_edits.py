from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0003_pauses_and_cache"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="inherited_edits",
            field=models.JSONField(default=dict),
        ),
    ]
