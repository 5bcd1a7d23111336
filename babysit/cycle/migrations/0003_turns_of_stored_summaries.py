"""Whose turn it is follows from the facts, so the next poll is made to advance each watched pull request."""

from typing import Any

from django.db import migrations
from django.utils import timezone


def make_due(apps: Any, editor: Any) -> None:
    apps.get_model("cycle", "Summary").objects.filter(pull__watching=True).update(review_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("cycle", "0002_turns")]
    operations = [migrations.RunPython(make_due, migrations.RunPython.noop)]
