"""What Babysit's commands share."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, OutputWrapper

from babysit import limits
from babysit.errors import Problem


class Output(OutputWrapper):
    """Its reader may leave early, as `head` does. The command then goes on unheard, and keeps its exit status."""

    def write(self, *arguments: Any, **options: Any) -> None:
        try:
            super().write(*arguments, **options)
            self.flush()
        except BrokenPipeError:
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), sys.stdout.fileno())


class Command(BaseCommand):
    requires_system_checks = []  # they import every view, and agents run a command for each tool call

    def run_from_argv(self, argv: list[str]) -> None:
        self.stdout = Output(sys.stdout)
        super().run_from_argv(argv)

    def print_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value, indent=2, ensure_ascii=False))


def read_file(name: str) -> bytes:
    """A file that the user named; `-` is standard input."""
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            content = file.read(limits.UPLOAD + 1)
    except OSError as error:
        raise Problem(f"{name} cannot be read: {error.strerror}. Check the path.") from None
    if len(content) > limits.UPLOAD:
        raise Problem(f"{name} is larger than the limit of {limits.UPLOAD:,} bytes. Make it smaller.")
    return content


def parse_json(content: bytes | str, name: str) -> Any:
    from babysit.agents.jobs import check_json  # late, for start-up time

    try:
        value = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Problem(f"{name} is not valid JSON: {error}.") from None
    check_json(value)
    return value
