"""Elixir projects and umbrellas."""

import re

from babysit.environments.folder import Folder
from babysit.environments.values import Language, Recipe, Wishes

LANGUAGE = Language.ELIXIR
IMAGE = "elixir:1.18"
SUFFIXES: tuple[str, ...] = (".ex", ".exs", ".heex", ".eex")
MANIFESTS: tuple[str, ...] = ("mix.exs", "mix.lock")
DEPENDENCY = re.compile(r"(?m)^[^#\n]*\{\s*:(\w+),\s*(?:\"[~>=<\d]|git:|github:)")
# Some dependencies write to their own folder as they compile, so each run gets a copy.
ENTER = """\
export MIX_HOME="$DEPS/mix" MIX_ARCHIVES="$DEPS/mix/archives" MIX_DEPS_PATH="$HOME/deps"
[ ! -d "$DEPS/elixir" ] || cp -R "$DEPS/elixir" "$MIX_DEPS_PATH"\
"""
BOOTSTRAP = """\
export MIX_DEPS_PATH="$DEPS/elixir"
mix local.hex --force
mix local.rebar --force\
"""


def is_project(folder: Folder) -> bool:
    return folder.has("mix.exs")


def recipe(project: Folder, wishes: Wishes) -> Recipe:
    root = next((above for above in project.upwards() if "apps_path:" in above.text("mix.exs")), project)
    members = [root, *root.holding("mix.exs")]
    dependencies = {name for member in members for name in DEPENDENCY.findall(member.text("mix.exs"))}
    has_tests = any(name.endswith("_test.exs") for name in project.below())
    return Recipe(
        image=IMAGE,
        language=LANGUAGE,
        stack="Elixir",
        folder=root.path,
        enter=ENTER,
        bootstrap=BOOTSTRAP,
        setup=root.script(["mix deps.get"] if dependencies else []),
        manifests=tuple(path for member in members for path in member.present(*MANIFESTS)),
        verify=(project.command("mix test" if has_tests else "mix compile"),),
        lint=(root.command("mix credo --format=oneline"),) if "credo" in dependencies else (),
        test_runner=project.runner("mix test"),
    )
