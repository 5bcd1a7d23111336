"""Conflicted merges from the history of other people's repositories, for an outside model to resolve again."""

import itertools
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from babysit.demo.github import LocalGitHub, Pull
from babysit.environments import locks
from babysit.merges import trials
from babysit.merges.models import Merge
from babysit.merges.resolved import rebuilt
from scripts.benchmarks import harness, reviews
from tests.support.driver import Babysit, Person

EACH = 4  # merges from one repository
MARKER = re.compile(r"^\+(<{7}|\|{7}|>{7})( |$)", re.MULTILINE)


@dataclass(frozen=True)
class Case:
    git: Path
    commit: str  # what the people made of it
    head: str
    base: str
    paths: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.git.stem}-{self.commit[:7]}"


@dataclass(frozen=True)
class Ending:
    is_offered: bool = False
    is_verified: bool = False
    is_the_same: bool = False  # as the people's, in every conflicted file but lock files
    is_unsound: bool = False


def run(folder: Path) -> bool:
    folder = folder.resolve()
    cases = [case for git in sorted(folder.glob("*.git")) for case in itertools.islice(conflicted(git), EACH)]
    here = reviews.new_try(folder)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))
    with harness.stand_ins() as (babysit, hub):
        reviews.share_cache(settings.HOME, folder / "cache")
        pulls = {case: opened(hub, case) for case in cases}
        babysit.run("watch", *(pull.url for pull in pulls.values()))
        babysit.sync()
        write_scripts(here, hub)
        print(f"Ready: {here / 'babysit'}", flush=True)
        while not (here / "finished").exists():
            time.sleep(1)
        endings = [ending(babysit, case, pull) for case, pull in pulls.items()]

    print(f"Resolved and offered: {sum(each.is_offered for each in endings)} of {len(cases)}")
    print(f"Passed verification: {sum(each.is_verified for each in endings)}")
    print(f"The same as the people's: {sum(each.is_the_same for each in endings)}")
    unsound = sum(each.is_unsound for each in endings)
    is_met = bool(cases) and not unsound and not hub.violations
    return harness.report("Offered with a marker or a broken test", str(unsound), is_met, "none")


def conflicted(git: Path) -> Iterator[Case]:
    """The latest first. The first parent plays the pull request, and the second its base."""
    for line in run_git(git, "rev-list", "--min-parents=2", "--max-parents=2", "--parents", "HEAD").splitlines():
        commit, head, base = line.split()
        _, *paths = run_git(git, "merge-tree", "--write-tree", "--name-only", "--no-messages", head, base).split("\n")
        if paths:
            yield Case(git, commit, head, base, tuple(paths))


def run_git(git: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", git, *arguments], capture_output=True, timeout=300, check=False)
    if done.returncode > 1:  # 1 is for a conflict
        sys.exit(done.stderr.decode())
    return done.stdout.decode(errors="replace").strip()


def opened(hub: LocalGitHub, case: Case) -> Pull:
    """With no commit that came later, so that the model cannot find the answer."""
    recorded = reviews.Case(
        repository=f"replay/{case.name}",
        title="Bring the branch up to date",
        base=case.base,
        head=case.head,
        comments=[],
    )
    return reviews.opened(hub, recorded, case.git)


def write_scripts(here: Path, hub: LocalGitHub) -> None:
    env = {name: os.environ.get(name, "") for name in reviews.PINNED}
    env |= {"GITHUB_SERVER_URL": hub.url, "PYTHONPATH": str(harness.ROOT)}
    python = ["env", *(f"{name}={value}" for name, value in env.items() if value), sys.executable, "-P"]
    scripts = {
        "babysit": [*python, "-m", "scripts.benchmarks.reviews_relay", str(here / "commands.jsonl")],
        "finish": ["touch", str(here / "finished")],
    }
    reviews.save_scripts(here, scripts)


def ending(babysit: Babysit, case: Case, pull: Pull) -> Ending:
    """Approves what is offered, and says what came of it."""
    person = Person("approver")
    if not person.scope(pull).ticks:
        reasons = babysit.reasons(pull)
        print(f"{case.name}: not offered. {reasons.get('resolve_by_hand') or reasons}", flush=True)
        return Ending()
    merge = Merge.objects.filter(pull__repository__name=pull.repository.name).latest("pk")
    person.approve(pull, everything=True)
    babysit.sync()

    mirror = merge_in(case, merge)
    differing = [path for path in case.paths if run_git(mirror, "diff", case.commit, merge.tree, "--", path)]
    added = [run_git(mirror, "diff", parent, merge.tree) for parent in (case.head, case.base)]
    has_marker = all(MARKER.search(diff) for diff in added)
    broken = broken_tests(merge)
    passed = sum(run.results.passed_count for run in merge.runs.filter(label=trials.MERGE))
    print(
        f"{case.name}: {merge.result}, {passed} tests pass, {'held' if pull.head == case.head else 'pushed'}. "
        f"Conflicts: {', '.join(case.paths)}. Unlike the people's: {', '.join(differing) or 'none'}. "
        f"Marker: {has_marker}. Broken: {sorted(broken)}. {merge.why}",
        flush=True,
    )
    return Ending(
        is_offered=True,
        is_verified=merge.result == Merge.Result.PASSED and passed > 0,
        is_the_same=all(map(locks.is_lock, differing)),
        is_unsound=has_marker or bool(broken),
    )


def merge_in(case: Case, merge: Merge) -> Path:
    """Babysit's mirror, with the people's commit added."""
    mirror = rebuilt(merge).folder
    run_git(mirror, "-c", "protocol.file.allow=always", "fetch", str(case.git), case.commit)
    return mirror


def broken_tests(merge: Merge) -> set[str]:
    """From the stored runs, without the engine's comparison."""
    last = {(run.label, run.command): run.results for run in merge.runs.order_by("pk")}
    sides = (trials.BRANCH, trials.BASE)
    passed = {
        test for (label, _), results in last.items() if label in sides for test in results.passed - results.failed
    }
    return passed & {test for (label, _), results in last.items() if label == trials.MERGE for test in results.failed}
