from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from babysit.agents.choice import PROGRAMS
from babysit.console import skill
from babysit.console.management import base
from babysit.errors import Problem


class Command(base.Command):
    help = "Give Claude Code and Codex a skill that works Babysit's jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        where = parser.add_mutually_exclusive_group()
        where.add_argument("--agent", choices=PROGRAMS, help="Only for this one.")
        where.add_argument("--folder", type=Path, help="A folder of skills, in place of the agents' own.")
        parser.add_argument("--force", action="store_true", help="Replace a skill that was changed by hand.")

    def handle(self, *, agent: str | None, folder: Path | None, force: bool, **_: Any) -> None:
        folders = [folder] if folder else [skill.folder_of(each) for each in ([agent] if agent else PROGRAMS)]
        problems = []
        for each in folders:
            try:
                self.stdout.write(skill.install(each, force=force))
            except Problem as problem:
                problems.append(str(problem))
        if problems:
            raise Problem("\n".join(problems))
        self.stdout.write("Start it with `/babysit URL` in Claude Code, or `$babysit URL` in Codex.")
