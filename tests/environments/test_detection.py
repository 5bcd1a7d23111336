"""Detection and overrides, over plain file lists."""

import json

import pytest

from babysit.environments import overrides
from babysit.environments.reach import reached
from babysit.environments.values import Part
from babysit.errors import Problem
from tests.support.recipes import folder, recipe

PYPROJECT = '[project]\nname = "app"\ndependencies = ["attrs>=23"]\n'
CRATE = '[package]\nname = "a"\n[dependencies]\nitoa = "1"\n'
MIX = 'defp deps, do: [{:jason, "~> 1.4"}, {:credo, "~> 1.7"}]'


def package(**fields):
    return json.dumps({"name": "app", "dependencies": {"ms": "2"}} | fields)


@pytest.mark.parametrize(
    ("files", "path", "stack", "place", "installs"),
    [
        ({"requirements.txt": "attrs"}, "a.py", "Python (pip)", "", "pip install -r requirements.txt"),
        ({"requirements-dev.txt": "attrs"}, "a.py", "Python (pip)", "", "-r requirements-dev.txt"),
        ({"api/pyproject.toml": PYPROJECT}, "api/x/a.py", "Python (pip)", "api", "pip install 'attrs>=23'"),
        ({"setup.py": "setup(install_requires=['six'])"}, "a.py", "Python (pip)", "", "pip install six"),
        ({"setup.py": "setup(install_requires=read())"}, "a.py", "Python (pip)", "", "pip install -e ."),
        ({"setup.cfg": "[options]\ninstall_requires =\n six"}, "a.py", "Python (pip)", "", "pip install six"),
        ({"pyproject.toml": PYPROJECT, "tests/requirements.txt": "x"}, "tests/a.py", "Python (pip)", "", "-r tests/"),
        ({"pyproject.toml": PYPROJECT, "uv.lock": ""}, "a.py", "Python (uv)", "", "uv sync --all-packages --frozen"),
        (
            {"pyproject.toml": "[tool.uv.workspace]\nmembers = ['libs/*']", "libs/a/pyproject.toml": PYPROJECT},
            *("libs/a/a.py", "Python (uv)", "", "uv sync"),
        ),
        ({"pyproject.toml": "[tool.poetry.dependencies]\nsix = '1'"}, "a.py", "Python (Poetry)", "", "--no-root"),
        ({"package.json": package()}, "a.ts", "Node (npm)", "", "--legacy-peer-deps --omit=dev"),
        ({"package.json": package(), "package-lock.json": ""}, "a.js", "Node (npm)", "", "npm ci"),
        (
            {"package.json": package(), "esm/package.json": '{"type": "module", "version": "1"}'},
            "esm/a.js",
            "Node (npm)",
            "",
            "npm",
        ),
        ({"web/package.json": package(), "web/yarn.lock": ""}, "web/a.js", "Node (Yarn)", "web", "--frozen-lockfile"),
        ({"package.json": package(packageManager="yarn@4.5.0")}, "a.js", "Node (Yarn)", "", "--no-immutable"),
        (
            {"package.json": "{}", "pnpm-workspace.yaml": "packages:\n  - 'p/*'\n", "p/a/package.json": package()},
            *("p/a/a.js", "Node (pnpm)", "", "pnpm install"),
        ),
        (
            {"package.json": package(workspaces=["p/*"]), "p/a/package.json": package()},
            "p/a/a.js",
            "Node (npm)",
            "",
            "npm",
        ),
        (
            {"package.json": package(workspaces=["p/*"]), "e/package.json": package()},
            "e/a.js",
            "Node (npm)",
            "e",
            "npm",
        ),
        ({"package.json": package(), "bun.lock": ""}, "a.ts", "Bun", "", "bun install"),
        ({"package.json": package(devEngines={"packageManager": {"name": "pnpm"}})}, "a.js", "Node (pnpm)", "", "pnpm"),
        ({"Pipfile": '[packages]\nsix = "*"\nidna = {version = "==3.7"}'}, "a.py", "Python (pip)", "", "six idna==3.7"),
        ({"svc/go.mod": "require x v1"}, "svc/a.go", "Go", "svc", "go mod download"),
        ({"go.work": "", "svc/go.mod": "require x v1"}, "svc/a.go", "Go", "", "go mod download"),
        ({"Cargo.toml": "[workspace]", "a/Cargo.toml": CRATE}, "a/src/lib.rs", "Rust", "", "cargo fetch"),
        ({"mix.exs": 'apps_path: "apps"', "apps/a/mix.exs": MIX}, "apps/a/lib/a.ex", "Elixir", "", "mix deps.get"),
        ({"pyproject.toml": PYPROJECT, "web/package.json": package()}, "web/tool.py", "Python (pip)", "", "attrs"),
        ({"pyproject.toml": PYPROJECT, "web/package.json": package()}, "web/ci.yml", "Node (npm)", "web", "npm"),
    ],
)
def test_a_file_finds_its_project(files, path, stack, place, installs):
    found = recipe(files, path)
    assert (found.stack, found.folder) == (stack, place)
    assert installs in found.setup
    assert "|| true" not in found.setup


@pytest.mark.parametrize(
    "files",
    [
        {"test_a.py": ""},
        {"requirements.txt": "# none yet\n"},
        {"pyproject.toml": '[project]\nname = "app"', "tests/test_a.py": "import unittest"},
        {"pyproject.toml": "not [toml"},
        {"pyproject.toml": "project = 3\ntool = []\n[dependency-groups]\ndev = [{include-group = 'dev'}]"},
        {"package.json": package(dependencies=[], scripts=3, workspaces=7)},
        {"package.json": "[]"},
        {"go.mod": "module a"},
        {"go.mod": "require x v1", "vendor/modules.txt": ""},
        {"Cargo.toml": '[package]\nname = "a"\n[dependencies]'},
        {"mix.exs": '# {:jason, "~> 1.4"}'},
    ],
)
def test_without_dependencies_nothing_is_installed(files):
    assert recipe(files, "run.sh").setup == ""


def test_python_takes_the_extras_and_groups_for_development_and_never_its_own_release():
    text = f"""{PYPROJECT}
        [project.optional-dependencies]
        test = ["App[fast]", "freezegun"]
        fast = ["orjson"]
        docs = ["sphinx"]
        [dependency-groups]
        dev = [{{include-group = "extra"}}]
        extra = ["hypothesis"]"""
    first = recipe({"pyproject.toml": text}, "a.py").setup.splitlines()[0]
    assert first == "pip install 'attrs>=23' freezegun hypothesis orjson || {"


def test_included_requirements_are_manifests_too():
    files = {"requirements.txt": "-r pins/a.txt", "pins/a.txt": "-c b.txt\n-r a.txt", "pins/b.txt": "", "c.txt": ""}
    assert set(recipe(files, "a.py").manifests) == files.keys() - {"c.txt"}


@pytest.mark.parametrize(
    ("files", "verify", "lint"),
    [
        ({"pyproject.toml": PYPROJECT}, [], []),
        (
            {"pyproject.toml": f"{PYPROJECT}[tool.ruff]\n[tool.mypy]", "test_a.py": ""},
            ["python -m pytest"],
            ["ruff", "mypy"],
        ),
        ({"requirements.txt": "django", "manage.py": "", "a/test_a.py": ""}, ["python manage.py test"], []),
        ({"package.json": package(scripts={"test": 'echo "Error: no test specified"'}), "a.test.js": ""}, [], []),
        ({"package.json": package(scripts={"test": "mocha", "lint": "prettier -w ."})}, [], []),
        (
            {"package.json": package(scripts={"test": "jest", "lint": "eslint ."}), "test/a.js": ""},
            ["npm test"],
            ["npm"],
        ),
        (
            {
                "package.json": package(packageManager="pnpm@10.1.0", scripts={"test": "ava", "types": "tsc"}),
                "test.js": "",
            },
            ["pnpm test", "pnpm run types"],
            [],
        ),
        ({"package.json": package(), "bun.lock": "", "a.test.ts": "import 'bun:test'"}, ["bun test"], []),
        ({"go.mod": "", "a_test.go": ""}, ["go test ./..."], ["go"]),
        ({"Cargo.toml": CRATE}, ["cargo test"], ["cargo"]),
        ({"mix.exs": MIX, "test/a_test.exs": ""}, ["mix test"], ["mix"]),
    ],
)
def test_verification_and_linters_are_found_only_where_they_exist(files, verify, lint):
    found = recipe(files, "")
    assert (list(found.verify), [command.split()[0] for command in found.lint]) == (verify, lint)


@pytest.mark.parametrize(
    ("files", "test", "command"),
    [
        ({"a/setup.py": "", "a/test_b.py": ""}, "a/test_b.py", "cd ./a && python -m pytest test_b.py"),
        ({"package.json": package(devDependencies={"vitest": "3"})}, "a b.test.ts", "npx vitest run 'a b.test.ts'"),
        ({"package.json": package()}, "a.test.js", ""),
        (
            {"requirements.txt": "django", "manage.py": "", "a/tests.py": ""},
            "a/tests.py",
            "python manage.py test a.tests",
        ),
        ({"go.mod": ""}, "x/a_test.go", "go test ./x"),
        ({"Cargo.toml": CRATE}, "tests/a.rs", "cargo test --test=a"),
        ({"Cargo.toml": CRATE}, "src/a.rs", ""),
        ({"mix.exs": MIX}, "test/a_test.exs", "mix test test/a_test.exs"),
    ],
)
def test_the_command_for_some_tests(files, test, command):
    assert recipe(files, test).test_command([test]) == command


@pytest.mark.parametrize(
    ("files", "image"),
    [
        ({"setup.py": "", ".python-version": "3.10.4\n"}, "python:3.10-bookworm"),
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.13"'}, "python:3.13-bookworm"),
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.8,<3.12"'}, "python:3.11-bookworm"),
        ({"package.json": package(), ".nvmrc": "v20.1"}, "node:20-bookworm"),
        ({"Cargo.toml": "", "rust-toolchain.toml": '[toolchain]\nchannel = "1.80"'}, "rust:1.80"),
    ],
)
def test_the_image_follows_the_projects_version(files, image):
    assert recipe(files, "").image == image


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("verify = [", "not valid TOML"),
        ("verify = [3]", "`verify` must be a string or a list"),
        ("image = ['a']", "`image` must be"),
        ("verfy = 'a'", "`verfy` is no setting"),
        ("[web]\nverify = 'a'", "`web` is no setting"),
        ("folders = 3", "one table for each folder"),
        ("[folders.'../a']", "outside the repository"),
        ("[folders.web]\nsetup = 3", "`setup` for `web`"),
        ("[tools]\npython = 3.10", 'Write "3.10"'),
        ("tools = ['python three']", "is no tool"),
        ("tools = ['../x 1']", "is no tool"),
        ("services = ['kafka']", "Use postgres, redis, mysql or mongodb"),
        ("[services.postgres]\nport = 80", "from 1024 to 65535"),
        ("[services.postgres]\nname = 'x'", "`name` of `postgres`"),
        ("services = ['postgres://localhost:x/a']", "is no address"),
        ("services = ['postgres 15', 'postgres 16']", "two services on one port"),
        ("[env]\nPATH = '/x'", "cannot set `PATH`"),
        ("env = ['DEBUG']", "Write NAME=value"),
    ],
)
def test_a_malformed_file_says_what_is_wrong(text, cause):
    with pytest.raises(Problem, match=cause):
        overrides.parse(text)


@pytest.mark.parametrize(
    "text",
    [
        'tools = ["python 3.12", "node 22"]\nservices = ["postgres://app:s%40lt@localhost:5433/shop"]\nenv = ["A=1"]',
        'tools = "Python@3.12.x, nodejs=22"\nenv = "export A=\'1\'\\r\\n"\n'
        '[[services]]\nname = "postgresql"\n{service}',
        '[tools]\npython = "3.12"\nnode = 22\n[env]\nA = 1\n[services.postgres]\n{service}',
    ],
)
def test_the_ways_to_write_a_part_agree(text):
    service = 'port = 5433\nuser = "app"\npassword = "s@lt"\ndatabase = "shop"'
    found = overrides.apply(recipe({}, "a.txt"), overrides.parse(text.replace("{service}", service)), folder({}))
    assert [found.lines(part) for part in (Part.TOOLS, Part.SERVICES, Part.ENV)] == [
        ["python 3.12", "node 22"],
        ["postgres on localhost:5433, user app, password s@lt, database shop"],
        ["A=1"],
    ]


@pytest.mark.parametrize(
    ("files", "path", "tools"),
    [
        ({"setup.py": "", ".python-version": "3.13.1\r\n"}, "", ["python 3.13"]),
        ({"requirements.txt": "a", "runtime.txt": "python-3.10.2"}, "", ["python 3.10"]),
        ({"setup.py": "setup(python_requires='>=3.12')", ".python-version": "my-env"}, "", ["python >=3.12"]),
        ({"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.12"'}, "", ["python >=3.12,<4"]),
        ({"a/setup.py": "", ".tool-versions": "nodejs 20.1.0\npython 3.9.1"}, "a/b.py", ["python 3.9"]),
        ({"package.json": package(engines={"node": "^20.5 || >=22"})}, "", ["node >=20.5,<21|>=22"]),
        ({"package.json": package(volta={"node": "22.3.0"})}, "", ["node >=22.3,<23"]),
        ({"package.json": package(packageManager="pnpm@11.0.1"), ".nvmrc": "20"}, "", ["node >=22.13"]),
        ({"package.json": package(devEngines={"runtime": {"name": "node", "version": "24.x"}})}, "", ["node ==24.*"]),
        ({"package.json": package(packageManager="bun@1.2.0")}, "", ["node", "bun"]),
        ({"go.mod": "module a\ngo 1.23.1\n"}, "", ["go >=1.23.1"]),
        ({".java-version": "21.0.2"}, "A.java", ["java 21"]),
    ],
)
def test_the_tools_that_a_project_asks_for(files, path, tools):
    assert recipe(files, path).lines(Part.TOOLS) == tools


def library(name, *uses, main="dist/index.js", **scripts):
    dependencies = dict.fromkeys(uses, "*")
    return json.dumps({"name": name, "main": main, "dependencies": dependencies, "scripts": {"build": "tsc"} | scripts})


WORKSPACE = {
    "package.json": package(workspaces=["p/*"], scripts={"typecheck": "tsc"}),
    "p/app/package.json": library("app-of-ours", "ui", test="jest"),
    "p/app/a.test.js": "",
    "p/ui/package.json": library("ui", "core"),
    "p/core/package.json": library("core"),
    "p/apart/package.json": library("apart", test="jest"),
    "p/apart/a.test.js": "",
}
PACKAGE = '"$DEPS/build-package" build'


@pytest.mark.parametrize(
    ("files", "path", "build"),
    [
        ({"pyproject.toml": PYPROJECT}, "a.py", []),
        ({"pyproject.toml": "[tool.hatch.build.hooks.vcs]\nversion-file = 'v.py'"}, "a.py", [PACKAGE]),
        ({"x/setup.py": "setup(ext_modules=cythonize('a.pyx'))"}, "x/a.pyx", [f"cd ./x && {PACKAGE}"]),
        ({"pyproject.toml": "[build-system]\nbuild-backend = 'mesonpy'"}, "a.c", [PACKAGE]),
        (
            {"requirements.txt": "a", "manage.py": "", "s/settings.py": "'ManifestStaticFilesStorage'"},
            *("a.py", ["python manage.py collectstatic --noinput"]),
        ),
        (WORKSPACE, "p/core/a.ts", ["cd ./p/core && npm run build", "cd ./p/ui && npm run build"]),
        (WORKSPACE, "p/apart/a.ts", []),
        (
            WORKSPACE | {"p/core/dist/index.js": ""},
            "p/ui/a.ts",
            ["cd ./p/core && npm run build", "cd ./p/ui && npm run build"],
        ),
        ({"pyproject.toml": "[build-system]\nrequires = []", "a.pyx": ""}, "a.pyx", [PACKAGE]),
        ({"package.json": library("a"), "a.test.js": "import './src/a'"}, "a.ts", []),
        ({"package.json": library("a"), "test/a.js": "require('../dist/a')"}, "a.ts", ["npm run build"]),
        ({"package.json": library("a", main="a.js", pretest="tsc"), "a.js": ""}, "a.ts", []),
        ({"package.json": package(scripts={"prepare": "svelte-kit sync"})}, "a.ts", ["npm run prepare"]),
        ({"package.json": package(scripts={"prepare": "husky"})}, "a.ts", []),
    ],
)
def test_only_what_tests_need_is_built(files, path, build):
    assert recipe(files, path).lines(Part.BUILD) == build


def test_a_change_reaches_the_projects_around_it_and_those_that_depend_on_it():
    def commands(files, path):
        return {command for each in reached(folder(files), [path]) for command in recipe(files, each).verify}

    assert commands(WORKSPACE, "p/core/a.ts") == {"cd ./p/app && npm test", "npm run typecheck"}
    services = {"lib/setup.py": "", "api/requirements.txt": "-e ../lib", "api/test_a.py": ""}
    services |= {"cron/requirements.txt": "six", "cron/test_a.py": ""}
    assert commands(services, "lib/a.py") == {"cd ./api && python -m pytest"}
