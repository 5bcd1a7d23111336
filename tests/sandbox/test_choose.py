import pytest

from babysit.sandbox.choose import choose
from babysit.sandbox.values import SandboxError
from tests.support.sandboxes import require


@pytest.fixture
def no_docker(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")


@pytest.mark.slow
def test_auto_prefers_docker():
    require("docker")

    assert choose("auto").name == "docker"


@pytest.mark.slow
def test_auto_falls_back_to_bubblewrap(no_docker):
    require("bubblewrap")

    assert choose("auto").name == "bubblewrap"


def test_auto_never_falls_back_to_process(no_docker, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))

    with pytest.raises(SandboxError, match=r"Start Docker.*install the `bubblewrap` package"):
        choose("auto")


@pytest.mark.slow
def test_a_bubblewrap_that_does_not_work_is_refused(monkeypatch, tmp_path):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'No permissions to create a namespace' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))

    with pytest.raises(SandboxError, match=r"or use Docker.*No permissions"):
        choose("bubblewrap")


def test_an_unknown_name_gets_the_known_ones():
    with pytest.raises(SandboxError, match="auto, docker, bubblewrap, process"):
        choose("podman")
