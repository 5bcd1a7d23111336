"""SQLite remakes the table of claims to add a column, which drops its triggers."""

from importlib import import_module

from django.db import migrations

index = import_module("babysit.console.migrations.0002_search_index")


class Migration(migrations.Migration):
    dependencies = [("console", "0002_search_index"), ("findings", "0003_old_side")]
    operations = [migrations.RunPython(index.create, migrations.RunPython.noop)]
