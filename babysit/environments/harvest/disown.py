"""Runs in the sandbox after a set-up. Takes the project's own code out of the virtual environment.

Its metadata and scripts stay, and its modules are then found in each run's working copy.
"""

import json
import os
import sysconfig
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlparse

WORK = Path(os.environ["WORK"]).resolve()
BEGAN = Path(os.environ["TMPDIR"], "began").stat().st_mtime
SITE = Path(sysconfig.get_path("purelib"))
FINDER = "import os, sys; sys.path.append(os.path.join(os.environ.get('WORK', '/'), {!r}))\n"


def source(package: metadata.Distribution) -> "Path | None":
    """The folder of the working copy that it was built from. A committed wheel is a dependency like any other."""
    url = urlparse(json.loads(package.read_text("direct_url.json") or "{}").get("url", ""))
    path = Path(unquote(url.path)).resolve()
    if url.scheme != "file" or (path.is_file() and path.stat().st_mtime <= BEGAN):
        return None
    return path if path.is_dir() and WORK in (path, *path.parents) else WORK


def disown(package: metadata.Distribution, folder: Path) -> None:
    for file in package.files or ():
        top, path = file.parts[0], SITE / file
        if not (top.startswith(("..", "__editable__")) or top.endswith(".dist-info")) and path.is_file():
            path.unlink()
    roots = [root for root in (folder / "src", folder / "lib", folder) if root.is_dir()]
    lines = "".join(FINDER.format(str(root.relative_to(WORK))) for root in roots)
    (SITE / f"working-copy-{package.metadata['Name']}.pth").write_text(lines)


def main() -> None:
    for package in list(metadata.distributions(path=[str(SITE)])):
        if folder := source(package):
            disown(package, folder)
    for parent, _, _ in os.walk(SITE, topdown=False):
        if not any(Path(parent).iterdir()):  # it would be imported as a namespace package
            Path(parent).rmdir()


if __name__ == "__main__":
    main()
