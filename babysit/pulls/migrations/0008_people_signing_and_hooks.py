import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pulls", "0007_app"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="HookDelivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="head",
            name="conventional",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="head",
            name="signed_off",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="pull",
            name="is_shut_out",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="repository",
            name="hooked_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="site",
            name="hook_secret",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="site",
            name="signer_email",
            field=models.CharField(blank=True, max_length=254),
        ),
        migrations.AddField(
            model_name="site",
            name="signer_name",
            field=models.CharField(blank=True, max_length=150),
        ),
        migrations.AddField(
            model_name="site",
            name="signing_fault",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="site",
            name="signing_key",
            field=models.TextField(blank=True),
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("quotas", models.JSONField(default=dict)),
                ("rate_limited_until", models.DateTimeField(null=True)),
                ("number", models.BigIntegerField(unique=True)),
                ("login", models.CharField(max_length=100)),
                ("token", models.TextField(blank=True)),
                ("refresh_token", models.TextField(blank=True)),
                ("expires_at", models.DateTimeField(null=True)),
                ("renewing_until", models.DateTimeField(null=True)),
                (
                    "person",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="link", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Right",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("level", models.CharField(max_length=10)),
                ("asked_at", models.DateTimeField()),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rights", to="pulls.link"
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rights", to="pulls.repository"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("link", "repository"), name="one_right_in_a_repository")
                ],
            },
        ),
    ]
