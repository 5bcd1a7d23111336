"""Which project a file belongs to, from the repository's files alone."""

import posixpath
from collections.abc import Callable, Collection
from typing import Protocol

from babysit.environments.stacks import elixir, go, node, python, rust
from babysit.environments.values import GENERAL_IMAGE, Folder, Recipe


class Stack(Protocol):
    IMAGE: str
    SUFFIXES: tuple[str, ...]
    MANIFESTS: tuple[str, ...]  # and lock files

    def is_project(self, folder: Folder) -> bool: ...

    def recipe(self, project: Folder) -> Recipe: ...


STACKS: tuple[Stack, ...] = (python, node, go, rust, elixir)
MANIFESTS = tuple(name for stack in STACKS for name in stack.MANIFESTS)


def detect(files: Collection[str], read: Callable[[str], str], path: str) -> Recipe:
    """The nearest project in the file's language. A file in none of them takes the nearest of any."""
    folder, name = posixpath.split(path)
    fitting = [stack for stack in STACKS if name.endswith(stack.SUFFIXES) or name in stack.MANIFESTS]
    for candidate in Folder(files, read, folder).upwards():
        for stack in fitting or STACKS:
            if stack.is_project(candidate):
                return stack.recipe(candidate)
    return Recipe(image=fitting[0].IMAGE if fitting else GENERAL_IMAGE)
