"""Recipes for repositories that are plain tables of files, and a whole cycle on one."""

from babysit.environments.detection import detect
from babysit.environments.folder import Folder
from babysit.environments.models import Run
from babysit.environments.workbench import workbench
from babysit.environments.workflows import pipelines
from babysit.pulls.models import Pull
from tests.support import sample

WORKFLOW = ".github/workflows/ci.yml"
MARKERS = {"fails_with": "IS_WRONG", "passes_with": "IS_RIGHT"}


def folder(files):
    return Folder(files, lambda path: files.get(path, ""))


def recipe(files, path):
    return detect(folder(files), path, pipelines.read(folder(files)))


def logs():
    return "\n".join(f"--- {run.label}: {run.command}\n{run.note}\n{run.output}" for run in Run.objects.order_by("pk"))


def run_on_head(command, path="calc.py", **options):
    pull = Pull.objects.latest("pk")
    with workbench(pull, pull.head, path) as bench:
        return bench.run("look", command, **options)


def prove(babysit, pull, path, proof):
    pull.thread(sample.BOT, path, 1, "The result is wrong.")
    babysit.watch(pull)
    return babysit.prove(babysit.finding(pull, "wrong"), proof | MARKERS)


def prove_and_fix(babysit, approver, pull, path, proof, patch):
    """Returns each verification command's exit status."""
    ruling = prove(babysit, pull, path, proof)
    assert ruling["outcome"] == "reproduced", f"{ruling}\n{logs()}"
    babysit.submit(babysit.next("fix"), {"message": "Mend it", "patch": patch})
    approver.approve(pull)
    babysit.sync()
    assert babysit.outcomes(pull) == ["fixed"], f"{babysit.reasons(pull)}\n{logs()}"
    assert Run.objects.filter(label="set-up").count() <= 1  # for the proof, the fix and the new head together
    return dict(Run.objects.filter(label="verify").values_list("command", "exit_code"))
