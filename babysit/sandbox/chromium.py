"""The host's Chromium, copied into a folder that runs in any Linux sandbox. No package registry has its makers' build.

The copy brings its own loader, libraries and fonts, so it asks nothing of an image but the same processor.
"""

import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from babysit import limits, process
from babysit.errors import Problem
from babysit.sandbox import folders
from babysit.sandbox.toolchains import SYSTEM_PATH

# The programs themselves, as patterns. What a distribution puts on PATH is a script that needs its files in /etc.
PLACES = (
    "/usr/lib*/chromium*/chromium",
    "/usr/lib*/chromium*/chromium-browser",
    "/opt/google/chrome/chrome",
    "/snap/chromium/current/usr/lib/chromium-browser/chrome",
    "/ms-playwright/chromium-*/chrome-linux*/chrome",
)
OF_PLAYWRIGHT = ".cache/ms-playwright/chromium-*/chrome-linux*/chrome"
START = "start"
CRASH_HANDLER = "chrome_crashpad_handler"
# NSS loads these by name, so `ldd` does not list them.
NSS_MODULES = ("libsoftokn3.so", "libfreebl3.so", "libfreeblpriv3.so", "libnssckbi.so")
RESOURCES = ("*.pak", "*.dat", "*.bin", "*_icd.json", "*.so", "*.so.*", "locales/en-US.pak")
FAMILIES = ("sans-serif", "serif", "monospace")
STYLES = ("", ":bold", ":italic")

# Chromium looks for its resources beside the running program, which here is the loader.
LOADING = """\
#!/bin/sh
here=${{0%/*}}
export FONTCONFIG_FILE="$here/fonts.conf"
exec "$here/loader" --library-path "$here/lib" "$here/programs/{program}" "$@" {redirection}
"""
STARTING = """\
#!/bin/sh
exec "${0%/*}/browser" --no-zygote --browser-subprocess-path="${0%/*}/browser" "$@"
"""
FONTS = '<fontconfig><dir prefix="relative">fonts</dir><cachedir prefix="xdg">fontconfig</cachedir>{}</fontconfig>\n'
ALIAS = "<alias><family>{}</family><prefer><family>{}</family></prefer></alias>"


def of_host(named: str = "") -> Path | None:
    """`named` is the only place to look, if it is given."""
    usual = [path for place in PLACES for path in sorted(Path("/").glob(place.lstrip("/")))]
    candidates = [Path(named)] if named else [*usual, *sorted(Path.home().glob(OF_PLAYWRIGHT))]
    return next((path.resolve() for path in candidates if _is_linux_program(path)), None)


def copy(program: Path, folder: Path) -> None:
    """Leaves a script named START in the folder."""
    for name in ("programs", "lib", "locales", "fonts"):
        (folder / name).mkdir()
    (folder / "fonts.conf").write_text(FONTS.format("".join(_copy_fonts(folder / "fonts"))))
    scripts = {"browser": program, CRASH_HANDLER: program.with_name(CRASH_HANDLER)}
    scripts = {name: source for name, source in scripts.items() if source.exists()}
    for name, library in _libraries(scripts.values()).items():
        is_loader = name.startswith("ld-")
        shutil.copyfile(library, folder / "loader" if is_loader else folder / "lib" / name)
    for name, source in scripts.items():
        shutil.copyfile(source, folder / "programs" / name)
        # The crash handler can't start a second one to watch itself, and says so.
        redirection = "2>/dev/null" if name == CRASH_HANDLER else ""
        (folder / name).write_text(LOADING.format(program=name, redirection=redirection))
    for pattern in RESOURCES:
        for resource in program.parent.glob(pattern):
            shutil.copyfile(resource, folder / resource.relative_to(program.parent))
    (folder / START).write_text(STARTING)
    for path in folders.tree(folder):
        Path(path).chmod(0o755)


def _is_linux_program(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"
    except OSError:
        return False


def _libraries(programs: Iterable[Path]) -> dict[str, Path]:
    linked = _linked(programs)
    nss = linked.get("libnss3.so")
    places = [nss.parent, nss.parent / "nss"] if nss else []
    modules = {name: place / name for place in places for name in NSS_MODULES if (place / name).exists()}
    return linked | modules | (_linked(modules.values()) if modules else {})


def _linked(programs: Iterable[Path]) -> dict[str, Path]:
    listed = _ask("ldd", *map(str, programs))
    missing = re.findall(r"(\S+) => not found", listed)
    if missing:
        raise Problem(f"It lacks the library {missing[0]}.")
    return {Path(path).name: Path(path) for path in re.findall(r"(/\S+) \(0x", listed)}


def _copy_fonts(folder: Path) -> Iterator[str]:
    """The host's choice for each generic family. Yields the settings that keep it so."""
    for family in FAMILIES:
        for style in STYLES:
            name, _, file = _ask("fc-match", "--format=%{family[0]}\n%{file}", family + style).partition("\n")
            if not file:
                raise Problem("This machine has no fonts.")
            shutil.copyfile(file, folder / Path(file).name)
        yield ALIAS.format(family, name)


def _ask(*argv: str) -> str:
    return process.run(argv, env={"PATH": SYSTEM_PATH}, seconds=60, max_bytes=limits.MB).out.decode(errors="replace")
