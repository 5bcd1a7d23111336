"""Every project of a checkout or a pull request, tried in full and described for `babysit environment`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from babysit.environments import detection, reach, recipes, tryouts
from babysit.environments.examination import Examination, examine
from babysit.environments.folder import Folder
from babysit.environments.models import Run
from babysit.environments.subjects import Subject
from babysit.environments.values import Part, Recipe
from babysit.errors import Problem
from babysit.git.checkout import Checkout
from babysit.pulls.models import Pull
from babysit.text import clip, plain

MOST_PROJECTS = 20
LOG = 8_000  # characters of a run that went wrong


@dataclass(frozen=True)
class Project:
    recipe: Recipe
    found: Examination

    def as_json(self) -> dict[str, Any]:
        recipe, found = self.recipe, self.found
        return {
            "folder": recipe.folder,
            "stack": recipe.stack,
            "image": recipe.image,
            "recipe": {part.value: recipe.lines(part) for part in Part},
            "origins": {part.value: str(recipe.origin(part)) for part in Part},
            "left_out": [asdict(each) for each in recipe.left_out],
            "tools_used": list(found.tools),
            "works": found.works,
            "passed": found.passed,
            "result": found.text,
            "notes": list(found.notes),
            "runs": [_run(run) for run in found.runs],
        }


def of_pull(pull: Pull) -> Iterator[Project]:
    """The projects that it changes."""
    for path, recipe in tryouts.projects(pull).items():
        yield Project(recipe, tryouts.on_head(pull, path))


def of_path(place: Path) -> Iterator[Project]:
    """The projects in a folder or, with none there, the one that holds it."""
    checkout = Checkout.holding(place)
    subject = Subject.of_checkout(checkout)
    root = recipes.folder_of(subject.mirror, subject.head)
    within = (root / str(place.relative_to(checkout.top))).path
    if within not in root.files and not (root / within).below():
        raise Problem(f"{place} is empty, or git ignores it. Give a folder that holds a project.")
    found: dict[tuple[str, str], tuple[str, Recipe]] = {}
    for path in reach.projects(root / within) or [within if place.is_file() else _commonest(root / within)]:
        recipe = recipes.recipe_of(subject, path)
        found.setdefault((recipe.language, recipe.folder), (path, recipe))
    # Such as a package.json that only brings a formatter to a Python project.
    with_checks = [(path, recipe) for path, recipe in found.values() if recipe.verify]
    for path, recipe in (with_checks or list(found.values()))[:MOST_PROJECTS]:
        yield Project(recipe, examine(subject, path))


def _commonest(folder: Folder) -> str:
    """A path in the language that most of its files are in."""
    suffixes = [*(suffix for stack in detection.STACKS for suffix in stack.SUFFIXES), *detection.ON_THE_JVM]
    counted = Counter(suffix for name in folder.below() if (suffix := Path(name).suffix) in suffixes)
    return folder.locate(f"file{counted.most_common(1)[0][0]}" if counted else "file")


def _run(run: Run) -> dict[str, Any]:
    results, went_wrong = run.results, run.exit_code != 0 or bool(run.note)
    return {
        "label": run.label,
        "command": run.command,
        "exit_code": run.exit_code,
        "stopped": run.stopped,
        "seconds": round(run.seconds or 0, 1),
        "tests_passed": results.passed_count,
        "tests_failed": sorted(results.failed),
        "output": clip(plain(run.output), LOG) if went_wrong else "",
    }
