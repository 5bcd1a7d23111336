"""A recipe and its parts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Self, TypeVar

T = TypeVar("T")

GENERAL_IMAGE = "node:22-bookworm"  # also has Python, git and a C compiler


class Language(StrEnum):
    PYTHON = "python"
    NODE = "node"
    GO = "go"
    RUST = "rust"
    ELIXIR = "elixir"
    UNKNOWN = ""


class Part(StrEnum):
    TOOLS = "tools"
    SETUP = "setup"
    BUILD = "build"
    SERVICES = "services"
    ENV = "env"
    VERIFY = "verify"


class Origin(StrEnum):
    """Where a part came from. One from a workflow has that file's path in its place."""

    PAGE = "this page"
    FILE = ".babysit.toml"
    ACCEPTED = "the accepted recipe"
    MANIFESTS = "the manifests"


class Server(StrEnum):
    POSTGRES = "postgres"
    REDIS = "redis"
    MYSQL = "mysql"
    MONGODB = "mongodb"


@dataclass(frozen=True)
class Tool:
    """A language or a program. `versions.py` says how versions are written."""

    name: str
    versions: str = ""  # any of these will do
    optional: bool = False  # the runs go on without it
    supported: str = ""  # the range that the manifests declare, which may be wider than a pin

    def __str__(self) -> str:
        return f"{self.name} {self.versions}".strip()


@dataclass(frozen=True, kw_only=True)
class Service:
    server: Server
    port: int
    version: str = ""
    host: str = ""  # a name for it besides localhost
    user: str = ""
    password: str = ""
    database: str = ""
    root_password: str = ""  # MySQL's, where `user` is someone else
    extensions: tuple[str, ...] = ()  # conda packages

    def __str__(self) -> str:
        place = f"{self.server} {self.version}".strip() + f" on localhost:{self.port}"
        details = {"also called": self.host, "user": self.user, "password": self.password, "database": self.database}
        return ", ".join([place, *(f"{label} {value}" for label, value in details.items() if value)])


@dataclass(frozen=True)
class BuildStep:
    command: str
    vital: bool = True  # a step that was only guessed to matter may fail on the head without blocking
    needs: str = ""  # shell lines that run after the set-up, with the network


@dataclass(frozen=True)
class Omission:
    """Something in a workflow that Babysit does not run."""

    where: str
    what: str
    why: str


@dataclass(frozen=True, kw_only=True)
class Wishes:
    """What a workflow installs, which a stack adds to what the manifests declare."""

    packages: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # of requirements, from the repository's root
    projects: tuple[str, ...] = ()  # folders of the repository that are installed as packages
    extras: tuple[str, ...] = ()  # "*" for all
    groups: tuple[str, ...] = ()  # likewise
    programs: tuple[str, ...] = ()  # package managers and the like, such as "pnpm@9"

    def __or__(self, other: Self) -> Self:
        names = [each.name for each in fields(self)]
        return type(self)(**{name: unique(getattr(self, name) + getattr(other, name)) for name in names})


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How a project is set up, built and verified. Every command in it runs from the repository's root."""

    image: str
    language: Language = Language.UNKNOWN
    stack: str = ""  # as people call it: "Python (uv)"
    folder: str = ""  # the project's folder within the repository, or its workspace's

    tools: tuple[Tool, ...] = ()
    setup: str = ""  # empty where there is nothing to install
    build: tuple[BuildStep, ...] = ()
    services: tuple[Service, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    verify: tuple[str, ...] = ()

    enter: str = ""  # shell lines that come before every command
    bootstrap: str = ""  # shell lines that provide the package manager, for any set-up
    manifests: tuple[str, ...] = ()  # the files that decide what is installed
    lint: tuple[str, ...] = ()
    unbuilt: bool = False  # a package here points at files that only its build makes
    test_runner: Callable[[Sequence[str]], str] | None = field(default=None, compare=False)
    origins: Mapping[str, str] = field(default_factory=dict, compare=False)  # of what is not from the manifests
    left_out: tuple[Omission, ...] = field(default=(), compare=False)

    @property
    def installs(self) -> bool:
        return bool(self.setup or any(step.needs for step in self.build))

    @property
    def suite(self) -> list[str]:
        """The verification commands that may run tests."""
        return [command for command in self.verify if command not in self.lint]

    def origin(self, part: str) -> str:
        return self.origins.get(part, Origin.MANIFESTS)

    def is_written(self, part: Part) -> bool:
        """Whether a person wrote this part, so that nothing detected or proposed can replace it."""
        return self.origin(part) in (Origin.PAGE, Origin.FILE)

    def is_given(self, part: Part) -> bool:
        """Whether a person wrote or accepted this part."""
        return self.is_written(part) or self.origin(part) == Origin.ACCEPTED

    def lines(self, part: Part) -> list[str]:
        """A part, as people read it."""
        return {
            Part.TOOLS: [str(tool) for tool in self.tools],
            Part.SETUP: self.setup.splitlines(),
            Part.BUILD: [step.command for step in self.build],
            Part.SERVICES: [str(service) for service in self.services],
            Part.ENV: [f"{name}={value}" for name, value in self.env],
            Part.VERIFY: list(self.verify),
        }[part]

    def test_command(self, paths: Iterable[str]) -> str:
        """The command that runs just these test files, or "" where that is not known."""
        listed = list(paths)
        return self.test_runner(listed) if self.test_runner and listed else ""


def unique(items: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(items))
