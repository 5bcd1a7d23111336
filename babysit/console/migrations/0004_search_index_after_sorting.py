"""SQLite remakes the table of claims to add a column, which drops its triggers."""

from importlib import import_module

from django.db import migrations

index = import_module("babysit.console.migrations.0002_search_index")


class Migration(migrations.Migration):
    dependencies = [("console", "0003_search_index_again"), ("findings", "0005_sorting")]
    operations = [migrations.RunPython(index.create, migrations.RunPython.noop)]
