"""Settings that people gave or accepted, which replace what was detected."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from babysit.environments import parts
from babysit.environments.detection import MANIFESTS
from babysit.environments.folder import Folder
from babysit.environments.stacks.python_installs import VENV
from babysit.environments.values import BuildStep, Language, Origin, Part, Recipe
from babysit.errors import Problem

FILE = ".babysit.toml"
USES_PYTHON = re.compile(r"\b(pip3?|python3?|uv|poetry)\b")


def _image(value: object, label: str) -> str:
    if not (isinstance(value, str) and re.fullmatch(r"\S{1,300}", value)):
        raise Problem(f"{label} must be the name of a Docker image.")
    return value


READERS: Mapping[str, Callable[[object, str], Any]] = {
    "image": _image,
    Part.TOOLS: parts.tools,
    Part.SETUP: parts.commands,
    Part.BUILD: parts.commands,
    Part.SERVICES: parts.servers,
    Part.ENV: parts.env,
    Part.VERIFY: parts.commands,
}


@dataclass(frozen=True, kw_only=True)
class Override:
    """A setting that is missing stays as it was. An empty one is turned off."""

    origin: str
    settings: Mapping[str, Any]
    folder: str = ""  # where it applies, and where its commands run
    language: Language | None = None  # given, it is for the one project in that folder

    @classmethod
    def read(cls, given: Mapping[str, object], origin: str, folder: str = "") -> "Override":
        where = f" for `{folder}`" if folder else ""
        settings = {key: read(given[key], f"`{key}`{where}") for key, read in READERS.items() if key in given}
        return cls(origin=origin, settings=settings, folder=folder)

    def covers(self, path: str, recipe: Recipe) -> bool:
        if self.language is not None:
            return (self.folder, self.language) == (recipe.folder, recipe.language)
        return not self.folder or f"{path}/".startswith(f"{self.folder}/")


def parse(text: str) -> list[Override]:
    """The tables of a settings file, the most general first. Raises Problem with what is wrong."""
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Problem(f"It is not valid TOML: {error}.") from error
    folders = document.pop("folders", {})
    if not isinstance(folders, dict) or not all(isinstance(each, dict) for each in folders.values()):
        raise Problem('`folders` must hold one table for each folder, such as `[folders."web"]`.')
    tables = [_table("", document), *(_table(name, each) for name, each in folders.items())]
    return sorted(tables, key=lambda override: len(override.folder))


def apply(recipe: Recipe, overrides: Sequence[Override], root: Folder) -> Recipe:
    """Each override beats those before it."""
    for override in overrides:
        folder, settings = root / override.folder, dict(override.settings)
        origins = {**recipe.origins, **dict.fromkeys(settings, override.origin)}
        if Part.VERIFY in settings:
            settings[Part.VERIFY] = tuple(map(folder.command, settings[Part.VERIFY]))
        if Part.BUILD in settings:
            settings[Part.BUILD] = tuple(BuildStep(folder.command(command)) for command in settings[Part.BUILD])
        if Part.SETUP in settings:
            recipe = _with_setup(recipe, settings.pop(Part.SETUP), folder)
        recipe = replace(recipe, origins=origins, **settings)
    return recipe


def _with_setup(recipe: Recipe, commands: Sequence[str], folder: Folder) -> Recipe:
    setup, bootstrap = folder.script(commands), recipe.bootstrap
    if USES_PYTHON.search(setup) and VENV not in bootstrap:  # the image's own packages are read-only
        bootstrap = f"{bootstrap}\n{VENV}"
    # It may read any manifest beside it, and any file or folder that it names.
    words = re.findall(r"[\w./@+-]+", setup)
    read = folder.present(*MANIFESTS, *words, *(f"{word}/{name}" for word in words for name in MANIFESTS))
    build = recipe.build if setup else tuple(step for step in recipe.build if not step.needs)
    return replace(recipe, setup=setup, bootstrap=bootstrap, build=build, manifests=(*recipe.manifests, *read))


def _table(name: str, settings: dict[str, object]) -> Override:
    where, folder = f" for `{name}`" if name else "", posixpath.normpath(name.strip("/"))
    if folder.partition("/")[0] == "..":
        raise Problem(f"The folder `{name}` is outside the repository.")
    for key, value in settings.items():
        # A table at the top may belong to another part of Babysit, unless it reads like a folder's.
        if key not in READERS and (name or not isinstance(value, dict) or value.keys() & {"image", "setup", "verify"}):
            raise Problem(f'`{key}`{where} is no setting. Use {", ".join(READERS)}, at the top or in [folders."x"].')
    return Override.read(settings, Origin.FILE, "" if folder == "." else folder)
