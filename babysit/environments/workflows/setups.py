"""What the usual actions of other repositories stand for."""

import re

from babysit.environments import catalog
from babysit.environments.values import Tool, Wishes
from babysit.environments.workflows import containers
from babysit.environments.workflows.actions import Invocation
from babysit.environments.workflows.programs import PUBLISHES, Meaning, Purpose
from babysit.environments.workflows.steps import Step

VERSION_INPUTS = {
    "python-version": "python",
    "node-version": "node",
    "bun-version": "bun",
    "go-version": "go",
    "java-version": "java",
}
MANAGERS = {"pnpm/action-setup": "pnpm", "oven-sh/setup-bun": "bun"}
HOUSEKEEPING = re.compile(r"checkout|cache|artifact|setup|install|toolchain|harden")
PUBLISHING = re.compile(r"publish|deploy|release|pages|codecov|coveralls|push")
# Such a job is not the one that says how the project is usually run.
UNUSUAL_VERSION = re.compile(r"pypy|graal|nightly|canary|dev|alpha|beta|rc|\dt$")


def read(step: Step) -> Invocation:
    tools = [
        Tool(name, "|".join(catalog.pinned(name, line) for line in step.inputs[key].split("\n") if line.strip()))
        for key, name in VERSION_INPUTS.items()
        if key in step.inputs
    ]
    services = containers.of_action(step.uses, step.inputs)
    version = re.fullmatch(r"\d[\d.]*", step.inputs.get("version", ""))
    manager = MANAGERS.get(step.uses)
    programs = (f"{manager}@{version[0]}" if version else manager,) if manager else ()
    if tools or services or HOUSEKEEPING.search(step.uses):
        meaning = Meaning(Purpose.INSTALL)
    elif PUBLISHING.search(step.uses):
        meaning = PUBLISHES
    else:
        meaning = Meaning(Purpose.UNRUNNABLE, why="It is an action, which only GitHub can run.")
    wishes = Wishes(programs=programs)
    return Invocation(text=step.uses, meaning=meaning, tools=tuple(tools), services=tuple(services), wishes=wishes)


def of_image(image: str) -> list[Tool]:
    """The language of a job's container, such as python:3.12-slim."""
    name, _, tag = image.rpartition("/")[2].partition(":")
    name = catalog.ALIASES.get(name, name)
    return [Tool(name, catalog.pinned(name, tag))] if name in VERSION_INPUTS.values() and tag[:1].isdigit() else []


def python_version(steps: tuple[Step, ...]) -> str:
    return next((step.inputs["python-version"] for step in steps if "python-version" in step.inputs), "")


def is_unusual(steps: tuple[Step, ...]) -> bool:
    inputs = (step.inputs.get(key, "") for step in steps for key in [*VERSION_INPUTS, "toolchain"])
    return any(map(UNUSUAL_VERSION.search, inputs))
