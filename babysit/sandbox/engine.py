"""How the engines that speak Docker's API differ."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from babysit.sandbox import folders

_UNSEEN_FOLDER = re.compile(
    r"bind source path does not exist"  # Docker
    r"|statfs .*: no such file|/kit/passwd: is a directory"  # Podman, which may make up what it misses
    r"|mounts denied"  # Docker Desktop
    r"|/babysit/launch\W+no such file|open \W?/babysit/launch",  # a shell that finds the kit empty
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class Engine:
    podman: bool = False
    rootless: bool = False  # Babysit's own user is root in a container, and every other uid is a stranger here

    @classmethod
    def described(cls, info: Mapping[str, Any], version: Mapping[str, Any]) -> "Engine":
        components = [component["Name"] for component in version.get("Components") or ()]
        options = [option.split(",")[0] for option in info.get("SecurityOptions") or ()]
        rootless = "name=rootless" in options or bool(info.get("Rootless"))  # Podman 4 says only the latter
        return cls(podman="Podman Engine" in components, rootless=rootless)

    @property
    def guest_is_a_stranger(self) -> bool:
        """Whether the host's folders have to be lent to the guest, and taken back."""
        return self.rootless and not self.podman

    @property
    def guest(self) -> tuple[int, int]:
        # A large uid, as a company's directory gives out, lies beyond a rootless engine's range.
        return (folders.NOBODY, folders.NOBODY) if self.guest_is_a_stranger else folders.guest()

    @property
    def user_namespace(self) -> str:
        """Only Podman can give Babysit's user its own uid in a rootless container."""
        return "keep-id" if self.rootless and self.podman else ""

    @property
    def tmpfs_access(self) -> str:
        """The guest has to own its working copy, or tar could not set the mode of an archive's top folder."""
        if self.podman:
            return "mode=1777,U"  # it refuses uid= and gid=; U stands for the container's user
        uid, gid = self.guest
        return f"mode=755,uid={uid},gid={gid}"


def remedy_for_unseen_folder(cause: str) -> str:
    """What to do, if an engine failed because it runs in a virtual machine that lacks Babysit's folders."""
    if not _UNSEEN_FOLDER.search(cause):
        return ""
    return (
        "Docker can't see Babysit's data folder. Share it, writable, with the engine's virtual machine, "
        f"or set BABYSIT_HOME to a folder that is shared, such as one in your home folder. ({cause})"
    )
