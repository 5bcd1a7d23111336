"""What a pack is, and how one is read from TOML."""

import functools
import tomllib
from collections.abc import Iterator
from importlib import resources
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from babysit.errors import Problem
from babysit.text import one_line

Severity = Literal["critical", "major", "minor"]
Name = Annotated[str, Field(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$", max_length=60)]
Text = Annotated[str, Field(min_length=1, max_length=1000)]


class TomlTable(BaseModel):
    model_config = ConfigDict(defer_build=True, extra="forbid", frozen=True)


class Marker(TomlTable):
    """A file that shows a stack to be in use, in its folder and below."""

    file: Text
    has: str = ""


class Rule(TomlTable):
    severity: Severity
    text: Text
    style: bool = False
    valid: bool = False  # sound code that reviewers often flag


class Section(TomlTable):
    files: list[Text] = ["*"]
    when: list[Marker] = []  # any one is enough; with none, the section always applies
    rules: dict[Name, Rule]


class Pack(TomlTable):
    name: Name
    files: list[Text] = ["*"]
    when: list[Marker] = []
    advice: Text | None = None
    severity: dict[Severity, Text] = {}
    sections: dict[Name, Section] = {}

    def rules(self) -> Iterator[tuple[str, Rule]]:
        """Each with its id. Feedback logs keep these ids, so a published one is never renamed."""
        for title, section in self.sections.items():
            for name, rule in section.rules.items():
                yield f"{self.name}/{title}:{name}", rule


def parse(text: str) -> Pack:
    try:
        return Pack.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Problem(f"It is not valid TOML: {error}.") from None
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise Problem(f"It does not fit the pack format. {one_line('; '.join(faults), 400)}.") from None


@functools.cache
def built_in() -> tuple[Pack, ...]:
    files = resources.files("babysit.findings.packs").joinpath("builtin").iterdir()
    return tuple(parse(file.read_text("utf-8")) for file in sorted(files, key=lambda file: file.name))
