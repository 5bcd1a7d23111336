"""Rootless Docker's way with folders. To root, an ordinary engine is alike: uid 0 inside is Babysit's own."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from babysit.sandbox import folders, loans
from babysit.sandbox.choose import choose
from babysit.sandbox.docker import Docker
from babysit.sandbox.engine import Engine
from babysit.sandbox.values import SandboxError

WRITE = "umask 077; mkdir private; id -un >private/file"
RUNNER = """
import sys
from pathlib import Path
from babysit.sandbox.docker import Docker
from babysit.sandbox.engine import Engine
from babysit.sandbox.values import Request

image, command, work = sys.argv[1:]
Docker._engine = Engine(rootless=True)
Docker.find().run(Request(command=command, archives=(), image=image, work=Path(work)))
"""


@pytest.fixture
def name():
    return "docker"


@pytest.fixture(autouse=True)
def rootless(image, monkeypatch):
    if os.geteuid() != 0 and not choose("docker")._engine.guest_is_a_stranger:
        pytest.skip("Run as root, or with rootless Docker.")
    monkeypatch.setattr(Docker, "_engine", Engine(rootless=True))


def owners(folder):
    return {os.lstat(path).st_uid for path in folders.tree(folder)}


@pytest.mark.parametrize("ending", ["true", "yes | head -c 1M; sleep 60"], ids=["finished", "stopped"])
def test_what_the_guest_wrote_is_babysits_afterwards(run, folder, traces, ending):
    work, reports = folder("work"), folder("reports")
    command = f"for f in $WORK $REPORTS ~ /tmp; do cd $f; {WRITE}; done; {ending}"

    run(command, work=work, reports=reports, limits={"output": 1000})

    for left in (work, reports):
        assert (left / "private" / "file").read_text() == "sandbox\n"
        assert owners(left) == {os.geteuid()}
    assert traces.all() == []


def test_a_later_guest_reads_what_it_no_longer_owns(run, dependencies):
    run(f"cd $DEPS; {WRITE}", dependencies=dependencies, installing=True)

    assert run("cat $DEPS/private/file", dependencies=dependencies).output == "sandbox\n"
    assert owners(dependencies) == {os.geteuid()}


def test_a_link_opens_up_nothing_else(run, dependencies, folder):
    outside = folder("outside")

    run(f"ln -s '{outside}' $DEPS/link", dependencies=dependencies, installing=True)

    assert (dependencies / "link").is_symlink()
    assert stat.S_IMODE(outside.stat().st_mode) == 0o700


def test_a_failure_to_change_the_owner_is_an_error(run, folder, monkeypatch):
    monkeypatch.setattr(loans, "_GUEST", "no-such-user")

    with pytest.raises(SandboxError, match="could not change the owner"):
        run("true", work=folder("work"))


def test_a_sweep_takes_back_what_a_killed_babysit_lent(sandbox, image, folder, traces):
    work = folder("work")
    argv = [sys.executable, "-c", RUNNER, image, f"{WRITE}; {traces.sleep}", work]
    with subprocess.Popen(argv, cwd=Path(__file__).parents[2]) as owner:
        try:
            traces.wait_until(traces.processes)
        finally:
            owner.kill()
    assert os.geteuid() not in owners(work)

    sandbox.sweep()

    assert owners(work) == {os.geteuid()}
    assert (work / "private" / "file").read_text() == "sandbox\n"
    traces.wait_until(lambda: not traces.all(owner.pid))  # another test's sweep may be removing it
