import io
import itertools
import os
import tarfile
import tempfile
import time
import uuid

import docker
import psutil
import pytest

from babysit.sandbox.choose import choose
from babysit.sandbox.docker import LABEL
from babysit.sandbox.values import Limits, Request
from tests.support.sandboxes import require


@pytest.fixture(params=["bubblewrap", "docker", "process"])
def name(request):
    """Every sandbox. A module or a test narrows this down by overriding it."""
    return request.param


@pytest.fixture
def image(name):
    return require(name)


@pytest.fixture
def sandbox(name, image):
    return choose(name)


@pytest.fixture
def run(sandbox, image):
    def run(command, *archives, on_output=None, limits=None, **options):
        limits = Limits(**{"seconds": 60, **(limits or {})})
        request = Request(command=command, archives=archives, image=image, limits=limits, **options)
        return sandbox.run(request, on_output)

    return run


@pytest.fixture
def archive(tmp_path):
    """Makes a private tar file whose members date from 1970."""
    numbers = itertools.count()

    def archive(files=None, links=None):
        path = tmp_path / f"{next(numbers)}.tar"
        with tarfile.open(path, "w") as tar:
            for member, target in (links or {}).items():
                info = tarfile.TarInfo(member)
                info.type, info.linkname = tarfile.SYMTYPE, str(target)
                tar.addfile(info)
            for member, text in (files or {}).items():
                info = tarfile.TarInfo(member)
                info.size, info.mode = len(text), 0o755
                tar.addfile(info, io.BytesIO(text.encode()))
        path.chmod(0o600)
        return path

    return archive


@pytest.fixture
def data(tmp_path):
    data = tmp_path / "data folder"
    data.mkdir(mode=0o700)
    return data


@pytest.fixture
def folder(data):
    """Makes an empty, private folder in the data folder."""

    def folder(name):
        (data / name).mkdir(mode=0o700)
        return data / name

    return folder


@pytest.fixture
def dependencies(folder):
    return folder("dependencies")


@pytest.fixture
def tool(folder):
    """Open to all, so that only a read-only mount keeps a run from changing it."""
    tool = folder("tool")
    (tool / "greet").write_text("#!/bin/sh\necho hello")
    for path in (tool, tool / "greet"):
        path.chmod(0o777)
    return tool


class Traces:
    """What a test's own runs have on the host. Other tests are running theirs at the same time."""

    def __init__(self, name, temp):
        self.name = name
        self.temp = temp
        self.sleep = f"sleep 100.{uuid.uuid4().int % 10**12}"  # a command line that only this test uses

    def processes(self):
        return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == self.sleep.split()]

    def containers(self, owner=None):
        if self.name != "docker":
            return []
        labelled = docker.from_env().api.containers(all=True, filters={"label": LABEL})
        return [c for c in labelled if f".{owner or os.getpid()}." in c["Labels"][LABEL]]

    def all(self, owner=None):
        return [*self.processes(), *self.containers(owner), *self.temp.iterdir()]

    @staticmethod
    def wait_until(condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, "It never happened."
            time.sleep(0.05)


@pytest.fixture
def traces(name, tmp_path, monkeypatch):
    temp = tmp_path / "temp"
    temp.mkdir()
    monkeypatch.setenv("TMPDIR", str(temp))
    monkeypatch.setattr(tempfile, "tempdir", str(temp))
    return Traces(name, temp)
