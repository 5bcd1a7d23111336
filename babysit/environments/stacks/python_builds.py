"""What a Python project must generate or compile before it can be imported or tested."""

import re
import shlex

from babysit.environments.folder import Folder, strings, table
from babysit.environments.values import BuildStep, Tool

COMPILING_BACKENDS = re.compile(r"mesonpy|scikit_build|maturin|py_build_cmake")
GENERATING_SETUP = re.compile(r"Extension\b|ext[_-]modules|cythonize|cffi_modules|mypycify|use_scm_version|build_py")
VERSION_FROM_GIT = re.compile(r"scm|vcs|dynamic.versioning")
SETTINGS_FILE = re.compile(r"(^|/)settings(/\w+)?\.py$")
PROGRAM = '"$DEPS/build-package"'  # harvest/build_package.py


def generates_files(project: Folder) -> bool:
    pyproject = project.data("pyproject.toml")
    tools, system = table(pyproject, "tool"), table(pyproject, "build-system")
    hatch = table(tools, "hatch", "build")
    signs = (
        COMPILING_BACKENDS.search(str(system.get("build-backend"))),
        GENERATING_SETUP.search(project.text("setup.py")),
        "backend-path" in system,  # a backend of its own
        (system or project.has("setup.py")) and any(name.endswith(".pyx") for name in project.below()),
        "ext-modules" in table(tools, "setuptools"),
        "setuptools-rust" in tools,
        table(tools, "setuptools_scm").keys() & {"write_to", "version_file"},
        table(hatch, "hooks") or table(hatch, "targets", "wheel", "hooks"),
        "write_to" in table(tools, "pdm", "version") or project.has("pdm_build.py"),
        table(tools, "poetry").get("build"),
    )
    return any(signs)


def step(project: Folder) -> BuildStep:
    failure = shlex.quote(f"What the build of `{project.path or '.'}` needs was not installed")
    return BuildStep(
        command=project.command(f"{PROGRAM} build"),
        needs=f"({project.command(f'{PROGRAM} prepare')}) || report {failure}",
    )


def tools(project: Folder) -> list[Tool]:
    requires = " ".join(strings(table(project.data("pyproject.toml"), "build-system").get("requires")))
    found = [Tool("git", optional=True)] if VERSION_FROM_GIT.search(requires + project.text("setup.py")) else []
    return [*found, Tool("rust", optional=True)] if re.search("maturin|rust", requires) else found


def static_files(project: Folder) -> list[BuildStep]:
    """With a manifest storage, Django renders no page before `collectstatic`."""
    settings = (name for name in project.below() if SETTINGS_FILE.search(name))
    needed = project.has("manage.py") and any("ManifestStaticFiles" in project.text(name) for name in settings)
    return [BuildStep(project.command("python manage.py collectstatic --noinput"), vital=False)] if needed else []
