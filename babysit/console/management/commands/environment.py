import textwrap
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from babysit.console.management import base
from babysit.environments import examination, survey
from babysit.errors import Problem
from babysit.pulls import watching
from babysit.text import lines, printable

LOG_LINES = 25


class Command(base.Command):
    help = "Detect, install, build and verify a local checkout or a watched pull request, and print the recipe."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("place", metavar="PATH_OR_URL")
        parser.add_argument("--json", action="store_true", help="Print JSON.")

    def handle(self, *, place: str, json: bool, **_: Any) -> None:
        projects = []
        for project in _projects(place):
            projects.append(project.as_json())
            if not json:
                self.stdout.write(printable("\n".join(_described(projects[-1]))))
        works = all(project["works"] for project in projects)
        if json:
            self.print_json({"works": works, "passed": all(each["passed"] for each in projects), "projects": projects})
        if not works:
            raise Problem(next(project["result"] for project in projects if not project["works"]))


def _projects(place: str) -> Iterator[survey.Project]:
    path = Path(place).expanduser()
    if path.exists():
        yield from survey.of_path(path.resolve())
        return
    if "://" not in place and "#" not in place and "/pull/" not in place:
        raise Problem(f"There is no {place}. Give a checkout's folder, or the URL of a watched pull request.")
    pull = watching.find(place)
    if not pull.head:
        raise Problem("The pull request has not been read yet. Run `babysit sync` first.")
    yield from survey.of_pull(pull)


def _described(project: dict[str, Any]) -> Iterator[str]:
    yield (project["stack"] or "No manifest found") + (f" in {project['folder']}" if project["folder"] else "")
    for part, shown in project["recipe"].items():
        yield f"\n{part}, from {project['origins'][part]}" if shown else f"\n{part}: none"
        yield from (textwrap.indent(line, "  ") for line in shown)
    if project["left_out"]:
        yield "\nLeft out of the workflows"
        yield from (f"  {each['where']}: {each['what']}\n    {each['why']}" for each in project["left_out"])
    yield "\nRuns" + (f", with {', '.join(project['tools_used'])}" if project["tools_used"] else "")
    for run in project["runs"]:
        ending = f"stopped: {run['stopped']}" if run["stopped"] else f"exit {run['exit_code']}"
        what = lines(run["command"])[0] if run["label"] == examination.LABEL else run["label"]
        yield f"  {what}: {ending}, {run['seconds']} s"
        yield from (f"    | {line}" for line in lines(run["output"])[-LOG_LINES:] if run["exit_code"] != 0)
    yield "\n" + "\n".join([*project["notes"], project["result"]]) + "\n\n"
