"""How a project is set up and verified."""

from dataclasses import dataclass

from django.conf import settings

from babysit.pulls.models import Pull

GENERAL_IMAGE = "node:22-bookworm"  # also has Python, git and a C compiler


@dataclass(frozen=True, kw_only=True)
class Recipe:
    image: str
    folder: str = ""  # the project's folder within the repository
    enter: str = ""  # shell lines that come before every command
    verify: tuple[str, ...] = ()  # shell commands, run from the repository's root
    lint: tuple[str, ...] = ()


def recipe_for(pull: Pull, head: str, path: str) -> Recipe:
    repository = pull.repository
    verify = tuple(line.strip() for line in repository.verify.splitlines() if line.strip())
    return Recipe(image=repository.image or settings.IMAGE or GENERAL_IMAGE, verify=verify)
