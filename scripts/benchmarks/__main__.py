"""Runs one benchmark. Each is a module here with `run`, which prints figures and says if its targets are met."""

import importlib
import inspect
import os
import sys
from pathlib import Path

import django

# A name with an underscore is a part of another.
NAMES = sorted(
    file.stem for file in Path(__file__).parent.glob("*.py") if file.stem.isalpha() and file.stem != "harness"
)

if len(sys.argv) < 2 or sys.argv[1] not in NAMES:
    sys.exit(f"Usage: scripts/bench NAME [FOLDER], where NAME is one of: {', '.join(NAMES)}")
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()
run = importlib.import_module(f"scripts.benchmarks.{sys.argv[1]}").run
folders = [Path(name) if Path(name).is_dir() else Path(name).parent for name in sys.argv[2:]]
if len(folders) != len(inspect.signature(run).parameters):
    sys.exit(f"Usage: scripts/bench {sys.argv[1]} {'FOLDER' * len(inspect.signature(run).parameters)}")
sys.exit(0 if run(*folders) else "A target was missed.")
