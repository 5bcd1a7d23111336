"""A pull request's recipe: what was detected, under the settings that people gave."""

import functools

from django.conf import settings

from babysit.environments import detection, obstacles, overrides
from babysit.environments.overrides import Override
from babysit.environments.values import Folder, Recipe
from babysit.errors import Problem
from babysit.git.command import GitError
from babysit.git.mirror import Mirror
from babysit.pulls import access
from babysit.pulls.models import Pull, Repository


def recipe_for(pull: Pull, head: str, path: str) -> Recipe:
    """For the project that holds `path`. Raises Blocked if the settings file is malformed."""
    commit = install_commit(pull, head)
    mirror = access.mirror(pull, commit, pull.snapshot.base)
    root = Folder(mirror.files(commit), functools.partial(_read, mirror, commit))
    try:
        from_file = _settings_file(mirror, pull.snapshot.base)
    except GitError:
        raise
    except Problem as problem:
        text = f"`{overrides.FILE}` on {pull.snapshot.base_branch} cannot be used. {problem} Mend it on that branch."
        raise obstacles.meet(pull, path, "settings", text) from problem
    given = [Override(origin="BABYSIT_IMAGE", image=settings.IMAGE or None), *from_file, _page(pull.repository)]
    detected = detection.detect(root.files, root.reader, path)
    return overrides.apply(detected, [override for override in given if override.covers(path)], root)


def is_outside(pull: Pull) -> bool:
    return pull.snapshot.from_fork or not pull.snapshot.author.is_insider


def install_commit(pull: Pull, head: str) -> str:
    """An install has the network, so an outsider's manifests and scripts take part only if a person allows it."""
    return pull.snapshot.base if is_outside(pull) and not pull.installs_from_head else head


@functools.lru_cache(maxsize=32)
def _settings_file(mirror: Mirror, base: str) -> tuple[Override, ...]:
    present = overrides.FILE in mirror.files(base)
    return tuple(overrides.parse(mirror.read_text(base, overrides.FILE))) if present else ()


def _page(repository: Repository) -> Override:
    setup = repository.setup.replace("\r\n", "\n").strip()
    verify = tuple(line.strip() for line in repository.verify.splitlines() if line.strip())
    return Override(
        origin="this page", image=repository.image or None, setup=(setup,) if setup else None, verify=verify or None
    )


@functools.lru_cache(maxsize=512)
def _read(mirror: Mirror, commit: str, path: str) -> str:
    try:
        return mirror.read_text(commit, path)
    except GitError:
        raise
    except Problem:  # a link, a binary or a huge file
        return ""
