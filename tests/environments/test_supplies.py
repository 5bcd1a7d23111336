"""Tools and services from conda-forge, in both sandboxes."""

import socket

import pytest

from babysit.environments.models import Run
from babysit.environments.obstacles import Blocked
from tests.support import sample
from tests.support.recipes import WORKFLOW, logs, prove_and_fix, run_on_head
from tests.support.sandboxes import require

pytestmark = pytest.mark.usefixtures("kept_tools")


def watch(babysit, repo, files):
    repo.commit(files)
    babysit.watch(pull := repo.open_pull("Add arithmetic", sample.BRANCH))
    return pull


def test_the_languages_that_a_project_asks_for_are_supplied_read_only(babysit, repo, either_sandbox):
    watch(babysit, repo, {".babysit.toml": 'tools = ["python 3.12", "node 24", "bun", "go 1.25", "java 21"]'})
    script = """
        python -c 'import ssl, sqlite3, sys; print(*sys.version_info[:2])'
        node -p 'parseInt(process.versions.node)'
        bun -e 'console.log(typeof Bun)'
        go env GOVERSION | cut -d. -f1,2
        echo 'class A { public static void main(String[] a) {
            System.out.println(Runtime.version().feature()); } }' >A.java
        java A.java
        for folder in /tools/*; do touch "$folder/new" 2>/dev/null && echo "$folder is writable"; done
    """
    assert run_on_head(script).output.splitlines() == ["3 12", "24", "object", "go1.25", "21"]


@pytest.mark.parametrize("sandbox", ["docker"])
def test_an_image_without_clippy_gets_it(babysit, repo, settings, sandbox):
    settings.SANDBOX, settings.IMAGE = sandbox, require(sandbox)
    crate = '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'
    watch(babysit, repo, {"Cargo.toml": crate, "src/lib.rs": "pub fn one() -> u8 {\n    return 1;\n}\n"})
    assert "unneeded `return`" in run_on_head("cargo clippy --message-format=short", "src/lib.rs").output


def test_what_the_sandbox_has_is_not_downloaded(babysit, repo, settings):
    settings.TOOLS = "off"
    watch(babysit, repo, {"pyproject.toml": "[project]\nrequires-python = '>=3.9'"})
    assert run_on_head("ls /tools 2>/dev/null; python -c 'print(1)'").output == "1\n"


@pytest.mark.parametrize(
    ("channel", "remedy"),
    [
        ("conda-forge", "conda-forge has no such version"),
        ("off", "Supplying tools is turned off"),
        ("http://127.0.0.1:{port}/mirror", "set BABYSIT_TOOLS to a mirror"),
    ],
)
def test_a_version_that_cannot_be_had_is_called_that(babysit, repo, settings, channel, remedy):
    watch(babysit, repo, {"pyproject.toml": "[project]\nrequires-python = '>=3.99'"})
    with socket.socket() as closed_mirror:
        closed_mirror.bind(("127.0.0.1", 0))
        settings.TOOLS = channel.format(port=closed_mirror.getsockname()[1])
        with pytest.raises(Blocked, match=rf"needs Python >=3.99, and the sandbox has Python 3\.\d+.*{remedy}"):
            run_on_head("true")


WEB_APP = {
    WORKFLOW: """\
on: pull_request
jobs:
  test:
    services:
      db:
        image: postgres:16
        env: {POSTGRES_USER: app, POSTGRES_PASSWORD: salt, POSTGRES_DB: shop}
        ports: ["5433:5432"]
      cache: {image: "redis:7"}
    steps:
      - run: echo "URL=postgres://app:salt@db:5433/shop" >> "$GITHUB_ENV"
      - run: psql "$URL" -f schema.sql
      - run: python -m unittest
""",
    "schema.sql": "CREATE TABLE sums (value int PRIMARY KEY);",
    "store.py": """\
import os, subprocess


def keep(value):
    run = lambda *command: subprocess.check_output(command, text=True).strip()
    assert run("redis-cli", "incr", "runs") == "1"
    query = f"INSERT INTO sums VALUES ({value}); SELECT sum(value) FROM sums"
    return int(run("psql", os.environ["URL"], "-qAtc", query))
""",
    "test_store.py": "import store, unittest\n\n\nclass Case(unittest.TestCase):\n"
    "    def test_keep(self):\n        assert store.keep(7) == 7\n",
}


def test_a_project_whose_tests_need_postgresql_and_redis(babysit, approver, repo, either_sandbox):
    """Each run inserts the same key, so any data from an earlier one would fail it."""
    repo.commit(WEB_APP)
    proof = sample.proof("__import__('store').keep(add(2, 3))", 5)
    pull = repo.open_pull("Add arithmetic", sample.BRANCH)
    assert prove_and_fix(babysit, approver, pull, "calc.py", proof, sample.ADD.patch)["python -m unittest"] == 0
    assert Run.objects.filter(label="services").count() == 1


def test_the_provers_brief_names_the_runner_the_services_and_the_variables(babysit, repo):
    repo.commit(WEB_APP | {".babysit.toml": "env = {MODE = 'test'}"})
    sample.ADD.raise_on(pull := repo.open_pull("Add arithmetic", sample.BRANCH))
    babysit.watch(pull)
    babysit.investigate(sample.ADD)
    brief = babysit.next("prove")["brief"]
    for words in ("postgres 16 on localhost:5433", "MODE=test", "python -m unittest test_store.py"):
        assert words in brief


def test_a_run_with_services_reaches_its_own_and_not_the_hosts(babysit, repo, either_sandbox, settings):
    with socket.create_server(("127.0.0.1", 0)) as hosts_own, socket.create_server(("127.0.0.1", 0)) as other:
        port, other_port = hosts_own.getsockname()[1], other.getsockname()[1]
        watch(babysit, repo, {".babysit.toml": f'services = ["redis://:salt@localhost:{port}"]'})
        script = f"""
            REDISCLI_AUTH=salt redis-cli -p {port} ping
            (: </dev/tcp/127.0.0.1/{other_port}) 2>/dev/null && echo reached the host
            tail -n +2 /proc/net/route; ls {settings.HOME} 2>/dev/null; env | grep GITHUB_TOKEN
        """
        assert run_on_head(script).output == "PONG\n"


def test_mysql_and_mongodb_have_the_given_accounts(babysit, repo, either_sandbox):
    text = """
        setup = "pip install pymongo"
        services = ["mysql://app:s'lt@localhost:3307/shop", "mongodb://app:salt@localhost:27018"]
    """
    watch(babysit, repo, {".babysit.toml": text})
    script = """
        MYSQL_PWD="s'lt" mysql -h 127.0.0.1 -P 3307 -u app shop -Nse 'CREATE TABLE a (b int); SELECT DATABASE()'
        python -c 'import pymongo; print(pymongo.MongoClient("mongodb://app:salt@localhost:27018").a.b.count_documents({}))'
    """
    assert run_on_head(script).output == "shop\n0\n", logs()


def test_without_a_sandbox_a_run_stops_if_its_services_port_is_taken(babysit, repo, settings):
    settings.SANDBOX = "process"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        watch(babysit, repo, {".babysit.toml": f'services = ["redis://localhost:{port}"]'})
        with pytest.raises(Blocked, match="Setting up the services failed"):
            run_on_head("true")
    assert run_on_head(f"redis-cli -p {port} ping").output == "PONG\n"
