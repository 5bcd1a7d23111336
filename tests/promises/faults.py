"""Faults that can be put in, to show that the state machine would find them. Release 0.1.1 had the first four."""

from dataclasses import replace
from unittest import mock

from babysit.outcomes import Outcome
from babysit.scope import writes
from babysit.scope.values import Answer
from babysit.state import answers, bugs, conflicts, findings
from babysit.state.facts import FindingFacts
from babysit.state.progress import FindingState, Stage

_fixed = findings._fixed


def _fixed_while_the_commit_is_there(facts, push):
    fix = facts.fix_of(push)
    if fix.proof or push.commit not in facts.pull.latest_head.commits:
        return _fixed(facts, push)
    fixed = FindingState(facts=facts, outcome=Outcome.FIXED, stage=Stage.SETTLED)
    return replace(fixed, covers=fix.covered, fix=fix, push=push)


def _checked_on_any_base(facts, resolution, question):
    return conflicts.Conflict(stage=Stage.DRAFTED, merge=resolution.merges.earliest("pk"))


def _as_if_on_the_branch(**fields):
    return Answer(**fields | {"awaits_base": False})


FAULTS = {
    "evidence stays with a finding that was split": lambda: mock.patch.object(FindingFacts, "owns", lambda *_: True),
    "a bug goes with its comment": lambda: mock.patch.object(bugs, "still_open", lambda facts: None),
    "a reverted change stays fixed": lambda: mock.patch.object(findings, "_fixed", _fixed_while_the_commit_is_there),
    "a reply outlives its patch": lambda: mock.patch.object(answers, "_redraft", lambda state: None),
    "a resolution outlives its conflict": lambda: mock.patch.object(conflicts, "_checked", _checked_on_any_base),
    "an issue is not looked for": lambda: mock.patch.object(writes, "_issue_with_its_marker", lambda *_: None),
    "a fix below resolves the thread": lambda: mock.patch.object(answers, "Answer", _as_if_on_the_branch),
}
