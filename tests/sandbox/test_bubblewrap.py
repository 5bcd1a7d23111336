import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from babysit.sandbox.choose import choose
from babysit.sandbox.toolchains import SYSTEM_PATH
from babysit.sandbox.values import Request

# Root takes another path through bubblewrap.py, so a suite that runs as root would never try this one.
AS_ORDINARY_USER = """
import os, sys
from babysit.sandbox.choose import choose
from babysit.sandbox.values import Limits, Request

if os.geteuid() == 0:
    os.setgroups([])
    os.setgid(60600)
    os.setuid(60600)
    sys.executable = sys.argv[1]  # one that this user can reach
for command in sys.argv[2:]:
    result = choose("bubblewrap").run(Request(command=command, archives=(), limits=Limits(memory=50 * 2**20)))
    print(result.stopped or result.output.strip())
"""


@pytest.fixture
def name():
    return "bubblewrap"


@pytest.fixture
def install_go(tmp_path, monkeypatch):
    """Puts a stand-in for Go on PATH, in a prefix within a home folder."""
    monkeypatch.setenv("HOME", str(tmp_path))

    def install(folder):
        prefix = tmp_path / folder
        for part in ("bin/go", "lib/standard", "etc/token", "data/database"):
            (prefix / part).parent.mkdir(parents=True)
            (prefix / part).write_text(f"#!/bin/sh\necho {prefix}")
            (prefix / part).chmod(0o755)
        monkeypatch.setenv("PATH", f"{prefix}/bin:{SYSTEM_PATH}:{Path(shutil.which('bwrap')).parent}")
        return prefix

    return install


def files_of_go(sandbox):
    command = 'go >/dev/null && cd "$(dirname "$(command -v go)")/.." && find . -type f | sort'
    return sandbox.run(Request(command=command, archives=())).output.split()


def test_a_tool_chain_is_shown_without_its_settings_or_a_hidden_folder(image, install_go):
    prefix = install_go("sdk")

    assert files_of_go(choose("bubblewrap", hide=[prefix / "data"])) == ["./bin/go", "./lib/standard"]


def test_a_prefix_that_holds_a_persons_files_shows_only_the_program(sandbox, install_go):
    install_go(".local")

    assert files_of_go(sandbox) == ["./bin/go"]


def test_identity_changes_with_a_tool_chain(sandbox, install_go):
    prefix = install_go("sdk")
    before = sandbox.identity("")

    (prefix / "bin" / "go").write_text("a later version")

    assert sandbox.identity("") != before


def test_works_for_an_ordinary_user(image):
    python = shutil.which("python3", path=SYSTEM_PATH) or sys.executable
    commands = [
        "id -un",
        "for f in / /dev $DEPS $WORK; do touch $f/new 2>/dev/null && echo $f; done",
        "head -c 60M /dev/zero >big; sleep 10",
    ]
    env = os.environ | {"PATH": f"{SYSTEM_PATH}:{Path(shutil.which('bwrap')).parent}", "HOME": os.devnull}

    output = subprocess.check_output(
        [sys.executable, "-c", AS_ORDINARY_USER, python, *commands], env=env, cwd=Path(__file__).parents[2]
    )

    assert output.decode().split() == ["sandbox", "/work", "memory"]
