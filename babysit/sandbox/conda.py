"""Installs conda packages into a folder that a sandbox then sees read-only. No script of a package is run.

The work is done by this file in a process of its own, which can be held to a time limit and frees its memory.
"""

import asyncio
import json
import os
import shutil
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from babysit import limits, process
from babysit.errors import Problem
from babysit.text import mask, one_line

SECONDS = 1200
LARGEST_DOWNLOAD = 2048 * limits.MB
INHERITED = {"ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_DIR", "SSL_CERT_FILE"}
EXIT_NO_MATCH = 3


class NoMatch(Problem):
    """The channel has no such version for this platform."""


@dataclass(frozen=True, kw_only=True)
class Order:
    channel: str
    platform: str  # the sandbox's, such as linux-64
    system: dict[str, str]  # what packages may ask of the sandbox, such as __glibc, with its version
    specs: list[str]
    folder: str
    seen_at: str  # where the sandbox finds the folder; packages have that path written into them
    index_cache: str


def install(order: Order) -> str:
    """Returns the version of the first spec's package."""
    env = {name: value for name, value in os.environ.items() if name.upper() in INHERITED}
    env["PYTHONPATH"] = os.pathsep.join(sys.path)
    request = json.dumps(asdict(order)).encode()
    done = process.run([sys.executable, "-Pm", __name__], env=env, stdin=request, seconds=SECONDS, max_bytes=limits.MB)
    if done.code == EXIT_NO_MATCH:
        raise NoMatch(done.err)
    if done.code:
        raise Problem(one_line(mask(done.err), 400))
    return done.out.decode().strip()


async def _install(order: Order) -> str:
    # Late, for the start-up time of all that imports this file and downloads nothing.
    import rattler
    from rattler.exceptions import SolverError
    from rattler.networking import Client, RetryMiddleware

    client = Client([RetryMiddleware()])  # the default one would send the user's own conda credentials
    gateway = rattler.Gateway(Path(order.index_cache), client=client)
    platform = rattler.Subdir(order.platform)
    system = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in order.system.items()
    ]
    try:
        records = await rattler.solve(
            [order.channel], order.specs, gateway, [platform, "noarch"], virtual_packages=system
        )
    except SolverError:
        raise NoMatch from None
    if sum(record.size or 0 for record in records) > LARGEST_DOWNLOAD:
        raise Problem(f"The download is larger than the limit of {LARGEST_DOWNLOAD:,} bytes.")
    downloads = Path(order.folder).with_name("downloads")
    await rattler.install(
        records,
        order.folder,
        cache_dir=downloads,
        platform=platform,
        execute_link_scripts=False,
        show_progress=False,
        client=client,
        alternative_target_prefix=order.seen_at,
    )
    shutil.rmtree(downloads)
    wanted = order.specs[0].split()[0]
    return next(str(record.version) for record in records if record.name.normalized == wanted)


def _main() -> int:
    os.umask(0o022)  # a sandbox's user may be another one
    try:
        print(asyncio.run(_install(Order(**json.load(sys.stdin)))), flush=True)
    except NoMatch:
        return EXIT_NO_MATCH
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        return 1
    return 0


if __name__ == "__main__":
    # Rattler's threads cannot be stopped, and now and then they crash a Python that shuts down in order.
    os._exit(_main())
