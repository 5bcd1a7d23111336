"""What a role and a tool are. Each role lives with its subject."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, WithJsonSchema

from babysit import limits
from babysit.agents.models import Job
from babysit.agents.questions import RoleName
from babysit.errors import Problem
from babysit.text import fitting, json_size

PAGE_FRAME = 1_000  # characters of an answer, besides its text
WIDEST = 2_000  # characters of one line


class Refusal(Problem):
    """A result failed a check. The job stays open, for a limited number of further tries."""


class Shape(BaseModel):
    """JSON from an agent."""

    # Schemas are built on first use, since most commands need only one of them.
    model_config = ConfigDict(defer_build=True, extra="forbid")


def inline(choices: type[StrEnum]) -> WithJsonSchema:
    """List an enum's values on the field itself, where pydantic would refer to a definition."""
    return WithJsonSchema({"enum": [choice.value for choice in choices], "type": "string"})


class Tool(Shape):
    """The fields are the arguments, and the docstring is what the agent is told."""

    name: ClassVar[str]

    def use(self, job: Job) -> dict[str, Any]:
        raise NotImplementedError

    @classmethod
    def describe(cls) -> dict[str, Any]:
        schema = cls.model_json_schema()
        return {"name": cls.name, "description": schema.pop("description"), "parameters": schema}


def page(text: str, offset: int, name: str = "text") -> dict[str, Any]:
    """The answer of a tool that takes an `offset` into a long text."""
    if offset > len(text):
        raise Problem(f"There are {len(text):,} characters, so no offset {offset}.")
    shown = fitting(text[offset:], limits.TOOL_OUTPUT - PAGE_FRAME)
    end = offset + len(shown)
    if end == len(text):
        return {name: shown}
    return {name: shown, "truncated": f"Read on with offset={end}; there are {len(text):,} characters."}


def numbered_lines(rows: Sequence[str], start: int, end: int) -> dict[str, Any]:
    """The answer of a tool that reads a file."""
    if start > len(rows):
        raise Problem(f"The file has {len(rows)} lines, so there is no line {start}.")
    answer: dict[str, Any] = {"lines_in_file": len(rows)}
    shown = []
    size = PAGE_FRAME
    for number, row in enumerate(rows[start - 1 : end], start):
        cut = " […]" if len(row) > WIDEST else ""
        line = f"{number}| {row[:WIDEST]}{cut}"
        size += json_size(line)
        if size > limits.TOOL_OUTPUT:
            answer["truncated"] = f"Read on with start={number}; the lines go on to {min(end, len(rows))}."
            break
        shown.append(line)
    return answer | {"start": start, "end": start + len(shown) - 1, "text": "\n".join(shown)}


@dataclass(frozen=True, kw_only=True)
class Role:
    name: RoleName
    instructions: str
    tools: tuple[type[Tool], ...]
    result: type[Shape]
    # Checks a result and raises Refusal, or records it inside `jobs.ending`. Returns what to tell the worker.
    accept: Callable[[Job, Any], dict[str, Any]]
    material: Callable[[Job], str] = lambda job: ""  # the part of the brief that only this role gets
    background: Callable[[Job], str] = lambda job: ""  # more of that, which other jobs in the repository get too
    give_up: Callable[[Job, str], None] = lambda job, reason: None  # runs in the transaction that ends it


S = TypeVar("S", bound=Shape)


def parse(shape: type[S], data: object) -> S:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        raise Problem(_explain(shape, error)) from None


def _explain(shape: type[Shape], error: ValidationError) -> str:
    faults = error.errors()
    if all(fault["type"] == "value_error" for fault in faults):  # a shape's own words
        return " ".join(str(fault["ctx"]["error"]) for fault in faults)
    described = []
    for fault in faults:
        where = ".".join(map(str, fault["loc"])) or "the JSON"
        described.append(f"{where}: {fault['msg']}")
    fields = ", ".join(shape.model_fields) or "none"
    return f"That does not fit the schema: {'; '.join(described)}. The fields are: {fields}."
