"""A sandbox that is one short-lived container."""

import selectors
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import docker
from docker.errors import APIError, DockerException, ImageNotFound, NotFound
from docker.types import LogConfig, Mount, Ulimit
from docker.utils.socket import STDOUT, SocketError, next_frame_header, read_exactly
from requests import RequestException

from babysit import lease
from babysit.sandbox import folders
from babysit.sandbox.kit import ISOLATED, Kit, pack, prepared
from babysit.sandbox.values import Request, Result, SandboxError, Stop
from babysit.sandbox.watch import TICK_SECONDS, Watch

T = TypeVar("T")

LABEL = "babysit.lease"
_GRACE_SECONDS = 120
_FAILURES = (DockerException, RequestException, SocketError)


class Docker:
    name = "docker"

    def __init__(self, api: docker.APIClient, scratch: Path | None = None) -> None:
        self._api = api
        self._scratch = scratch

    @classmethod
    def find(cls, scratch: Path | None = None) -> "Docker":
        try:
            api = docker.from_env(timeout=10).api  # asks the engine for its version
        except _FAILURES as error:
            raise SandboxError(
                "No Docker engine answers. Start Docker, and check that `docker ps` works for this user."
            ) from error
        api.timeout = 60
        return cls(api, scratch)

    def run(self, request: Request, on_output: Callable[[str], None] | None = None) -> Result:
        _require(request.image)
        with prepared(request, self._scratch) as kit, _explained():
            pack(kit, request, ISOLATED)
            kit.hand_over()
            with self._container(kit, request) as container:
                return self._follow(container, Watch(request.limits, kit.written, on_output))

    def identity(self, image: str) -> str:
        _require(image)
        with _explained():
            return str(self._pulling(image, partial(self._api.inspect_image, image))["Id"])

    def sweep(self) -> int:
        with _explained():
            labelled = self._api.containers(all=True, filters={"label": LABEL})
            litter = [container["Id"] for container in labelled if lease.lapsed(container["Labels"][LABEL])]
            for container in litter:
                self._remove(container)
        return len(litter) + folders.sweep(self._scratch)

    @contextmanager
    def _container(self, kit: Kit, request: Request) -> Iterator[str]:
        name = f"babysit-{uuid.uuid4().hex}"  # known beforehand, so that an interrupted create is undone too
        try:
            self._pulling(request.image, partial(self._create, name, kit, request))
            yield name
        finally:
            with suppress(*_FAILURES):  # left to a sweep, rather than lose the result or the first error
                self._remove(name)

    def _create(self, name: str, kit: Kit, request: Request) -> None:
        network = self._network() if request.installing else "none"
        self._api.create_container(
            request.image,
            name=name,
            entrypoint=ISOLATED.launcher,
            command=[],
            user="{}:{}".format(*folders.guest()),
            hostname="localhost",
            working_dir="/",
            environment=ISOLATED.environment,
            use_config_proxy=False,
            healthcheck={"test": ["NONE"]},
            labels={LABEL: lease.issue(request.limits.seconds + _GRACE_SECONDS)},
            host_config=self._api.create_host_config(network_mode=network, **_confinement(kit, request)),
        )

    def _network(self) -> str:
        names = {network["Name"] for network in self._api.networks(names=["bridge"])}
        return "bridge" if "bridge" in names else "host"

    def _pulling(self, image: str, action: Callable[[], T]) -> T:
        """Do something that needs an image, pulling it only if that fails for want of it."""
        with suppress(ImageNotFound):
            return action()
        try:
            for progress in self._api.pull(image, stream=True, decode=True):
                if "error" in progress:
                    raise DockerException(progress["error"])
        except _FAILURES as error:
            raise SandboxError(
                f"Docker could not pull {image}. Check the name, or run `docker pull {image}`. ({_cause(error)})"
            ) from error
        return action()

    def _follow(self, container: str, watch: Watch) -> Result:
        stopped: Stop = ""
        with self._attached(container) as stream, self._alarm(container, watch.limits.processes) as full:
            self._api.start(container)
            while not stopped and _read(stream, watch):
                stopped = watch.tick() or ("processes" if full.is_set() else "")
        exit_code = watch.reported_exit()
        if not stopped and exit_code is None:
            stopped = self._cause_of_death(container, watch)
        return watch.result(exit_code, stopped)

    @contextmanager
    def _attached(self, container: str) -> Iterator[selectors.BaseSelector]:
        socket: Any = self._api.attach_socket(container, params={"stdout": 1, "stderr": 1, "stream": 1})
        # It is the response that holds the connection open, and the engine waits for a reader that is behind.
        with closing(socket._response), selectors.DefaultSelector() as stream:
            stream.register(socket, selectors.EVENT_READ)
            yield stream

    @contextmanager
    def _alarm(self, container: str, processes: int) -> Iterator[threading.Event]:
        """Set once the container is full: the kernel refuses more forks, but a command may keep trying."""
        full = threading.Event()

        def listen() -> None:
            with suppress(*_FAILURES):
                for stats in self._api.stats(container, decode=True):  # ends with the container
                    if stats.get("pids_stats", {}).get("current", 0) >= processes:
                        full.set()

        # On a thread, as each reading takes the engine a second. A short run is spared the request.
        listener = threading.Timer(1, listen)
        listener.daemon = True
        listener.start()
        try:
            yield full
        finally:
            listener.cancel()

    def _cause_of_death(self, container: str, watch: Watch) -> Stop:
        """Why the launcher ended without a last word."""
        self._api.wait(container, timeout=10)
        if self._api.inspect_container(container)["State"]["OOMKilled"]:
            return "memory"
        last_words = watch.reports.text().replace("babysit: started", "").strip()[-2000:]
        raise SandboxError(f"The container ended before its command did. Try again. {last_words}".strip())

    def _remove(self, container: str) -> None:
        try:
            self._api.remove_container(container, force=True, v=True)
        except APIError as error:
            if not isinstance(error, NotFound) and error.status_code != 409:  # gone, or going
                raise


def _confinement(kit: Kit, request: Request) -> dict[str, Any]:
    uid, gid = folders.guest()
    memory = request.limits.memory
    # Roomier than the memory limit, which it counts towards, so that it is that limit which gets reported.
    tmpfs = f"exec,nosuid,nodev,mode=755,uid={uid},gid={gid},size={2 * memory}"
    return {
        "cap_drop": ["ALL"],
        "security_opt": ["no-new-privileges"],
        "read_only": True,
        "tmpfs": {str(folder): tmpfs for folder in kit.in_memory},
        "mounts": _mounts(kit, request),
        "mem_limit": memory,
        "memswap_limit": memory,
        "pids_limit": request.limits.processes,
        "ulimits": [Ulimit(name="core", soft=0, hard=0)],
        "init": False,  # the launcher reads the cgroup's counters only if it is the first process
        "log_config": LogConfig(type="none"),
    }


def _mounts(kit: Kit, request: Request) -> list[Mount]:
    etc = ("passwd", "group") if request.installing else ("passwd", "group", "hosts")
    read_only = kit.read_only | {Path("/etc", name): kit.folder / name for name in etc}
    return [
        Mount(str(target), str(source), "bind", read_only=target in read_only)
        for target, source in (read_only | dict(kit.writable)).items()
    ]


def _read(stream: selectors.BaseSelector, watch: Watch) -> bool:
    """Take in one frame of output, if one comes soon. False once the container has ended."""
    for key, _ in stream.select(TICK_SECONDS):
        channel, size = next_frame_header(key.fileobj)
        if size < 0:
            return False
        (watch.output if channel == STDOUT else watch.reports).add(read_exactly(key.fileobj, size))
    return True


def _require(image: str) -> None:
    if not image:
        raise SandboxError("Docker needs an image. Name one for the repository, or set BABYSIT_IMAGE.")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        raise SandboxError(f"Docker failed. Check the engine and the image. ({_cause(error)})") from error


def _cause(error: Exception) -> str:
    return str(getattr(error, "explanation", None) or error)
