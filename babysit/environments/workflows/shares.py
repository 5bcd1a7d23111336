"""The part of each job that concerns one project."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from babysit.environments import catalog
from babysit.environments.folder import Folder
from babysit.environments.values import Language, Omission, Recipe, Wishes
from babysit.environments.workflows.actions import CHECKS, Invocation
from babysit.environments.workflows.pipelines import Pipeline
from babysit.environments.workflows.programs import APPLICATION_BUILD, Purpose

MAIN_WORKFLOW = re.compile(r"(ci|tests?|main|build)\b")

# The folder of the project, or of its workspace, that a folder lies in. None where there is no such project.
RootOf = Callable[[str], str | None]


@dataclass(frozen=True)
class Share:
    """The part of a job that concerns the project."""

    pipeline: Pipeline
    preparing: tuple[Invocation, ...]
    before_install: int  # how many of those
    checks: tuple[Invocation, ...]
    tests: tuple[Invocation, ...]  # also those that cannot be run
    wishes: Wishes
    left_out: tuple[Omission, ...]


def ranked(pipelines: Sequence[Pipeline], project: Recipe, root_of: RootOf) -> list[Share]:
    """Of the jobs that test or check the project. The first says best how it is run."""
    every = (_share(pipeline, project, root_of) for pipeline in pipelines)
    shares = [share for share in every if share.checks or share.tests]
    return sorted(shares, key=_rank(shares))


def _share(pipeline: Pipeline, project: Recipe, root_of: RootOf) -> Share:
    in_language = [a for a in pipeline.actions if a.meaning.language in (project.language, Language.UNKNOWN)]
    own = [action for action in in_language if _concerns(action, project, root_of)]
    tests = [action for action in own if action.is_test]
    last_check = next((action for action in reversed(own) if action.purpose in CHECKS), None)
    preparing: list[Invocation] = []
    checks: list[Invocation] = []
    left_out = []
    wishes, tested, before_install = Wishes(), False, 0
    for action in in_language:
        is_own = action in own
        if not (is_own or Folder((), str, action.folder).contains(project.folder)):
            continue
        tested = tested or (action in tests if tests else bool(checks))
        # Tests import what a library's build makes. An application's bundle is only one more check.
        is_bundle = any(re.match(APPLICATION_BUILD, " ".join(call)) for call in action.core) and not project.unbuilt
        is_needed_build = action.purpose is Purpose.BUILD and is_own and not is_bundle and action is not last_check
        prepares = action.purpose is Purpose.OTHER or is_needed_build
        if action.meaning.why:
            continue
        wishes |= action.wishes
        if action.purpose is Purpose.INSTALL and not tested:
            before_install = len(preparing)
        if prepares and not tested:
            preparing.append(action)
        elif action.purpose in CHECKS and is_own:
            checks.append(action)
        elif action.purpose is Purpose.OTHER:
            left_out.append(pipeline.omission(action, "It comes after the tests, and is no test or linter."))
    return Share(pipeline, tuple(preparing), before_install, tuple(checks), tuple(tests), wishes, tuple(left_out))


def _concerns(action: Invocation, project: Recipe, root_of: RootOf) -> bool:
    """It runs in the project, or above it and names it."""
    if (root := root_of(action.folder)) == project.folder:
        return True
    words = (posixpath.join(action.folder, word.removeprefix("./")) for call in action.core for word in call[1:])
    names_it = project.folder and any(Folder((), str, project.folder).contains(word) for word in words)
    return bool(names_it) or (root is None and not project.folder)


def _rank(shares: Sequence[Share]) -> Callable[[Share], tuple[object, ...]]:
    """Of a matrix, the first combination counts as the usual one, but for the language's version."""
    first: dict[str, Share] = {}
    for share in shares:
        first.setdefault(share.pipeline.job.where, share)

    def rank(share: Share) -> tuple[object, ...]:
        job, usual = share.pipeline.job, first[share.pipeline.job.where]
        return (
            not share.tests,
            not any(test in share.checks for test in share.tests),
            not job.on_pull_request,
            share.pipeline.is_unusual,
            -len(usual.pipeline.services),
            not MAIN_WORKFLOW.match(posixpath.basename(job.file)),
            list(first).index(job.where),
            [catalog.rank(tool) for tool in share.pipeline.tools],
        )

    return rank
