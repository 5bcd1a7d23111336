from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0002_order_and_long_briefs"),
    ]

    operations = [
        migrations.CreateModel(
            name="Pause",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("subject", models.TextField(unique=True)),
                ("key", models.CharField(max_length=40)),
                (
                    "cause",
                    models.CharField(
                        choices=[("outage", "Outage"), ("wait", "Wait"), ("refusal", "Refusal")], max_length=10
                    ),
                ),
                ("text", models.TextField()),
                ("until", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="spend",
            name="cached",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="spend",
            name="saved",
            field=models.DecimalField(decimal_places=6, max_digits=12, null=True),
        ),
    ]
