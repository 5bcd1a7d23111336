"""What a command is for, by the program that it starts."""

import posixpath
import re
from dataclasses import dataclass
from enum import Enum, auto

from babysit.environments.values import Language
from babysit.environments.workflows.shell import Words, from_first_operand


class Purpose(Enum):
    """Where one statement has several, the first of these counts."""

    PUBLISH = auto()
    UNRUNNABLE = auto()
    TEST = auto()
    BUILD = auto()
    LINT = auto()
    INSTALL = auto()
    OTHER = auto()  # it may prepare something that the tests need
    COVERAGE = auto()
    NOTHING = auto()  # it prints or waits


@dataclass(frozen=True)
class Meaning:
    purpose: Purpose
    language: Language = Language.UNKNOWN
    why: str = ""  # it is left out


PYTHON, NODE, GO, RUST, ELIXIR = Language.PYTHON, Language.NODE, Language.GO, Language.RUST, Language.ELIXIR
PUBLISHES = Meaning(Purpose.PUBLISH, why="It deploys or publishes.")
NEEDS_NETWORK = Meaning(Purpose.UNRUNNABLE, why="It needs the network.")
APPLICATION_BUILD = "(vite|next|nuxt|astro|remix|react-router|react-scripts|ng|vue-cli-service) build"
NODE_MANAGER = r"(npm|pnpm|yarn|bun)( -\S+( [^- ]\S*)?)*"  # with the options before its command

# Matched against the start of a command, whose program is given without its folder. The first match counts.
MEANINGS = {
    rf"\S+ (--version|-V|version|--help)$|(node|{NODE_MANAGER}) -v$|"
    r"(pip|uv pip|npm) (list|freeze|show|ls|check)|go env": Meaning(Purpose.NOTHING),
    r"(?!prisma )\S+ deploy|gh-pages|rsync .*\w:\S*|"
    r"(twine|codecov|coveralls|semantic-release|pkg-pr-new|vercel|netlify|flyctl|heroku|kubectl|helm|terraform|aws|"
    r"gcloud|az|ssh|scp|gh|goreleaser|chromatic|codacy\S*)|git push|docker (push|login)|mkdocs gh-deploy|"
    rf"({NODE_MANAGER}|uv|poetry|flit|hatch|pdm|cargo|lerna|changeset|jsr|wrangler|firebase) "
    r"(publish|deploy)": PUBLISHES,
    rf"curl|wget|git (clone|fetch|pull|submodule)|({NODE_MANAGER}|cargo) audit|pip-audit|safety|govulncheck|rustup|"
    r"(go|cargo|gem) install|go get|conda|mamba|pyenv|nvm|mvnw?|gradlew?": NEEDS_NETWORK,
    r"pre-commit|prek|nox|hatch (run|test|fmt|env)": Meaning(
        Purpose.UNRUNNABLE, why="It installs environments of its own, which needs the network."
    ),
    r"playwright|cypress|karma|wdio|testcafe|web-test-runner|wtr": Meaning(
        Purpose.UNRUNNABLE, why="It needs a browser."
    ),
    r"go test .*-(fuzz|bench)\S*": Meaning(Purpose.UNRUNNABLE, why="It is a fuzzer or a benchmark."),
    r"docker|docker-compose|podman": Meaning(Purpose.UNRUNNABLE, why="It needs Docker."),
    r"sudo|apt|apt-get|dnf|yum|apk|brew|systemctl|service|sysctl": Meaning(Purpose.UNRUNNABLE, why="It needs root."),
    rf"build|cibuildwheel|(uv|poetry|hatch|flit|pdm|maturin) build|setup\.py .*dist\S*|pip wheel|"
    rf"{NODE_MANAGER} pack": Meaning(Purpose.UNRUNNABLE, why="It packages a release."),
    r"sphinx-build|mkdocs": Meaning(Purpose.UNRUNNABLE, why="It builds the documentation."),
    r"coverage|(nyc|c8) (report|check-coverage)|go tool cover": Meaning(
        Purpose.COVERAGE, why="It reports the coverage of an earlier step."
    ),
    r"(pip3?|uv pip|uv tool|pipx|poetry|pdm|flit) (install|sync)|uv (sync|venv|python|lock)|venv|virtualenv|ensurepip|"
    r"pipenv (install|sync)|poetry (config|env|self)|setup\.py (build\S*|develop|install)|"
    r"maturin develop|pip-sync": Meaning(Purpose.INSTALL, PYTHON),
    rf"{NODE_MANAGER} (install|i|ci|add|config|rebuild|set|cache|store)|yarn( -\S+( \d+)?)*$|corepack": Meaning(
        Purpose.INSTALL, NODE
    ),
    r"go mod (download|tidy|verify)|cargo (fetch|update)|mix (deps\.get|local\.\w+)": Meaning(Purpose.INSTALL),
    r"pytest|py\.test|unittest|nose2|nosetests|trial|stestr|(manage\.py|django|django-admin|setup\.py) test|"
    r"run_?tests?\.py|tests?(_\w+)?\.py": Meaning(Purpose.TEST, PYTHON),
    r"vitest|jest|_?mocha|ava|tap|tape|uvu|jasmine|borp|qunit|"
    r"(bun|react-scripts|vp) test|(node|tsx) (.* )?--test": Meaning(Purpose.TEST, NODE),
    r"go test|gotestsum": Meaning(Purpose.TEST, GO),
    r"cargo (\+\S+ )?test": Meaning(Purpose.TEST, RUST),
    r"mix test": Meaning(Purpose.TEST, ELIXIR),
    r"ruff|flake8|pylint|mypy|(based)?pyright|ty|pyrefly|black|isort|pycodestyle|pyflakes|codespell|"
    r"manage\.py (check|makemigrations .*--check)": Meaning(Purpose.LINT, PYTHON),
    r"eslint|biome|oxlint|prettier|xo|standard|tsd|knip|stylelint|svelte-check|next lint|"
    r"(vue-)?tsc (.* )?--noEmit": Meaning(Purpose.LINT, NODE),
    r"go (vet|build)|gofmt": Meaning(Purpose.LINT, GO),
    r"cargo (\+\S+ )?(clippy|fmt|check|build|doc)": Meaning(Purpose.LINT, RUST),
    r"mix (credo|format|compile)": Meaning(Purpose.LINT, ELIXIR),
    rf"tsc|tsup|tsdown|unbuild|rollup|webpack|{APPLICATION_BUILD}": Meaning(Purpose.BUILD, NODE),
    r"cargo|golangci-lint|staticcheck": Meaning(Purpose.UNRUNNABLE, why="It needs a program that is not installed."),
    r"echo|printf|tee|pip cache|ls|pwd|cat|env|printenv|which|date|df|free|nproc|uname|true|sleep|nc|pg_isready|"
    r"wait-\S+|set|exit|git (status|log|diff|config)|(redis-cli|mysqladmin) (.* )?ping": Meaning(Purpose.NOTHING),
    r"\S+\.py|alembic|django-admin|flask": Meaning(Purpose.OTHER, PYTHON),
}
_PATTERNS = [(re.compile(rf"(?:{pattern})(?: |$)"), meaning) for pattern, meaning in MEANINGS.items()]

UV_VALUED = (
    *("--with", "--with-requirements", "--python", "-p", "--extra", "--group", "--only-group", "--from"),
    *("--package", "--project", "--directory", "--resolution", "--env-file", "--with-editable", "--spec"),
)
MOVING = {
    "npm": ("--prefix",),
    "pnpm": ("--dir", "-C"),
    "yarn": ("--cwd",),
    "bun": ("--cwd",),
    "make": ("-C", "--directory"),
    "uv": ("--directory",),
    "poetry": ("-C", "--directory"),
    "go": ("-C",),
}
# Programs that go on to run their operands, each with its options that take a value.
WRAPPERS = {
    re.compile(r"(uv run|uv tool run|uvx|pipx run)"): UV_VALUED,
    re.compile(rf"((poetry|pdm|pipenv) run|npx|bunx|pnpx|{NODE_MANAGER} (exec|dlx|x))"): ("-p", "--package"),
    re.compile(r"coverage run"): ("--source", "--rcfile", "--omit", "--include", "--concurrency"),
    re.compile(r"(python[\d.]*)"): ("-W", "-X"),
    re.compile(r"(nyc|c8)(?! report| check-coverage)"): ("-r", "--reporter", "--require", "--lines", "--exclude"),
    re.compile(r"(timeout \S+|env|time|exec|xvfb-run|cross-env|dotenv)"): ("-e", "-u"),
}


def elsewhere(words: Words) -> tuple[str, Words] | None:
    """The folder that an option moves a command to, and the command without that option."""
    names = MOVING.get(words[0], ())
    spaced = [part for word in words for part in (word.split("=", 1) if word.partition("=")[0] in names else [word])]
    own = spaced[: spaced.index("--")] if "--" in spaced else spaced
    place = next((place for place, word in enumerate(own[:-1]) if word in names), None)
    return None if place is None else (spaced[place + 1], (*spaced[:place], *spaced[place + 2 :]))


def unwrapped(words: Words) -> Words:
    """The command that is run in the end: `pytest -x` for `uv run python -m pytest -x`."""
    line = " ".join([posixpath.basename(words[0]), *words[1:]])
    for pattern, valued in WRAPPERS.items():
        if (found := pattern.match(line)) and line[found.end() :].startswith(" "):
            rest = from_first_operand(words[found[0].count(" ") + 1 :], valued)
            rest = tuple(word for place, word in enumerate(rest) if not all("=" in w for w in rest[: place + 1]))
            if rest:
                return unwrapped(rest)
    return words


def meaning(words: Words) -> Meaning:
    """Of a command that is unwrapped already."""
    program = posixpath.basename(words[0]).partition("@")[0]
    line = " ".join([program, *words[1:]])[:1_000]
    return next((meaning for pattern, meaning in _PATTERNS if pattern.match(line)), Meaning(Purpose.OTHER))


def by_name(name: str) -> Purpose:
    """What a package's script or a make target is for, where its commands do not tell."""
    first, *rest = re.split(r"[:_-]", name.lower())
    if first in ("deploy", "publish", "release") or {"publish", "release"} & set(rest):
        return Purpose.PUBLISH
    if first in ("build", "compile", "bundle"):
        return Purpose.BUILD
    if first in ("test", "tests"):
        return Purpose.TEST
    return Purpose.LINT if re.fullmatch(r"lint|check|types?|typecheck|format|fmt", first) else Purpose.OTHER
