"""A subject's recipe: what was detected, under the settings that people gave."""

import functools
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from django.conf import settings

from babysit.environments import detection, obstacles, overrides, reach
from babysit.environments.folder import Folder
from babysit.environments.overrides import Override
from babysit.environments.subjects import Subject
from babysit.environments.values import Recipe
from babysit.environments.workflows import pipelines
from babysit.errors import Problem
from babysit.git.command import GitError
from babysit.git.mirror import Mirror
from babysit.pulls.models import Pull


def recipe_for(pull: Pull, head: str, path: str) -> Recipe:
    return recipe_of(Subject.of_pull(pull, head), path)


def recipe_of(subject: Subject, path: str) -> Recipe:
    """For the project that holds `path`. Raises Unready if the settings file is malformed."""
    try:
        from_file = _settings_file(subject.mirror, subject.trunk)
    except GitError:
        raise
    except Problem as problem:
        text = f"`{overrides.FILE}` on {subject.trunk_name} cannot be used. {problem} Mend it there."
        raise obstacles.unready(subject, path, "settings", text) from problem
    image = Override(origin="BABYSIT_IMAGE", settings={"image": settings.IMAGE} if settings.IMAGE else {})
    detected = _detected(subject.mirror, subject.installed_from, subject.trunk, path)
    given = [each for each in (image, *subject.accepted, *from_file, *subject.page) if each.covers(path, detected)]
    return overrides.apply(detected, given, folder_of(subject.mirror, subject.installed_from))


def distinct(subject: Subject, paths: Iterable[str]) -> dict[str, Recipe]:
    """The different recipes of these paths, each under the first path that has it."""
    found: dict[Recipe, str] = {}
    for path in paths:
        found.setdefault(recipe_of(subject, path), path)
    return {path: recipe for recipe, path in found.items()}


def verifying(subject: Subject, paths: Iterable[str]) -> dict[str, tuple[str, Recipe]]:
    """Each command of the projects that these files reach. One that several share runs in the outermost."""
    sharers: defaultdict[str, list[tuple[str, Recipe]]] = defaultdict(list)
    reached = reach.reached(folder_of(subject.mirror, subject.installed_from), paths)
    for path, recipe in distinct(subject, reached).items():
        for command in recipe.verify:
            sharers[command].append((path, recipe))
    return {command: min(projects, key=_depth) for command, projects in sharers.items()}


def _depth(project: tuple[str, Recipe]) -> int:
    return len(PurePosixPath(project[1].folder).parts)


def folder_of(mirror: Mirror, revision: str) -> Folder:
    files = mirror.files(revision)
    return Folder(files, lambda path: _read(mirror, revision, path) if path in files else "")


@functools.lru_cache(maxsize=128)
def _detected(mirror: Mirror, installed_from: str, trunk: str, path: str) -> Recipe:
    return detection.detect(folder_of(mirror, installed_from), path, _workflows(mirror, trunk))


@functools.lru_cache(maxsize=4)
def _workflows(mirror: Mirror, trunk: str) -> pipelines.Workflows:
    return pipelines.read(folder_of(mirror, trunk))


@functools.lru_cache(maxsize=32)
def _settings_file(mirror: Mirror, trunk: str) -> tuple[Override, ...]:
    present = overrides.FILE in mirror.files(trunk)
    return tuple(overrides.parse(mirror.read_text(trunk, overrides.FILE))) if present else ()


@functools.lru_cache(maxsize=1024)
def _read(mirror: Mirror, revision: str, path: str) -> str:
    try:
        return mirror.read_text(revision, path).replace("\r\n", "\n")
    except GitError:
        raise
    except Problem:  # a link, UTF-16 or a huge file, which its own tool may still read
        return "\N{REPLACEMENT CHARACTER}"
