"""The scripted agent: which tool it calls next, given a job's brief and the answers so far."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from babysit.demo.model import Step, role_in
from babysit.demo.scenario import SCENARIO

RESULT = "final_result"
UNSCRIPTED = "The demo's agent is scripted, and has no answer for this."
Samples = Sequence[dict[str, Any]]


def script(brief: str, answers: list[Any], findings: Samples = SCENARIO["finding"], failures: Samples = ()) -> Step:
    """`findings` and `failures` are those that it has answers for."""
    steps = list(_steps(role_in(brief), brief, answers, findings, failures))
    return steps[min(len(answers), len(steps) - 1)]


def _steps(role: str, brief: str, answers: list[Any], findings: Samples, failures: Samples) -> Iterator[Step]:
    sections = dict(re.findall(r"(?ms)^## Finding (\d+)(.*?)(?=^## |\Z)", brief))
    known = {int(pk): _recognise(text, findings) for pk, text in sections.items()}
    finding = next(iter(known.values()), {})
    failure = next((each for each in failures if each["known_by"] in brief), {})
    if role == "group":
        groups = ([pk for pk, each in known.items() if each is sample] for sample in findings)
        yield RESULT, {"merge": [group for group in groups if len(group) > 1 and "by a person" not in brief]}
    elif role == "investigate" and finding:
        yield from _investigate(finding, answers)
    elif role == "judge":
        reviews = re.findall(r"(?m)^(?:review|check), ended, (\S+)", brief)
        yield RESULT, {"verdict": "finished" if reviews else "outstanding", "cites": reviews[:1]}
    elif role == "diagnose" and failure:
        yield RESULT, failure["diagnose"]
    elif role == "review":
        yield "read_file", {"path": "ledger.py", "line": 9}
        yield RESULT, SCENARIO["review"]
    elif role == "resolve" and SCENARIO["conflict"]["edit"]["path"] in brief:
        yield "write_file", SCENARIO["conflict"]["edit"]
        yield RESULT, SCENARIO["conflict"]["resolve"]
    elif role == "resolve":
        yield RESULT, {"unable": UNSCRIPTED}
    elif role == "prove":
        yield RESULT, finding.get("prove", {"unable": UNSCRIPTED})
    elif role == "fix" and "fix" in finding:
        yield from (("write_file" if "text" in edit else "edit_file", edit) for edit in finding["edit"])
        yield RESULT, finding["fix"]
    else:
        yield RESULT, {"verdict": "unsure", "reason": UNSCRIPTED}


def _recognise(text: str, findings: Samples) -> dict[str, Any]:
    return next((each for each in findings if any(word in text for word in each["known_by"])), {})


def _investigate(finding: dict[str, Any], answers: list[Any]) -> Iterator[Step]:
    cite = finding["cite"]
    yield "search", {"pattern": re.sub(r"([$()*+?{}|^\[\]])", r"\\\1", cite["code"]), "path": cite["path"]}
    if matches := answers and answers[0]["matches"]:
        line = int(matches[0].split(":")[1])
        yield "read_file", {"path": cite["path"], "line": line}
        yield RESULT, finding["investigate"] | {"citations": [cite | {"line": line}]}
    else:
        yield RESULT, {"verdict": "unsure", "reason": UNSCRIPTED}
