"""YAML files of a repository."""

from typing import Any

import yaml

from babysit.environments.folder import Folder, table
from babysit.errors import Problem
from babysit.text import one_line


def load(folder: Folder, name: str) -> dict[str, Any]:
    """Every value is a text, so that 3.10 stays 3.10. Raises Problem."""
    try:
        return table(yaml.load(folder.text(name), yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise Problem(f"It is not valid YAML: {one_line(str(error), 200)}") from error


def tables(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def text(value: object) -> str:
    return value if isinstance(value, str) else ""


def names(value: object) -> list[str]:
    """One name, a list of them, or a table's keys."""
    listed = list(value) if isinstance(value, list | dict) else [value]
    return [each for each in listed if isinstance(each, str)]
