"""What is decided from an engine's account of itself."""

import pytest

from babysit.sandbox import folders
from babysit.sandbox.engine import Engine, remedy_for_unseen_folder

DOCKER = {"Components": [{"Name": "Engine"}, {"Name": "containerd"}]}
PODMAN = {"Components": [{"Name": "Podman Engine"}, {"Name": "Conmon"}]}
SECCOMP = "name=seccomp,profile=default"
OWN = (70_000, 70_001)
NOBODY = (65534, 65534)


@pytest.mark.parametrize(
    ("info", "version", "guest", "lends", "namespace"),
    [
        ({"SecurityOptions": [SECCOMP]}, DOCKER, OWN, False, ""),
        ({"SecurityOptions": None}, {}, OWN, False, ""),
        ({"SecurityOptions": [SECCOMP, "name=rootless"]}, DOCKER, NOBODY, True, ""),
        ({"SecurityOptions": [SECCOMP], "Rootless": False}, PODMAN, OWN, False, ""),
        ({"SecurityOptions": [SECCOMP], "Rootless": True}, PODMAN, OWN, False, "keep-id"),
        ({"SecurityOptions": [SECCOMP, "name=rootless"]}, PODMAN, OWN, False, "keep-id"),
    ],
)
def test_the_guest_gets_a_way_to_write(monkeypatch, info, version, guest, lends, namespace):
    monkeypatch.setattr(folders, "guest", lambda: OWN)

    engine = Engine.described(info, version)

    assert (engine.guest, engine.guest_is_a_stranger, engine.user_namespace) == (guest, lends, namespace)


def test_podman_is_given_no_ids_for_a_tmpfs():
    assert "id=" not in Engine.described({}, PODMAN).tmpfs_access


@pytest.mark.parametrize(
    ("cause", "unseen"),
    [
        ("statfs /srv/babysit/kit: no such file or directory", True),
        ("unable to find user 1001: read /srv/babysit/kit/passwd: is a directory", True),
        ("Mounts denied: The path /srv/babysit/kit is not shared from the host", True),
        ("/bin/sh: can't open '/babysit/launch': No such file or directory", True),
        ("/bin/sh: /babysit/launch: No such file or directory", True),
        ('exec: "/bin/sh": stat /bin/sh: no such file or directory', False),
    ],
)
def test_an_unseen_folder_is_told_from_other_failures(cause, unseen):
    assert bool(remedy_for_unseen_folder(cause)) == unseen
