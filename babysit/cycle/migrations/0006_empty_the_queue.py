"""What waits in django-q2 names a task, and now has to name a queue. The tasks stay, and workers are called again."""

from typing import Any

from django.db import migrations


def empty(apps: Any, editor: Any) -> None:
    apps.get_model("django_q", "OrmQ").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("cycle", "0005_shares_and_clicks"), ("django_q", "0007_ormq")]
    operations = [migrations.RunPython(empty, migrations.RunPython.noop)]
