"""Four short scenes, each of which counts what one kind of push costs."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from babysit.demo.model import Step
from scripts.benchmarks.busy_project import NOUNS, TOPICS, Truth
from scripts.benchmarks.busy_stage import POLL_SECONDS, Stage, staged
from scripts.benchmarks.busy_team import Change

BUGS = [topic for topic in TOPICS if topic.truth is Truth.TRUE]
REST = 900  # seconds, in which all that follows from a push is done


@dataclass(frozen=True)
class Scenes:
    readme_runs: Counter[str]  # by label
    reword_runs: Counter[str]
    rounds: int  # the pushes, of five, on which anything was run
    last_push_was_run: bool
    job_went_on: bool


def play(source: Path) -> Scenes:
    with staged(source) as stage:
        change = Change(stage, NOUNS[0])
        change.open()
        for bug in BUGS:
            change.comment(bug)
        stage.work_for(REST)
        if len(stage.ask("rows", "proofs.Fix", "pk")) != len(BUGS):
            raise RuntimeError("The scene needs a draft for each bug.")

        change.edit_docs()
        after_readme = _runs_that_follow(stage)
        change.reword()
        after_reword = _runs_that_follow(stage)
        heads = []
        for _ in range(5):
            stage.let_pass(14)
            change.edit_another_file()
            heads.append(change.pull.head)
        stage.work_for(REST)
        commits = [commit for (commit,) in stage.ask("rows", "environments.Run", "commit")]
        rounds = len(set(commits) & set(heads))
        return Scenes(after_readme, after_reword, rounds, heads[-1] in commits, _in_flight(stage))


def _runs_that_follow(stage: Stage) -> Counter[str]:
    before = stage.runs()
    stage.work_for(REST)
    return stage.runs() - before


def _in_flight(stage: Stage) -> bool:
    """Whether a fix job that has made its edits outlives a push, and has its draft checked on the new head."""
    change = Change(stage, NOUNS[1])
    edits = []

    def push_once_it_has_edited(step: Step) -> None:
        tool, _ = step
        if tool == "edit_file":
            edits.append(step)
        if tool == "run" and edits and not change.pushes:
            change.edit_docs()
            stage.let_pass(POLL_SECONDS)

    stage.before_step = push_once_it_has_edited
    change.open()
    change.comment(BUGS[0])
    stage.work_for(REST)
    checks = stage.ask("rows", "proofs.FixCheck", "head", "state")
    return change.pushes == 1 and len(edits) == 1 and (change.pull.head, "sound") in checks
