"""Other people's repositories with a planted bug, each from a bot's comment to a push, with no settings."""

import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any

from django.conf import settings

from babysit.demo.github import LocalGitHub, Pull
from babysit.environments.models import Run
from babysit.errors import Problem
from babysit.pulls import models
from babysit.scope.models import Delivery
from babysit.text import clip, plain
from scripts.benchmarks import harness
from tests.support import sample
from tests.support.driver import Babysit, Person

SHARE = 8 / 9


def run(folder: Path) -> bool:
    only = os.environ.get("CASES", "").split()
    files = [file for file in sorted(folder.glob("*.json")) if not only or file.stem in only]
    settings.SANDBOX = "bubblewrap"
    pushed = 0
    with harness.stand_ins() as (babysit, hub):
        for file in files:
            case, began = json.loads(file.read_text()), time.monotonic()
            pull = with_bug(hub, case)
            fault = carry_through(babysit, pull, case)
            pushed += not fault
            print(f"{case['repository']} {case['commit']}: {fault or 'pushed'} ({time.monotonic() - began:.0f} s)")
            explain(pull, with_logs=bool(fault))
            models.Pull.objects.update(watching=False)  # or its retries would run during the next
    return harness.report("Pushed", f"{pushed} of {len(files)}", pushed >= SHARE * len(files) > 0, "8 in 9")


def with_bug(hub: LocalGitHub, case: dict[str, Any]) -> Pull:
    repository = hub.repository(case["repository"])
    push = [
        "git",
        "push",
        "-q",
        "--tags",
        "--force",
        "--receive-pack=git -c receive.denyNonFastForwards=false receive-pack",
    ]
    subprocess.run([*push, repository.bare.path, "HEAD:main"], cwd=case["checkout"], check=True, timeout=300)
    repository.notice_pushes()
    good = Path(case["checkout"], case["path"]).read_bytes().decode()
    pull = repository.open_pull("Tidy up", {case["path"]: good.replace(case["good"], case["bad"])})
    pull.thread(sample.BOT, case["path"], good[: good.index(case["good"])].count("\n") + 1, case["comment"])
    return pull


def carry_through(babysit: Babysit, pull: Pull, case: dict[str, Any]) -> str:
    """What stopped it, if anything did."""
    try:
        babysit.watch(pull)
        ruling = babysit.prove(babysit.status(pull)["findings"][0]["id"], case["proof"])
        if ruling["outcome"] != "reproduced":
            return f"{ruling['outcome']}. {ruling['reason']}"
        job = babysit.json("agent", "next", pull.url, "--role", "fix")
        babysit.call(job, "edit_file", path=case["path"], old=wide(case, "bad"), new=wide(case, "good"))
        babysit.submit(job, {"message": "Mend the planted bug"})
        Person("approver").approve(pull, everything=True)
        babysit.sync()
    except Problem as problem:
        return str(problem)
    return "" if babysit.outcomes(pull) == ["fixed"] else " ".join(babysit.reasons(pull).values())


def wide(case: dict[str, Any], which: str) -> str:
    """With enough around it to occur only once."""
    before, _, after = Path(case["checkout"], case["path"]).read_bytes().decode().partition(case["good"])
    return before[-400:] + case[which] + after[:400]


def explain(pull: Pull, *, with_logs: bool) -> None:
    runs = list(Run.objects.filter(pull__repository__name=pull.repository.name).order_by("pk"))
    for each in {(each.label, each.command): each for each in runs}.values():
        tests = f", {each.results.passed_count} passed, {each.results.failed_count} failed" if each.tests else ""
        print(
            f"    {each.label}: {each.stopped or each.exit_code} in {each.seconds:.0f} s{tests}: {each.short_command}"
        )
    notes = [
        note for each in Delivery.objects.filter(pull__repository__name=pull.repository.name) for note in each.notes
    ]
    for note in dict.fromkeys([*(each.note for each in runs if each.label == "set-up"), *notes]):
        print(f"    Note: {note}" if note else "", flush=True)
    failed = {each.command: each for each in runs if each.exit_code != 0 and each.label != "control"}
    for each in failed.values() if with_logs else ():
        print(f"--- {each.label}\n{clip(plain(each.output), 1_500)}", flush=True)
