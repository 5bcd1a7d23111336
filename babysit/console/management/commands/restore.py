from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from babysit.console.management import base
from babysit.ops import backups, rekeying, serving


class Command(base.Command):
    help = "Replace all data with a backup's. Stop `serve` and every `worker` first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *, file: Path, **_: Any) -> None:
        with serving.alone():
            earlier = backups.restore(file)
        self.stdout.write(f"Restored {file}." + (f" What was there before is in {earlier}" if earlier else ""))
        for sentence in rekeying.unreadable():
            self.stdout.write(sentence)
