"""The process that installs conda packages, on a channel in a local folder."""

import io
import json
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest

from babysit.errors import Problem
from babysit.sandbox import conda

pytestmark = pytest.mark.slow

INDEX = {"name": "sample", "version": "1.2", "build": "0", "build_number": 0, "depends": [], "subdir": "linux-64"}
PATHS = {"paths_version": 1, "paths": [{"_path": "bin/sample", "path_type": "hardlink"}]}
FILES = {"info/index.json": json.dumps(INDEX), "info/paths.json": json.dumps(PATHS), "bin/sample": "echo sample"}
ARCHIVE = "sample-1.2-0.tar.bz2"


@pytest.fixture
def order(tmp_path):
    channel = tmp_path / "channel"
    for platform, packages in {"linux-64": {ARCHIVE: INDEX}, "noarch": {}}.items():
        (channel / platform).mkdir(parents=True)
        (channel / platform / "repodata.json").write_text(json.dumps({"packages": packages}))
    with tarfile.open(channel / "linux-64" / ARCHIVE, "w:bz2") as archive:
        for name, text in FILES.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return conda.Order(
        channel=channel.as_uri(),
        platform="linux-64",
        system={},
        specs=["sample"],
        folder=str(tmp_path / "files"),
        seen_at="/tools/sample",
        index_cache=str(tmp_path / "index"),
    )


@pytest.fixture(autouse=True)
def python_crashes_as_it_shuts_down(tmp_path, monkeypatch):
    """Every time, where the library's threads make it do so now and then."""
    (tmp_path / "sitecustomize.py").write_text("import atexit, os; atexit.register(os.kill, os.getpid(), 9)")
    monkeypatch.syspath_prepend(tmp_path)


def test_a_finished_installation_counts(order):
    assert conda.install(order) == "1.2"
    assert Path(order.folder, "bin/sample").read_text() == "echo sample"


def test_a_version_that_the_channel_lacks_is_no_match(order):
    with pytest.raises(conda.NoMatch):
        conda.install(replace(order, specs=["sample >=2"]))


def test_a_failure_is_told_in_the_librarys_words(order, tmp_path):
    (tmp_path / "channel" / "linux-64" / ARCHIVE).unlink()
    with pytest.raises(Problem, match=ARCHIVE):
        conda.install(order)
