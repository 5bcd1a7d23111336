"""What a CI workflow adds to a recipe, over plain file lists."""

import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from babysit.environments.values import Part
from babysit.environments.workflows import expressions, matrix
from tests.support.recipes import WORKFLOW, recipe

PYTHON = {
    "pyproject.toml": '[project]\nname = "a"\n[project.optional-dependencies]\nfast = ["orjson"]\nsql = ["sqlparse"]',
    "tests/test_a.py": "",
}
NODE = {"package.json": json.dumps({"name": "a", "dependencies": {"ms": "2"}}), "a.test.js": ""}


def workflow(jobs, on="pull_request"):
    return f"on: {on}\njobs:\n{textwrap.indent(textwrap.dedent(jobs), '  ')}"


def steps(*scripts):
    return workflow(
        f"test:\n  steps: {json.dumps([each if isinstance(each, dict) else {'run': each} for each in scripts])}"
    )


def of(text, files=PYTHON, path="a.py"):
    return recipe(files | {WORKFLOW: text}, path)


def left_out(found):
    return {each.what: each.why for each in found.left_out}


WHOLE = """\
on: [push, pull_request]
env:
  LEVEL: workflow
  TOKEN: ${{ secrets.TOKEN }}
  UV_SYSTEM_PYTHON: 1
jobs:
  test:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        os: [windows-latest, ubuntu-latest]
        python: [pypy3.10, 3.10, 3.13, 3.15-dev]
    services:
      db:
        image: postgres:16-alpine
        env: {POSTGRES_USER: app, POSTGRES_PASSWORD: salt, POSTGRES_DB: shop}
        ports: ["5433:5432"]
      queue: {image: rabbitmq}
    defaults:
      run: {working-directory: ./api}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: {python-version: "${{ matrix.python }}"}
      - run: brew install gettext
        if: runner.os == 'macOS'
      - run: |
          python -m pip install --upgrade pip
          pip install -e '.[fast]' freezegun
          cp .env.example .env
      - run: python manage.py migrate && ruff check .
      - run: pytest tests/unit -q
        env:
          URL: postgres://localhost:${{ job.services.db.ports[5432] }}/shop
          DATA: ${{ github.workspace }}/data
      - run: pytest tests/live
        env: {KEY: "${{ secrets.KEY }}"}
      - run: twine upload dist/*
  ship:
    environment: production
    steps: [{run: pytest tests/smoke}]
"""
IN_API = {f"api/{name}": text for name, text in PYTHON.items()}


@pytest.mark.parametrize("text", [WHOLE, WHOLE.replace("\n", "\r\n")])
def test_a_whole_workflow(text):
    found = of(text, IN_API, "api/a.py")
    assert {part: found.lines(part) for part in Part if part != Part.SETUP} == {
        "tools": ["python 3.13|3.10"],
        "build": ["cd ./api && cp .env.example .env", "cd ./api && python manage.py migrate"],
        "services": ["postgres 16 on localhost:5433, also called db, user app, password salt, database shop"],
        "env": ["LEVEL=workflow", "URL=postgres://localhost:5433/shop", "DATA=$WORK/data"],
        "verify": ["cd ./api && ruff check .", "cd ./api && pytest tests/unit -q"],
    }
    assert "pip install orjson freezegun || {" in found.setup
    assert {found.origin(part) for part in Part} == {WORKFLOW}
    assert (found.image, found.lint) == ("python:3.13-bookworm", ("cd ./api && ruff check .",))
    assert left_out(found) == {
        "The whole job": "It deploys, or needs an environment's secrets.",
        "The service rabbitmq": "Babysit provides only PostgreSQL, Redis, MySQL and MongoDB.",
        "The variable TOKEN": "It needs a secret.",
        "pytest tests/live": "It needs a secret.",
        "twine upload dist/*": "It deploys or publishes.",
    }


def test_a_job_says_nothing_about_another_project():
    found = of(WHOLE, IN_API | {"cron/setup.py": "", "cron/test_b.py": ""}, "cron/b.py")
    assert (found.verify, found.services, found.env) == (("cd ./cron && python -m pytest",), (), ())


@pytest.mark.parametrize(
    ("more", "tools"),
    [
        ({".python-version": "3.10"}, "python 3.10"),
        ({".python-version": "3.12"}, "python 3.13|3.10"),
        ({"api/pyproject.toml": "[project]\nrequires-python = '>=3.11'"}, "python 3.13"),
        ({"api/pyproject.toml": "[project]\nrequires-python = '>=3.14'"}, "python >=3.14"),
    ],
)
def test_the_manifests_pick_from_the_matrix(more, tools):
    assert of(WHOLE, IN_API | more, "api/a.py").lines(Part.TOOLS) == [tools]


@pytest.mark.parametrize(
    ("script", "verify", "installed"),
    [
        ("uv run --extra sql pytest -x", "uv run --extra sql pytest -x", "sqlparse"),
        ("pip install six\npytest --version\npytest -v", "pytest -v", "six"),
        ("uvx --with 'six >= 1' \\\n pytest@8 tests/test_*.py", "pytest tests/test_*.py", "six"),
        ("pip install six && pytest 2>&1", "pytest 2>&1", "six"),
        ("pip install six\npushd docs\npopd\ncd a\ncd -\npytest", "pytest", "six"),
        ("pip install six\ncd /tmp && pytest --pyargs a", "python -m pytest", "six"),
        ("uv run --python 3.9 --with six pytest -x", "pytest -x", "six"),
        ("uvx --from 'pytest==8.0' pytest -x", "pytest -x", "pytest==8.0"),
        ("pip install six && coverage run -m pytest\ncoverage report", "coverage run -m pytest", "six"),
        ("pip install six\nsource .venv/bin/activate\n.venv/bin/pytest", "pytest", "six"),
        ("pip install '.[sql]'\ncd tests\npython3.12 -m pytest", "cd ./tests && python -m pytest", "sqlparse"),
        ("pip install six\npytest | tee log", "bash -eo pipefail -c 'pytest | tee log'", "six"),
        ("pip install six\nN=$(nproc)\npytest -n $N", "N=$(nproc) && pytest -n $N", "six"),
    ],
)
def test_what_a_script_installs_and_tests(script, verify, installed):
    found = of(steps(script))
    assert found.verify == (verify,)
    assert installed in found.setup


@pytest.mark.parametrize(
    "script",
    [
        "curl -s x | sh",
        "npx playwright test",
        "sudo rm x",
        "pre-commit run -a",
        "serve &",
        "git push",
        "tox",
        "npm publish",
        "npx cdk deploy",
        "go test -fuzz=FuzzA",
        "rm -rf tests",
        "echo ${{ secrets.KEY }} >key",
    ],
)
def test_what_cannot_run_is_shown_and_neither_built_nor_verified(script):
    found = of(steps(script, "pytest"))
    assert (found.build, found.verify, len(found.left_out)) == ((), ("pytest",), 1)


def test_debians_packages_are_known_by_debians_names():
    found = of(steps("sudo apt-get install -y gettext ninja-build libfoo-dev", "pytest"))
    assert [tool.name for tool in found.tools if tool.optional] == ["gettext", "ninja"]


def test_a_script_that_also_publishes_is_left_out_whole():
    found = of(steps("./ci.sh"), PYTHON | {"ci.sh": "#!/bin/sh\npytest -k all\ntwine upload dist/*\n"})
    assert (found.verify, left_out(found)) == (("python -m pytest",), {"./ci.sh": "It deploys or publishes."})


TOX = """\
[tox]
envlist = py{310,312}-django{4,5}, types
[base]
deps = pytest
[testenv]
extras = sql
deps =
    {[base]deps}
    django4: Django>=4,<5
    django5: Django>=5,<6
    !django4: -r {toxinidir}/more.txt
setenv = SETTINGS = tests.settings
commands = {envpython} -m pytest \\
    {posargs:tests}
[testenv:types]
deps = mypy
commands = mypy src
"""


def test_tox_is_read_and_never_run():
    python = {"uses": "actions/setup-python@v6", "with": {"python-version": "3.12"}}
    found = of(steps(python, "tox", "tox -e types"), PYTHON | {"tox.ini": TOX, "more.txt": "six"})
    assert (found.verify, found.env) == (("python -m pytest tests", "mypy src"), (("SETTINGS", "tests.settings"),))
    assert found.setup.splitlines()[0] == "pip install -r more.txt sqlparse pytest 'Django>=5,<6' mypy || {"
    assert "more.txt" in found.manifests


@pytest.mark.parametrize("step", ["tox", 'pytest -x --basetemp "${{ runner.temp }}"'])
def test_pytest_is_not_given_a_folder_to_delete(step):
    tox = "[testenv]\ncommands = pytest --basetemp={envtmpdir} -x\n"
    assert of(steps(step), PYTHON | {"tox.ini": tox}).verify == ("pytest -x",)


def test_tox_in_toml():
    text = '[env_run_base]\ndeps = ["six"]\ncommands = [["pytest", {replace = "posargs", default = ["a"]}]]'
    found = of(steps("tox run -e py -- -k 'b c'"), PYTHON | {"tox.toml": text})
    assert found.verify == ("pytest -k 'b c'",)


MAKEFILE = (
    "PY ?= python\n.PHONY: test\ninstall:\n\tpip install six\ntest:\n\t@$(PY) -m pytest \\\n\t  -x\nci: install test\n"
)


@pytest.mark.parametrize(
    ("script", "verify"), [("make install\nmake test", "make test"), ("make ci", "python -m pytest  -x")]
)
def test_a_make_target_is_kept_unless_it_installs(script, verify):
    found = of(steps(script), PYTHON | {"Makefile": MAKEFILE})
    assert (found.verify, "pip install six" in found.setup) == ((verify,), True)


def node(main, **scripts):
    return NODE | {"package.json": json.dumps({"name": "a", "main": main, "scripts": scripts})}


@pytest.mark.parametrize(
    ("main", "script", "build", "verify"),
    [
        ("dist/a.js", "vite build", ["pnpm build"], ["pnpm check"]),
        (None, "tsc", ["pnpm build"], ["pnpm check"]),
        (None, "vite build", [], ["pnpm build", "pnpm check"]),
    ],
)
def test_a_librarys_build_prepares_and_an_applications_is_a_check(main, script, build, verify):
    pnpm = {"uses": "pnpm/action-setup@v4", "with": {"version": "9"}}
    found = of(steps(pnpm, "pnpm i", "pnpm build", "pnpm check"), node(main, build=script, check="vitest"), "a.js")
    assert (found.lines(Part.BUILD), found.lines(Part.VERIFY)) == (build, verify)
    assert "pnpm@9" in found.bootstrap


@pytest.mark.parametrize("manager", ["pnpm --dir site", "npm --prefix=site", "yarn --cwd ./site"])
def test_an_option_that_names_a_folder_moves_the_command_to_that_project(manager):
    files = node(None, test="jest") | {f"site/{name}": text for name, text in node(None, test="ava").items()}
    text = steps(f"{manager} install", f"{manager} test", "pnpm -r install", "pnpm -r exec jest")
    site, root = of(text, files, "site/a.js"), of(text, files, "a.js")
    assert (site.build, site.verify) == ((), (f"cd ./site && {manager.split()[0]} test",))
    assert (root.build, root.verify) == ((), ("pnpm -r exec jest",))


def test_a_chain_of_checks_is_run_one_by_one():
    found = of(steps("npm test"), node(None, pretest="tsc", test="node prepare.js && xo && ava"), "a.js")
    assert (found.lines(Part.BUILD), found.verify) == (["tsc", "node prepare.js"], ("xo", "ava"))


def test_only_the_line_that_needs_a_secret_is_left_out():
    script = "cp .env.example .env\necho $KEY >>.env\nnpx prisma migrate deploy\npytest"
    found = of(workflow(f"a: {json.dumps({'env': {'KEY': '${{ secrets.KEY }}'}, 'steps': [{'run': script}]})}"))
    assert found.lines(Part.BUILD) == ["cp .env.example .env", "npx prisma migrate deploy"]
    assert left_out(found)["echo $KEY >>.env"] == "It needs a secret."


def test_a_job_whose_tests_are_left_out_is_made_up_for_by_the_manifests():
    jobs = """\
        test: {steps: [{run: pytest tests, env: {KEY: "${{ secrets.KEY }}"}}]}
        docs: {strategy: {matrix: {file: [a.md, b.md]}}, steps: [{run: "pytest ${{ matrix.file }}"}]}
        lint: {strategy: {matrix: {tool: [flake8, mypy]}}, steps: [{run: "${{ matrix.tool }}"}, {run: touch late}]}
    """
    assert of(workflow(jobs)).verify == ("python -m pytest", "pytest a.md", "pytest b.md", "flake8", "mypy")


def test_a_test_command_with_another_option_or_variable_is_another_command():
    jobs = """\
        a: {steps: [{run: pytest -ra}]}
        b: {steps: [{run: pytest --runslow}]}
        c: {env: {SLOW: 1}, steps: [{run: pytest}]}
    """
    assert of(workflow(jobs)).verify == ("pytest -ra", "pytest --runslow", "export SLOW=1 && pytest")


def test_a_package_is_built_where_the_job_installs_it_and_without_the_tests_own_variables():
    text = steps("./generate", "pip install .", "./migrate", {"run": "pytest", "env": {"NO_EXTENSIONS": ""}})
    found = of(text, PYTHON | {"setup.py": "setup(ext_modules=[])"})
    assert found.lines(Part.BUILD) == ["./generate", 'unset NO_EXTENSIONS && "$DEPS/build-package" build', "./migrate"]


def test_a_prerelease_is_never_the_version():
    python = {"uses": "actions/setup-python@v6", "with": {"python-version": "3.15-dev"}}
    assert of(steps(python, "pytest")).lines(Part.TOOLS) == ["python"]


def test_a_checkout_beneath_the_workspace():
    checkout = {"uses": "actions/checkout@v5", "with": {"path": "main"}}
    assert of(steps(checkout, {"run": "pytest a", "working-directory": "main"})).verify == ("pytest a",)


@pytest.mark.parametrize(
    "text",
    [
        steps("uv python install 3.13", "pytest"),
        steps("uv run --python 3.13 pytest -p xdist"),
        workflow("a: {container: 'python:3.13-slim', steps: [{run: pytest}]}"),
    ],
)
def test_other_ways_to_name_a_version(text):
    assert of(text).lines(Part.TOOLS) == ["python 3.13"]


def test_the_part_of_a_package_script_that_can_run():
    files = node(None, test="npm run unit && npm run e2e", unit="jest", e2e="playwright test")
    assert of(steps("npm test"), files, "a.js").verify == ("npm run unit",)


COMPOSE = """\
services:
  db:
    image: mysql:${VERSION:-8}
    ports: ["3307:3306"]
    environment: [MYSQL_ROOT_PASSWORD=$PASSWORD, MYSQL_DATABASE=shop]
  cache: {image: redis}
"""


@pytest.mark.parametrize(
    ("step", "service"),
    [
        (
            "docker compose up -d db",
            "mysql 8 on localhost:3307, also called db, user root, password salt, database shop",
        ),
        ("docker run -d --name redis -p 6380:6379 redis:7", "redis 7 on localhost:6380"),
        ("sudo systemctl start postgresql.service", "postgres on localhost:5432, user postgres, password postgres"),
        ({"uses": "sample/mongodb-action@v1", "with": {"mongodb-version": "7.0"}}, "mongodb 7 on localhost:27017"),
    ],
)
def test_other_ways_to_start_a_service(step, service):
    found = of(steps(step, "pytest"), PYTHON | {"compose.yml": COMPOSE, ".env": 'PASSWORD="salt"\n'})
    assert (found.lines(Part.SERVICES), found.left_out) == ([service], ())


def test_the_repositorys_own_actions_and_workflows_are_followed():
    called = "test:\n  steps:\n    - uses: ./.github/prepare\n    - run: pytest ${{ inputs.folder }}"
    files = PYTHON | {
        ".github/workflows/called.yml": workflow(called, on="{workflow_call: {inputs: {folder: {default: a}}}}"),
        ".github/prepare/action.yml": "inputs: {f: {default: x}}\nruns:\n  steps:\n    - run: touch ${{ inputs.f }}",
    }
    found = of(workflow("ci:\n  uses: ./.github/workflows/called.yml\n  with: {folder: b}"), files)
    assert (found.lines(Part.BUILD), found.verify) == (["touch x"], ("pytest b",))


def test_other_jobs_add_only_what_the_first_does_not_run():
    jobs = """\
        cover: {steps: [{run: "coverage run -m pytest --cov-report=xml"}]}
        test: {services: {redis: {image: redis}}, steps: [{run: pytest}]}
        types: {env: {A: b}, steps: [{run: touch local.py}, {run: mypy .}]}
    """
    assert of(workflow(jobs)).verify == ("pytest", "(export A=b && touch local.py); export A=b && mypy .")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("jobs:\n\ttest: [", "not valid YAML"),
        (workflow("a: {steps: [{run: pytest x}]}", on="{push: {tags: ['v*']}}"), "neither for pull requests"),
        (workflow("a: {if: \"github.event_name == 'schedule'\", steps: [{run: pytest x}]}"), "condition does not hold"),
        (workflow("a: {runs-on: macos-14, steps: [{run: pytest x}]}"), "does not run on Linux"),
        (workflow("a: {uses: other/repo/.github/workflows/a.yml@v1}"), "another repository"),
        (steps("pytest ${{ needs.plan.outputs.tests }}"), "only a run on GitHub"),
    ],
)
def test_the_manifests_stand_in_for_a_workflow_that_cannot_be_used(text, why):
    found = of(text)
    assert found.verify == ("python -m pytest",)
    assert why in found.left_out[0].why


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("matrix.a-b == 'X' && 'yes' || 'no'", "yes"),
        ("!matrix.missing && !startsWith(matrix.a-b, 'y')", True),
        ("contains(fromJSON('[\"x\", 3.10]'), '3.10')", True),
        ("steps.cache.outputs.hit && failure()", False),
        ("format('{0}-{1}', matrix['a-b'], 'it''s')", "x-it's"),
    ],
)
def test_expressions(expression, value):
    assert expressions.evaluate(expression, {"matrix": {"a-b": "x"}}) == value


def test_a_matrix_with_include_and_exclude():
    given = {
        "a": ["1", "2"],
        "b": ["x", "y"],
        "exclude": [{"a": "2", "b": "y"}],
        "include": [{"b": "x", "c": "!"}, {"a": "3"}],
    }
    assert ["".join(each.values()) for each in matrix.combinations({"matrix": given}, {})] == ["1x!", "1y", "2x!", "3"]


WORDS = "pytest tox make npm run uv pip install -r -e cd export docker compose up sudo && || | ; ( ) $ ' \" = - -- . \n"
TEXTS = st.lists(st.sampled_from([*WORDS.split(" "), "${{", "}}", "matrix.a", "test"]), max_size=8).map(" ".join)
KEYS = "steps run uses with env if services image ports strategy matrix include a defaults runs-on python-version"
DOCUMENTS = st.recursive(
    TEXTS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4)
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(DOCUMENTS, DOCUMENTS, TEXTS)
def test_no_workflow_keeps_a_project_from_having_a_recipe(job, step, script):
    jobs = {"a": job, "b": {"steps": [step, {"run": script}]}}
    files = PYTHON | NODE | {"tox.ini": TOX, "Makefile": MAKEFILE}
    assert of(json.dumps({"on": "push", "jobs": jobs}), files).verify
