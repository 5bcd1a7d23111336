from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("agents", "0001_initial")]

    operations = [
        migrations.AddField(model_name="job", name="held", field=models.BooleanField(default=False)),
        migrations.AddField(model_name="job", name="rank", field=models.PositiveSmallIntegerField(default=0)),
        migrations.AddField(model_name="job", name="rest_of_brief", field=models.TextField(blank=True)),
    ]
