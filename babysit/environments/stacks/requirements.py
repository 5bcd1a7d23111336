"""The dependencies that a Python project declares, read without running any of its code."""

import ast
import configparser
import contextlib
import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from babysit.environments.folder import Folder, strings, table
from babysit.environments.values import Wishes, unique

FILE = re.compile(r"(tests?/)?([\w.-]+[-_])?requirements[\w.-]*\.txt|requirements/[\w.-]+\.txt")
MAIN_FILES = ("requirements.txt", "requirements/base.txt", "requirements/common.txt")
FOR_DEVELOPMENT = re.compile(r"(?i)(?<![a-z])(dev|develop|development|tests?|testing|lint|typing)(?![a-z])")
INCLUDE = re.compile(r"(?m)^\s*(?:-[rc]\s*|--(?:requirement|constraint)[ =]+)(\S+)")
REQUIRES = re.compile(r"(?m)^\s*(?:-r\s*|--requirement[ =]+)(\S+)")
REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[([^]]*)\])?")


@dataclass
class Declared:
    """Each item is the arguments of one `pip install`."""

    needed: list[tuple[str, ...]] = field(default_factory=list)
    optional: list[tuple[str, ...]] = field(default_factory=list)  # for tests and development
    computed: bool = False  # there are more, which only a build would tell

    def __bool__(self) -> bool:
        return bool(self.needed or self.optional or self.computed)


def declared(project: Folder, wishes: Wishes) -> Declared:
    pyproject = project.data("pyproject.toml")
    metadata, legacy = table(pyproject, "project"), _setup_cfg(project) | _setup_py(project)
    extras = table(metadata, "optional-dependencies") | table(legacy, "extras_require")
    groups = table(pyproject, "dependency-groups")
    needed = strings(metadata.get("dependencies")) + strings(legacy.get("install_requires"))
    pipfile = project.data("Pipfile")
    hatch = table(pyproject, "tool", "hatch", "envs")
    pdm = table(pyproject, "tool", "pdm", "dev-dependencies")
    optional = [
        *(spec for name in chosen(extras, wishes.extras) for spec in strings(extras[name])),
        *(spec for name in chosen(groups, wishes.groups) for spec in _group(groups, name)),
        *strings(legacy.get("tests_require")),
        *(spec for name in chosen(pdm, wishes.groups) for spec in strings(pdm[name])),
        *(spec for name in chosen(hatch, ["default"]) for spec in strings(table(hatch, name).get("dependencies"))),
        *_pipfile(table(pipfile, "dev-packages")),
        *wishes.packages,
    ]
    own_name = str(metadata.get("name", ""))
    main, others = _requirement_files(project)
    return Declared(
        needed=[*main, *_third_party(needed + _pipfile(table(pipfile, "packages")), own_name, extras)],
        optional=[
            *(item for item in unique([*others, *wished_files(project, wishes)]) if item not in main),
            *_third_party(optional, own_name, extras),
        ],
        computed=None in legacy.values() or "dependencies" in strings(metadata.get("dynamic")),
    )


def for_development(names: Iterable[str]) -> list[str]:
    return [name for name in names if FOR_DEVELOPMENT.search(name)]


def chosen(names: Iterable[str], wished: Iterable[str]) -> list[str]:
    """Of a project's extras or groups, those for development and those that a workflow asks for."""
    asked = {_normal(name) for name in wished}
    return [name for name in names if FOR_DEVELOPMENT.search(name) or asked & {"*", _normal(name)}]


def wished_files(project: Folder, wishes: Wishes) -> list[tuple[str, ...]]:
    return [("-r", project.relative(path)) for path in project.top.present(*wishes.files)]


def one_by_one(project: Folder, items: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    """The requirements that these come to, with each file's lines in its place."""
    found: list[str] = []
    for *option, value in items:
        paths = with_includes(project, project.present(value), REQUIRES) if option else []
        lines = [line for path in paths for line in project.reader(path).replace("\\\n", " ").splitlines()]
        found += [re.split(r"\s(?:#|--)", line)[0].strip() for line in lines] if option else [value]
    return unique(line for line in found if REQUIREMENT.match(line))


def files(project: Folder) -> list[str]:
    return [name for name in project.below() if "requirements" in name and FILE.fullmatch(name)]


def with_includes(project: Folder, paths: Iterable[str], including: re.Pattern[str] = INCLUDE) -> list[str]:
    """Files of requirements, from the repository's root."""
    found = list(paths)
    for path in found:  # grows as it is read
        beside = Folder(project.files, project.reader, posixpath.dirname(path))
        found += [each for each in beside.present(*including.findall(project.reader(path))) if each not in found]
    return found


def _requirement_files(project: Folder) -> tuple[list[tuple[str, ...]], list[tuple[str, ...]]]:
    """The main ones, and those for development. Any other is taken only where there is no main one."""
    listing = [name for name in files(project) if re.search(r"(?m)^\s*[^#\s]", project.text(name))]
    main = [name for name in listing if name in MAIN_FILES]
    others = for_development(listing) if main else [name for name in listing if "doc" not in name]
    return [("-r", name) for name in main], [("-r", name) for name in others]


def _third_party(specs: list[str], own_name: str, extras: Mapping[str, object]) -> list[tuple[str, ...]]:
    """An extra may name the project's other extras, which must not fetch a release of the project."""
    found: list[tuple[str, ...]] = []
    pending = list(dict.fromkeys(specs))
    for spec in pending:  # grows as it is read
        if not (match := REQUIREMENT.match(spec)):
            continue
        if _normal(match[1]) != _normal(own_name):
            found.append((spec,))
            continue
        for extra in (match[2] or "").split(","):
            pending += [each for each in strings(extras.get(extra.strip())) if each not in pending]
    return found


def _pipfile(packages: Mapping[str, object]) -> list[str]:
    versions = {name: table(given).get("version", given) for name, given in packages.items()}
    return [name + version.strip("*") for name, version in versions.items() if isinstance(version, str)]


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _group(groups: Mapping[str, object], name: str) -> list[str]:
    items, others = groups.get(name), {key: value for key, value in groups.items() if key != name}
    included = [table(item).get("include-group") for item in items] if isinstance(items, list) else []
    return [*strings(items), *(spec for each in strings(included) for spec in _group(others, each))]


def _setup_py(project: Folder) -> dict[str, object]:
    """The arguments of `setup` that name dependencies; None for one that is computed."""
    found: dict[str, object] = {}
    with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        for node in ast.walk(ast.parse(project.text("setup.py"))):
            if isinstance(node, ast.keyword) and node.arg in ("install_requires", "extras_require", "tests_require"):
                found[node.arg] = None
                with contextlib.suppress(ValueError, TypeError):
                    found[node.arg] = ast.literal_eval(node.value)
    return found


def _setup_cfg(project: Folder) -> dict[str, object]:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes="#")
    try:
        parser.read_string(project.text("setup.cfg"))
    except configparser.Error:
        return {}
    needed = parser.get("options", "install_requires", fallback="")
    extras = parser["options.extras_require"] if parser.has_section("options.extras_require") else {}
    return {
        "install_requires": None if needed.startswith("file:") else needed.splitlines(),
        "extras_require": {name: text.splitlines() for name, text in extras.items()},
    }
