"""Rust crates and workspaces."""

import re
import shlex
from collections.abc import Sequence
from functools import partial

from babysit.environments import versions
from babysit.environments.folder import Folder, strings, table
from babysit.environments.values import Language, Recipe, Tool, Wishes

LANGUAGE = Language.RUST
IMAGE = "rust:1-bookworm"
SUFFIXES: tuple[str, ...] = (".rs",)
MANIFESTS: tuple[str, ...] = ("Cargo.toml", "Cargo.lock")
KINDS = ("dependencies", "dev-dependencies", "build-dependencies")
# Cargo writes to its home, so only the downloads are shared. The image's tool chain overrides a pinned one,
# which rustup could not fetch.
ENTER = """\
export CARGO_HOME="$HOME/.cargo" ${RUST_VERSION:+RUSTUP_TOOLCHAIN=$RUST_VERSION}
[ ! -d "$DEPS/cargo" ] || { mkdir -p "$CARGO_HOME" && ln -s "$DEPS/cargo/registry" "$DEPS/cargo/git" "$CARGO_HOME"; }\
"""


def is_project(folder: Folder) -> bool:
    return folder.has("Cargo.toml")


def recipe(project: Folder, wishes: Wishes) -> Recipe:
    root = next((above for above in project.upwards() if _in_workspace(project, above)), project)
    members = [root, *root.holding("Cargo.toml")]
    fetches = any(map(_has_dependencies, members))
    return Recipe(
        image=_image(root),
        language=LANGUAGE,
        stack="Rust",
        folder=root.path,
        enter=ENTER,
        tools=(_tool(root),),
        bootstrap=f'mkdir -p "$DEPS/cargo/registry" "$DEPS/cargo/git"\n{ENTER}',  # now there is something to link
        setup=root.script(["cargo fetch"] if fetches else []),
        manifests=tuple(path for member in members for path in member.present(*MANIFESTS)),
        verify=(project.command("cargo test"),),
        lint=(project.command("cargo clippy --message-format=short"),),
        test_runner=partial(_test_command, project),
    )


def _tool(root: Folder) -> Tool:
    """Optional, since a compiler without Clippy still runs every proof."""
    least = versions.series(str(table(root.data("Cargo.toml"), "package").get("rust-version", "")), 2)
    return Tool("rust", f">={least}" if least else "", optional=True)


def _in_workspace(member: Folder, root: Folder) -> bool:
    """Cargo takes the nearest workspace that does not exclude the crate."""
    manifest = root.data("Cargo.toml")
    excluded = strings(table(manifest, "workspace").get("exclude"))
    return "workspace" in manifest and not root.includes(member, excluded + [f"{each}/*" for each in excluded])


def _has_dependencies(crate: Folder) -> bool:
    manifest = crate.data("Cargo.toml")
    sections = [manifest, table(manifest, "workspace"), *table(manifest, "target").values()]
    return any(table(section, kind) for section in sections for kind in KINDS)


def _test_command(project: Folder, paths: Sequence[str]) -> str:
    """Only an integration test can be picked by its file."""
    names = [match[1] for path in paths if (match := re.fullmatch(r"tests/([^/]+)\.rs", project.relative(path)))]
    chosen = shlex.join(f"--test={name}" for name in names)
    return project.command(f"cargo test {chosen}") if len(names) == len(paths) else ""


def _image(root: Folder) -> str:
    channel = table(root.data("rust-toolchain.toml"), "toolchain").get("channel") or root.text("rust-toolchain")
    pinned = re.fullmatch(r"1\.\d+(\.\d+)?", str(channel).strip())
    return f"rust:{pinned[0]}" if pinned else IMAGE
