"""Stored jobs and approvals are found by digests of these forms, so each must stay as it was released."""

import pytest

from babysit.agents import questions
from babysit.agents.questions import RoleName
from babysit.scope.actions import Action, ActionKind, read_terms
from babysit.state.needs import JobNeed
from babysit.text import digest
from tests.support.story import Story

FINDING = {"round": 1, "path": "calc.py", "hint": None}
AGAIN = {"replaces": 3, "because": ""}
QUESTIONS = [
    ("group", {"up_to": 4}),
    ("investigate", FINDING),
    ("investigate", FINDING | {"hint": 2}),
    ("prove", FINDING | {"after": 0}),
    ("fix", FINDING),
    ("fix", FINDING | {"proof": 5, "files": {}}),
    ("fix", FINDING | {"proof": 5, "files": {"proof.py": "x"}} | AGAIN),
    ("fix", {"cause": "c"}),
    ("fix", {"cause": "c"} | AGAIN),
    ("diagnose", {"cause": "c"}),
    ("judge", {"reviewer": "r", "evidence": "e"}),
    ("review", {"review": 1, "paths": ["calc.py"]}),
    ("resolve", {"base": "b", "paths": ["calc.py"]}),
    ("resolve", {"base": "b", "paths": ["calc.py"], "guidance": 1, "after": 2} | AGAIN),
    ("setup", {"tryout": 1}),
]
TERMS = {
    "commit": {"fix": 1, "patch": "p", "nth": 1, "undoes_a_fix": False},
    "reply": {"source": "T", "thread": "T", "resolve": True, "parts": ["1:skip"]},
    "merge_base": {"resolution": 1, "decided": "d", "base_branch": "main"},
    "issue": {"claims": [1, 2]},
    "rerun": {"run": 7, "head": "h", "attempts": [1, 2]},
    "update_branch": {"head": "h"},
    "ask_again": {"login": "a", "head": "h"},
}


@pytest.mark.parametrize(("role", "about"), QUESTIONS)
def test_a_jobs_key(role, about):
    question = questions.read(RoleName(role), about)
    assert question.stored() == about
    assert JobNeed(question, "h", 9).key == digest(role, "h", 9, about)


def test_every_role_has_a_stored_form():
    assert {role for role, _ in QUESTIONS} == set(RoleName)


@pytest.mark.parametrize("kind", ActionKind)
def test_an_actions_digest(kind):
    action = Action(key="k", title="", text="Words", terms=read_terms(kind, TERMS[kind]))
    assert (action.kind, action.digest) == (kind, digest("k", "Words", TERMS[kind]))


def test_the_parts_of_a_reply():
    story = Story()
    claims = [story.raised().fixed().facts().claims[0], story.raised().investigated("skip").facts().claims[0]]
    parts = [action.terms.parts for action in story.actions(ActionKind.REPLY)]
    assert parts == [[f"{claims[0].pk}:fix 1"], [f"{claims[1].pk}:skip"]]
