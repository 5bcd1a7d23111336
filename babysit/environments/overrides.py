"""Settings that people gave, which replace what was detected."""

import posixpath
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from babysit.environments.detection import MANIFESTS
from babysit.environments.stacks import python
from babysit.environments.values import Folder, Recipe, strings
from babysit.errors import Problem

FILE = ".babysit.toml"
KEYS = ("image", "setup", "verify")
USES_PYTHON = re.compile(r"\b(pip3?|python3?|uv|poetry)\b")


@dataclass(frozen=True, kw_only=True)
class Override:
    """None leaves a setting as it was. No commands at all turn it off."""

    origin: str
    folder: str = ""  # where it applies, and where its commands run
    image: str | None = None
    setup: tuple[str, ...] | None = None
    verify: tuple[str, ...] | None = None

    def covers(self, path: str) -> bool:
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
    tables = [_override("", document), *(_override(name, each) for name, each in folders.items())]
    return sorted(tables, key=lambda override: len(override.folder))


def apply(recipe: Recipe, overrides: Sequence[Override], root: Folder) -> Recipe:
    """Each override beats those before it."""
    for override in overrides:
        given = {key: override.origin for key in KEYS if getattr(override, key) is not None}
        folder = root / override.folder
        recipe = replace(recipe, image=override.image or recipe.image, origins={**recipe.origins, **given})
        if override.verify is not None:
            recipe = replace(recipe, verify=tuple(map(folder.command, override.verify)))
        if override.setup is not None:
            recipe = _with_setup(recipe, override.setup, folder)
    return recipe


def _with_setup(recipe: Recipe, commands: Sequence[str], folder: Folder) -> Recipe:
    setup, tools = folder.script(commands), recipe.tools
    if USES_PYTHON.search(setup) and python.VENV not in tools:  # the image's own packages are read-only
        tools = f"{tools}\n{python.VENV}"
    # It may read any manifest beside it, and any file or folder that it names.
    words = re.findall(r"[\w./@+-]+", setup)
    read = folder.present(*MANIFESTS, *words, *(f"{word}/{name}" for word in words for name in MANIFESTS))
    return replace(recipe, setup=setup, tools=tools, manifests=(*recipe.manifests, *read))


def _override(name: str, settings: dict[str, object]) -> Override:
    where, folder = f" for `{name}`" if name else "", posixpath.normpath(name.strip("/"))
    if folder.partition("/")[0] == "..":
        raise Problem(f"The folder `{name}` is outside the repository.")
    for key, value in settings.items():
        # A table at the top may belong to another part of Babysit, unless it reads like a folder's.
        if key not in KEYS and (name or not isinstance(value, dict) or value.keys() & set(KEYS)):
            raise Problem(f'`{key}`{where} is no setting. Use image, setup or verify, at the top or in [folders."x"].')
    image = settings.get("image")
    if not (image is None or (isinstance(image, str) and re.fullmatch(r"\S{1,300}", image))):
        raise Problem(f"`image`{where} must be the name of a Docker image.")
    setup, verify = (_commands(settings.get(key), f"`{key}`{where}") for key in ("setup", "verify"))
    return Override(origin=FILE, folder="" if folder == "." else folder, image=image, setup=setup, verify=verify)


def _commands(value: object, label: str) -> tuple[str, ...] | None:
    if value is None:
        return None
    listed = [value] if isinstance(value, str) else value
    if listed != strings(listed):
        raise Problem(f"{label} must be a string or a list of strings.")
    return tuple(command.strip() for command in strings(listed) if command.strip())
