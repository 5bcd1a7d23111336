from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scope", "0004_shared_subject"),
    ]

    operations = [
        migrations.AddField(
            model_name="approval",
            name="by_approver",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="approval",
            name="sender",
            field=models.CharField(blank=True, max_length=110),
        ),
        migrations.AddField(
            model_name="approval",
            name="sign_off",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="approval",
            name="signer",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="approval",
            name="signing",
            field=models.CharField(blank=True, max_length=10),
        ),
        migrations.AddField(
            model_name="grant",
            name="sign_off",
            field=models.TextField(blank=True),
        ),
    ]
