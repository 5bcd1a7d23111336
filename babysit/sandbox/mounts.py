"""What bubblewrap shows of the host: its tools, read-only, and no more."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from babysit.sandbox import toolchains
from babysit.sandbox.toolchains import Toolchain

_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32")
_FROM_ETC = (
    "alternatives",
    "ca-certificates",
    "crypto-policies",
    "fonts",
    "java-*",
    "ld.so.*",
    "mime.types",
    "os-release",
    "pki/ca-trust",
    "pki/tls/certs",
    "protocols",
    "python3*",
    "services",
    "ssl/cert.pem",
    "ssl/certs",
    "ssl/openssl.cnf",
)
_CPU_COUNT = Path("/sys/devices/system/cpu/possible")  # MongoDB does not start without it
_MOVED_TO = Path("/opt/toolchains")


def bind(source: Path, target: Path, *, writable: bool = False) -> list[str]:
    # Left to itself, bubblewrap makes parent folders that only their owner can enter.
    return ["--dir", str(target.parent), "--bind" if writable else "--ro-bind", str(source), str(target)]


def search_path() -> str:
    return toolchains.search_path(_place(chain) for chain in toolchains.installed())


def tools(hide: Sequence[Path]) -> list[str]:
    """Arguments that mount the system and the tool chains, with private folders inside them covered."""
    chains = toolchains.installed()
    # A prefix's etc folder is where npm keeps a machine-wide token.
    settings = [prefix / "etc" for prefix in (Path("/usr"), Path("/usr/local"), *(c.prefix for c in chains))]
    private = sorted({path.resolve() for path in (Path.home(), *settings, *hide) if path.is_dir()})
    arguments, sealing = [], []
    for source, target in _shown(chains):
        arguments += bind(source, target)
        for cover in _covers(source.resolve(), target, private):
            arguments += ["--tmpfs", str(cover)]
            sealing += ["--remount-ro", str(cover)]  # last, as a tool chain may be mounted inside
    return arguments + sealing


def _shown(chains: Sequence[Toolchain]) -> Iterator[tuple[Path, Path]]:
    system = [Path("/", name) for name in _SYSTEM]
    etc = [path for pattern in _FROM_ETC for path in Path("/etc").glob(pattern)]
    yield from ((path, path) for path in [*system, *etc, _CPU_COUNT] if path.exists())
    for chain in chains:
        part = Path("bin", chain.program) if chain.shared or chain.program == "uv" else Path()
        if not _in_system(chain) and (chain.prefix / part).exists():
            yield chain.prefix / part, _place(chain) / part


def _covers(source: Path, target: Path, private: Sequence[Path]) -> list[Path]:
    inside = [path for path in private if source in path.parents]
    outermost = [path for path in inside if not any(other in path.parents for other in inside)]
    return [target / path.relative_to(source) for path in outermost]


def _place(chain: Toolchain) -> Path:
    return _MOVED_TO / chain.program if chain.movable and not _in_system(chain) else chain.prefix


def _in_system(chain: Toolchain) -> bool:
    return chain.prefix.is_relative_to("/usr") and not chain.prefix.is_relative_to(Path.home())
