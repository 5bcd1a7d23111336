"""Runs in the sandbox, in a Python package's folder. It is `pip install -e .` in two halves.

prepare   once, with the network: installs what the build needs, apart from the project's dependencies
build     for each tree, offline: builds in place, and installs the result into $BUILT/site
"""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

DEPS = Path(os.environ["DEPS"])
PROJECT = Path.cwd().resolve().relative_to(Path(os.environ["WORK"]).resolve())
BUILDER = DEPS / "builders" / hashlib.sha256(os.fsencode(PROJECT)).hexdigest()[:12]
PYTHON = str(BUILDER / "bin" / "python")
ASK = "import build; builder = build.ProjectBuilder('.'); print('\\nrequires', *builder.{}, sep='\\n')"
BUILD = "import build, sys; build.ProjectBuilder('.').build('editable', sys.argv[1])"
FINDER = "import os, site; site.addsitedir(os.path.join(os.environ.get('BUILT', os.devnull), 'site'))\n"


def run(*command: str) -> None:
    if status := subprocess.call(command):
        sys.exit(status)


def require(question: str) -> None:
    answer = subprocess.run([PYTHON, "-I", "-c", ASK.format(question)], stdout=subprocess.PIPE, text=True)
    if answer.returncode:
        sys.exit(answer.returncode)
    if specs := list(filter(None, answer.stdout.rpartition("\nrequires\n")[2].splitlines())):
        run(PYTHON, "-I", "-m", "pip", "install", *specs)


def prepare() -> None:
    site = Path(sysconfig.get_path("purelib"))
    (site / "built.pth").write_text(FINDER)
    run(sys.executable, "-m", "venv", str(BUILDER))
    run(PYTHON, "-I", "-m", "pip", "install", "--upgrade", "build", "setuptools")
    require("build_system_requires")
    # An older setup.py imports the project's own dependencies, such as NumPy, without declaring them.
    (BUILDER / site.relative_to(sys.prefix) / "project.pth").write_text(f"{site}\n")
    if Path("Cargo.toml").exists() and shutil.which("cargo"):
        run("cargo", "fetch")
    require("get_requires_for_build('editable')")


def build() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run(PYTHON, "-I", "-c", BUILD, folder)
        (wheel,) = Path(folder).glob("*.whl")
        staged = Path(folder, "staged")
        run(sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", f"--target={staged}", str(wheel))
        shutil.copytree(staged, Path(os.environ["BUILT"], "site"), dirs_exist_ok=True)


if __name__ == "__main__":
    os.environ.pop("PYTHONPATH", None)
    os.environ["PATH"] = f"{BUILDER / 'bin'}:{os.environ['PATH']}"
    os.environ["CARGO_HOME"] = str(DEPS / "cargo")
    {"prepare": prepare, "build": build}[sys.argv[1]]()
