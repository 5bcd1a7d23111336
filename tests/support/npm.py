"""Files from npm packages, fetched on first use and kept out of the repository."""

import subprocess
import tarfile
import tempfile
from pathlib import Path

CACHE = Path(__file__).parents[2] / ".cache"


def file(package, version, name):
    cached = CACHE / f"{package.rpartition('/')[2]}-{version}-{name}"
    if not cached.exists():
        CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            command = ["npm", "pack", "--silent", "--ignore-scripts", f"{package}@{version}"]
            subprocess.run(command, cwd=folder, check=True, timeout=300)
            with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
                (fetched := Path(folder, name)).write_bytes(archive.extractfile(f"package/{name}").read())
            fetched.replace(cached)  # in one step, since tests run in parallel
    return cached.read_text(encoding="utf-8")
