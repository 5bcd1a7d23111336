"""What the scripted model does in each job of the busy day. It sees only the brief and the tools' answers."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from babysit.demo import script as demo
from babysit.demo.model import Step, role_in
from babysit.demo.script import RESULT
from scripts.benchmarks.busy_project import CLAIMS, Claim, Truth
from tests.support.sample import diff

MARKERS = {"fails_with": "IS_WRONG", "passes_with": "IS_RIGHT"}


def next_step(brief: str, answers: list[Any]) -> Step:
    """After its result is refused, it hands that in again."""
    conversation = {"investigate": investigate, "prove": prove, "fix": fix}.get(role_in(brief))
    if not conversation:
        return demo.script(brief, answers, findings=())
    claim = min((claim for claim in CLAIMS if claim.title in brief), key=lambda claim: brief.index(claim.title))
    *_, step = islice(conversation(claim, answers), len(answers) + 1)
    return step


def investigate(claim: Claim, answers: list[Any]) -> Iterator[Step]:
    yield "read_diff", {"path": claim.path}
    yield "search", {"pattern": f"def {claim.function}"}
    yield "read_file", {"path": claim.path, "line": int(answers[1]["matches"][0].split(":")[1])}
    last_line = {"path": claim.path, "line": answers[2]["end"], "code": text_of(answers[2]).splitlines()[-1]}
    if claim.topic.truth is Truth.TASTE:
        verdict = {"verdict": "skip", "reason": "Both ways behave alike, and the project has no rule on it."}
    else:
        verdict = {"verdict": "candidate", "hypothesis": f"{claim.call} should give {claim.topic.expected}."}
    yield RESULT, verdict | {"severity": "minor", "citations": [last_line]}


def prove(claim: Claim, answers: list[Any]) -> Iterator[Step]:
    source = f"from shop.{claim.noun} import {claim.function}\n\ngot = {claim.call}\nprint(got)\n"
    source += f"if got != {claim.topic.expected}:\n    raise SystemExit('IS_WRONG')\nprint('IS_RIGHT')\n"
    proof = {"files": {"proof.py": source}, "command": "python3 -S proof.py"}
    yield "read_file", {"path": claim.path}
    yield "run", proof
    module = text_of(answers[0])
    flip = {"flip": diff(claim.path, module, module.replace(claim.code, claim.other_code))}
    yield RESULT, proof | MARKERS | (flip if claim.topic.truth is Truth.FALSE else {})


def fix(claim: Claim, answers: list[Any]) -> Iterator[Step]:
    test = f"from shop.{claim.noun} import {claim.function}\n\nassert {claim.call} == {claim.topic.expected}\n"
    command = f"python3 -S -m tests.test_{claim.function}"
    yield "read_file", {"path": claim.path}
    yield "edit_file", {"path": claim.path, "old": claim.code, "new": claim.other_code}
    yield "write_file", {"path": f"tests/test_{claim.function}.py", "text": test}
    yield "run", {"command": command}
    yield RESULT, {"message": f"Correct {claim.function}", "test": command}


def text_of(read: dict[str, Any]) -> str:
    return re.sub(r"(?m)^\d+\| ?", "", read["text"]) + "\n"
