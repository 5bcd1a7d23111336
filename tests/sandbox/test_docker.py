import socket

import docker
import pytest

from babysit.sandbox.kit import pack
from babysit.sandbox.values import Request, SandboxError


@pytest.fixture
def name():
    return "docker"


def test_needs_an_image(sandbox):
    with pytest.raises(SandboxError, match="BABYSIT_IMAGE"):
        sandbox.run(Request(command="true", archives=()))


def test_an_image_that_cannot_be_pulled_is_named(sandbox):
    with socket.socket() as closed_registry:
        closed_registry.bind(("127.0.0.1", 0))
        image = f"127.0.0.1:{closed_registry.getsockname()[1]}/missing:1"

        with pytest.raises(SandboxError, match=f"docker pull {image}"):
            sandbox.run(Request(command="true", archives=(), image=image))


def test_a_container_that_is_killed_from_outside_gives_no_result(run, traces):
    def kill(_output):
        (container,) = traces.containers()
        docker.from_env().api.kill(container["Id"])

    with pytest.raises(SandboxError, match="ended before its command"):
        run(f"echo up; {traces.sleep}", on_output=kill)


@pytest.mark.parametrize("unseen", ["kit", "kit/launch"], ids=["missing", "empty"])
def test_a_folder_that_the_engine_cannot_see_gets_its_remedy(run, monkeypatch, unseen):
    def pack_out_of_sight(kit, *arguments):
        pack(kit, *arguments)
        (kit.scratch / unseen).rename(kit.scratch / "elsewhere")

    monkeypatch.setattr("babysit.sandbox.docker.pack", pack_out_of_sight)

    with pytest.raises(SandboxError, match=r"can't see Babysit's data folder\. Share it"):
        run("true")
