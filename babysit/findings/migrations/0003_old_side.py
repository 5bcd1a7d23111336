from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("findings", "0002_covers")]

    operations = [
        migrations.AddField(model_name="claim", name="hunk", field=models.TextField(blank=True)),
        migrations.AddField(model_name="claim", name="old_end_line", field=models.PositiveIntegerField(null=True)),
        migrations.AddField(model_name="claim", name="old_line", field=models.PositiveIntegerField(null=True)),
    ]
