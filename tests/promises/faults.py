"""Four faults that release 0.1.1 had. Each can be put back, to show that the state machine would find it."""

from dataclasses import replace
from unittest import mock

from babysit.outcomes import Outcome
from babysit.state import answers, bugs, findings
from babysit.state.facts import FindingFacts
from babysit.state.progress import FindingState, Stage

_fixed = findings._fixed


def _fixed_while_the_commit_is_there(facts, push):
    fix = facts.fix_of(push)
    if fix.proof or push.commit not in facts.pull.latest_head.commits:
        return _fixed(facts, push)
    fixed = FindingState(facts=facts, outcome=Outcome.FIXED, stage=Stage.SETTLED)
    return replace(fixed, covers=fix.covered, fix=fix, push=push)


FAULTS = {
    "evidence stays with a finding that was split": lambda: mock.patch.object(FindingFacts, "owns", lambda *_: True),
    "a bug goes with its comment": lambda: mock.patch.object(bugs, "still_open", lambda facts: None),
    "a reverted change stays fixed": lambda: mock.patch.object(findings, "_fixed", _fixed_while_the_commit_is_there),
    "a reply outlives its patch": lambda: mock.patch.object(answers, "_redraft", lambda state: None),
}
