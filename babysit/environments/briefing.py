"""What an agent that runs commands is told about its sandbox."""

import re

from babysit.environments import recipes, runs
from babysit.environments.subjects import Subject
from babysit.environments.values import Part, Recipe
from babysit.errors import Problem
from babysit.git import patches
from babysit.pulls.models import Pull
from babysit.text import clip, fenced

ROOM = 2_000  # characters for each part
CODE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|exs?)$")
TITLES = {
    Part.TOOLS: "Tools",
    Part.BUILD: "Built before each run, from that run's own code, so do not build again",
    Part.SERVICES: "Services that are up in each run, with blank data but for what the build puts there",
    Part.ENV: "Variables that are set",
    Part.VERIFY: "The project's own test and check commands",
}


def describe(pull: Pull, head: str, path: str) -> str:
    try:
        subject = Subject.of_pull(pull, head)
        recipe = recipes.recipe_of(subject, path)
    except Problem as problem:
        return f"## The environment\nIt does not work.\n{fenced(str(problem))}"
    install = runs.last_install(pull.repository, recipe)
    sections = {title: "\n".join(recipe.lines(part)) for part, title in TITLES.items()}
    sections["To run one file of tests"] = _example(subject, recipe, path)
    sections["What the set-up fell short of"] = install.note if install else ""
    where = f" in `{recipe.folder}`" if recipe.folder else ""
    return "\n".join(
        [
            "## The environment",
            f"{recipe.stack}{where}, with its dependencies installed." if recipe.stack else "No manifest was found.",
            *(f"{title}:\n{fenced(clip(text, ROOM))}" for title, text in sections.items() if text),
            *([] if recipe.services else ["No database or other service is running."]),
            f"Each run of a proof is stopped after {runs.run_limits().seconds:.0f} seconds.",
        ]
    )


def _example(subject: Subject, recipe: Recipe, path: str) -> str:
    """With the test file whose name has most in common with `path`."""
    suffix = path.rpartition(".")[2][:2]
    files = (each for each in subject.mirror.files(subject.head) if each.startswith(recipe.folder))
    tests = [each for each in files if patches.is_test(each.rpartition("/")[2]) and f".{suffix}" in each]
    tests = [each for each in tests if CODE.search(each)]  # not a workflow or a page named tests
    tests = [each for each in tests if not each.endswith("conftest.py")]
    words = set(re.split(r"[/._-]", path))
    nearest = max(tests, key=lambda test: len(words.intersection(re.split(r"[/._-]", test))), default="")
    return recipe.test_command([nearest] if nearest else [])
