"""Which project a file belongs to, and its recipe, from the repository's files alone."""

import posixpath
from dataclasses import replace
from functools import cache, partial
from typing import Protocol

from babysit.environments import catalog, versions
from babysit.environments.folder import Folder
from babysit.environments.stacks import elixir, go, node, python, rust
from babysit.environments.values import GENERAL_IMAGE, Language, Part, Recipe, Tool, Wishes, unique
from babysit.environments.workflows.pipelines import Workflows
from babysit.environments.workflows.recipe import Contribution, contribution


class Stack(Protocol):
    LANGUAGE: Language
    IMAGE: str
    SUFFIXES: tuple[str, ...]
    MANIFESTS: tuple[str, ...]  # and lock files

    def is_project(self, folder: Folder) -> bool: ...

    def recipe(self, project: Folder, wishes: Wishes) -> Recipe: ...


STACKS: tuple[Stack, ...] = (python, node, go, rust, elixir)
MANIFESTS = tuple(name for stack in STACKS for name in stack.MANIFESTS)
ON_THE_JVM = (".java", ".kt", ".scala")


def detect(root: Folder, path: str, workflows: Workflows) -> Recipe:
    """`root` has the manifests, and may be another commit's than the workflows."""
    stack, project = locate(root, path)
    if stack:
        return _in_stack(stack, root, project, workflows)
    tested = [action.meaning.language for each in workflows.pipelines for action in each.actions if action.is_test]
    usual = next((each for language in tested for each in STACKS if language == each.LANGUAGE), None)
    if usual and not path.endswith(ON_THE_JVM):
        return _in_stack(usual, root, None, workflows)
    bare = Recipe(image=GENERAL_IMAGE, tools=_jdk(root) if path.endswith(ON_THE_JVM) else ())
    return _merged(bare, contribution(workflows, bare, lambda _: None))


def _in_stack(stack: Stack, root: Folder, project: Folder | None, workflows: Workflows) -> Recipe:
    detected = stack.recipe(project or root, Wishes())
    added = contribution(workflows, detected, cache(partial(_root_of, stack, root)))
    if not (project or added.verify):  # with no manifest, only a workflow can say how it is run
        return _merged(Recipe(image=stack.IMAGE, language=stack.LANGUAGE, tools=detected.tools), added)
    return _merged(stack.recipe(project or root, added.wishes), added)


def locate(root: Folder, path: str) -> tuple[Stack | None, Folder | None]:
    """The nearest project in the file's language. A file in none of them takes the nearest of any."""
    folder, name = posixpath.split(path)
    fitting = [stack for stack in STACKS if name.endswith(stack.SUFFIXES) or name in stack.MANIFESTS]
    for candidate in (root / folder).upwards():
        for stack in fitting or STACKS:
            if stack.is_project(candidate):
                return stack, candidate
    return (fitting[0] if fitting else None), None


def path_in(recipe: Recipe) -> str:
    """A path that leads to this recipe's project, and that no pull request chose."""
    names = [stack.MANIFESTS[0] for stack in STACKS if recipe.language == stack.LANGUAGE]
    return posixpath.join(recipe.folder, *names)


def _root_of(stack: Stack, root: Folder, folder: str) -> str | None:
    project = next(filter(stack.is_project, (root / folder).upwards()), None)
    return stack.recipe(project, Wishes()).folder if project else None


def _jdk(root: Folder) -> tuple[Tool, ...]:
    pin = root.pinned(".java-version") or versions.from_tool_files(root, "java")
    return (Tool("java", catalog.pinned("java", pin)),)


def _merged(recipe: Recipe, added: Contribution) -> Recipe:
    """The workflow beats the manifests, which fill in what it does not say."""
    asked = {tool.name: tool for tool in added.tools}
    tools = {tool.name: _agreed(tool, asked.get(tool.name)) for tool in recipe.tools}
    tools |= {name: tool for name, tool in asked.items() if name not in tools}
    # A Python package is built at the point where the workflow installs it, and with that step's variables.
    unset = f"unset {' '.join(added.only_for_tests)} && " if added.only_for_tests else ""
    packages = [replace(step, command=unset + step.command) for step in recipe.build if step.needs]
    others = [] if added.builds_packages else [step for step in recipe.build if not step.needs]
    early, late = added.build[: added.steps_before_install], added.build[added.steps_before_install :]
    build = [*early, *packages, *late, *others]
    given = {
        Part.TOOLS: any(tool.versions or name not in catalog.LANGUAGES for name, tool in asked.items()),
        Part.SETUP: added.wishes != Wishes(),
        Part.BUILD: added.build,
        Part.SERVICES: added.services,
        Part.ENV: added.env,
        Part.VERIFY: added.verify,
        "lint": added.lint,
    }
    return replace(
        recipe,
        image=(catalog.image(tools[recipe.language]) if recipe.language in tools else "") or recipe.image,
        tools=tuple(tools.values()),
        build=unique(build),
        services=added.services,
        env=added.env,
        verify=added.verify if added.has_the_tests else unique([*recipe.verify, *added.verify]),
        lint=added.lint or recipe.lint,
        origins={part: added.file for part, is_given in given.items() if is_given},
        left_out=added.left_out,
    )


def _agreed(own: Tool, asked: Tool | None) -> Tool:
    """A pin picks from the workflow's matrix. What the manifests rule out is never used."""
    if not asked:
        return own
    both = versions.common(asked.versions, own.versions) or versions.common(asked.versions, own.supported)
    return replace(own, versions=both or own.versions)
