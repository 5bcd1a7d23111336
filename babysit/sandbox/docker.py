"""A sandbox that is one short-lived container."""

import selectors
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import docker
from docker.errors import APIError, DockerException, ImageNotFound, NotFound
from docker.utils.socket import STDOUT, SocketError, next_frame_header, read_exactly
from requests import RequestException

from babysit import lease
from babysit.sandbox import confinement, folders, loans
from babysit.sandbox.engine import Engine, remedy_for_unseen_folder
from babysit.sandbox.kit import ISOLATED, Kit, pack, prepared
from babysit.sandbox.values import Request, Result, SandboxError, Stop
from babysit.sandbox.watch import TICK_SECONDS, Watch

T = TypeVar("T")

LABEL = "babysit.lease"
_GRACE_SECONDS = 120
_CHOWN_SECONDS = 600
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
            pack(kit, request, ISOLATED, self._engine.guest)
            with self._handed_over(kit, request.image), self._run_container(kit, request) as container:
                watch = Watch(request.limits, kit.written, on_output)
                stopped = self._follow(container, watch)
            return watch.result(watch.reported_exit(), stopped)  # last, as it measures what is Babysit's again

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
        for scratch in folders.abandoned(self._scratch):
            with suppress(SandboxError, *_FAILURES):  # left to the next sweep
                loans.take_back(scratch, self._chown)
        return len(litter) + folders.sweep(self._scratch)

    @cached_property
    def _engine(self) -> Engine:
        return Engine.described(self._api.info(), self._api.version())

    def _handed_over(self, kit: Kit, image: str) -> AbstractContextManager[None]:
        if self._engine.guest_is_a_stranger:
            return loans.lent(kit, image, self._chown)
        kit.hand_over()
        return nullcontext()

    def _chown(self, image: str, owner: str, loan: Sequence[Path]) -> None:
        shown = {Path("/loan", str(number)): folder for number, folder in enumerate(loan)}
        command = ["chown", "-hR", owner, *map(str, shown)]
        host_config = self._api.create_host_config(**confinement.of_chown(shown))
        with self._container(image, _CHOWN_SECONDS, entrypoint=command, user="0:0", host_config=host_config) as name:
            self._api.start(name)
            status = self._api.wait(name, timeout=_CHOWN_SECONDS)["StatusCode"]
        if status != 0:
            raise SandboxError(f"Rootless Docker could not change the owner of a run's files (exit status {status}).")

    def _run_container(self, kit: Kit, request: Request) -> AbstractContextManager[str]:
        network = self._network() if request.installing else "none"
        settings = confinement.of_run(kit, request, self._engine)
        host_config = self._api.create_host_config(network_mode=network, **settings)
        host_config["UsernsMode"] = self._engine.user_namespace  # the client knows only Docker's values
        return self._container(
            request.image,
            request.limits.seconds,
            entrypoint=ISOLATED.launcher,
            user="{}:{}".format(*self._engine.guest),
            hostname="localhost",
            environment=ISOLATED.environment,
            host_config=host_config,
        )

    @contextmanager
    def _container(self, image: str, seconds: float, **options: Any) -> Iterator[str]:
        name = f"babysit-{uuid.uuid4().hex}"  # known beforehand, so that an interrupted create is undone too
        try:
            self._pulling(image, partial(self._create, name, image, seconds, **options))
            yield name
        finally:
            with suppress(*_FAILURES):  # left to a sweep, rather than lose the result or the first error
                self._remove(name)

    def _create(self, name: str, image: str, seconds: float, **options: Any) -> None:
        self._api.create_container(
            image,
            name=name,
            command=[],
            working_dir="/",
            use_config_proxy=False,
            healthcheck={"test": ["NONE"]},
            labels={LABEL: lease.issue(seconds + _GRACE_SECONDS)},
            **options,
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

    def _follow(self, container: str, watch: Watch) -> Stop:
        stopped: Stop = ""
        with self._attached(container) as stream, self._alarm(container, watch.limits.processes) as full:
            self._api.start(container)
            while not stopped and _read(stream, watch):
                stopped = watch.tick() or ("processes" if full.is_set() else "")
        if not stopped and watch.reported_exit() is None:
            stopped = self._cause_of_death(container, watch)
        watch.end()
        return stopped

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
        otherwise = f"The container ended before its command did. Try again. {last_words}".strip()
        raise SandboxError(remedy_for_unseen_folder(last_words) or otherwise)

    def _remove(self, container: str) -> None:
        try:
            self._api.remove_container(container, force=True, v=True)
        except APIError as error:
            if not isinstance(error, NotFound) and error.status_code != 409:  # gone, or going
                raise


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
        otherwise = f"Docker failed. Check the engine and the image. ({_cause(error)})"
        raise SandboxError(remedy_for_unseen_folder(_cause(error)) or otherwise) from error


def _cause(error: Exception) -> str:
    return str(getattr(error, "explanation", None) or error)
