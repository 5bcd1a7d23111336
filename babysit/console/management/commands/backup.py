from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from babysit.console.management import base
from babysit.ops import backups


class Command(base.Command):
    help = "Write all data to a file, also while Babysit is running. Saved secrets stay encrypted."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *, file: Path, **_: Any) -> None:
        backups.write(file.absolute())
        self.stdout.write(f"Backed up to {file}")
