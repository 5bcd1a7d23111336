from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scope", "0002_unclear_verification"),
    ]

    operations = [
        migrations.AddField(
            model_name="approval",
            name="edited",
            field=models.BooleanField(default=False),
        ),
    ]
