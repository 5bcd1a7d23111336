"""Detection and overrides, over plain file lists."""

import json

import pytest

from babysit.environments import overrides
from babysit.environments.detection import detect
from babysit.errors import Problem

PYPROJECT = '[project]\nname = "app"\ndependencies = ["attrs>=23"]\n'
CRATE = '[package]\nname = "a"\n[dependencies]\nitoa = "1"\n'
MIX = 'defp deps, do: [{:jason, "~> 1.4"}, {:credo, "~> 1.7"}]'


def package(**fields):
    return json.dumps({"name": "app", "dependencies": {"ms": "2"}} | fields)


def recipe(files, path):
    return detect(files, files.__getitem__, path)


@pytest.mark.parametrize(
    ("files", "path", "stack", "folder", "installs"),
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
        ({"package.json": package(), "esm/package.json": '{"type": "module"}'}, "esm/a.js", "Node (npm)", "", "npm"),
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
        ({"svc/go.mod": "require x v1"}, "svc/a.go", "Go", "svc", "go mod download"),
        ({"go.work": "", "svc/go.mod": "require x v1"}, "svc/a.go", "Go", "", "go mod download"),
        ({"Cargo.toml": "[workspace]", "a/Cargo.toml": CRATE}, "a/src/lib.rs", "Rust", "", "cargo fetch"),
        ({"mix.exs": 'apps_path: "apps"', "apps/a/mix.exs": MIX}, "apps/a/lib/a.ex", "Elixir", "", "mix deps.get"),
        ({"pyproject.toml": PYPROJECT, "web/package.json": package()}, "web/tool.py", "Python (pip)", "", "attrs"),
        ({"pyproject.toml": PYPROJECT, "web/package.json": package()}, "web/ci.yml", "Node (npm)", "web", "npm"),
    ],
)
def test_a_file_finds_its_project(files, path, stack, folder, installs):
    found = recipe(files, path)
    assert (found.stack, found.folder) == (stack, folder)
    assert installs in found.setup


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
    ],
)
def test_a_malformed_file_says_what_is_wrong(text, cause):
    with pytest.raises(Problem, match=cause):
        overrides.parse(text)
