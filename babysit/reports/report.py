"""A pull request's report: the status document with its evidence and history, as JSON or Markdown."""

import re
from collections.abc import Iterator
from typing import Any

from django.forms import model_to_dict

from babysit.environments.models import Run
from babysit.reports import status
from babysit.scope.ledger import Ledger
from babysit.state import messages
from babysit.state.overview import Overview
from babysit.state.progress import FindingState
from babysit.text import fenced, one_line

RUN = ("id", "finding", "label", "commit", "sandbox", "image", "command", "exit_code", "stopped", "seconds")


def document(overview: Overview) -> dict[str, Any]:
    report = status.document(overview)
    runs = list(Run.objects.filter(pull=overview.pull).order_by("pk").values(*RUN))
    for finding, state in zip(report["findings"], overview.findings, strict=True):
        finding |= _evidence(state, overview.ledger) | {
            "runs": [run for run in runs if run["finding"] == state.finding.pk]
        }
    return report | {"history": list(overview.pull.events.order_by("pk").values("at", "actor", "finding", "text"))}


def markdown(report: dict[str, Any]) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def _evidence(state: FindingState, ledger: Ledger) -> dict[str, Any]:
    investigation = state.facts.investigation
    proof = state.proof
    investigated = ("verdict", "hypothesis", "reason", "severity", "citations", "searches", "linted")
    return {
        "investigation": model_to_dict(investigation, investigated) if investigation else None,
        "proof": model_to_dict(proof, proof.FIELDS) if proof and proof.can_run else None,
        "fix": {"message": messages.of(state, ledger), "patch": state.fix.patch} if state.fix else None,
        "commits": [push.commit for push in state.facts.pushes],
    }


def _blocks(report: dict[str, Any]) -> Iterator[str]:
    yield f"# {_text(report['title'])}"
    yield f"<{report['url']}> at `{report['head']}`: **{report['readiness']['state']}**"
    reasons = report["readiness"]["reasons"]
    if reasons:
        yield "\n".join(f"- {_text(reason['text'])}" for reason in reasons)
    for finding in report["findings"]:
        yield f"## {_text(finding['label'])}"
        yield f"**{finding['outcome'].replace('_', ' ').capitalize()}.** {_text(finding['summary'])}"
        yield from (
            f"{_text(claim['author'])}, <{claim['url']}>:\n\n{fenced(claim['text'])}" for claim in finding["claims"]
        )
        proof = finding["proof"]
        if proof and proof["fault"]:
            yield f"The fault that a test should catch:\n\n{fenced(proof['fault'], 'diff')}"
        elif proof:
            yield f"Proof:\n\n{fenced(proof['command'], 'sh')}"
            yield from (f"{_text(path)}:\n\n{fenced(text)}" for path, text in proof["files"].items())
        fix = finding["fix"]
        if fix:
            yield f"Fix: {_text(fix['message'])}\n\n{fenced(fix['patch'], 'diff')}"
    if report["ignored"]:
        yield "## Ignored and held comments"
        yield "\n".join(f"- <{each['url']}>: {_text(each['reason'])}" for each in report["ignored"])
    yield "## History"
    yield "\n".join(f"- {e['at']:%F %R} UTC, {_text(e['actor'])}: {_text(e['text'])}" for e in report["history"])


def _text(text: str) -> str:
    """Other people's words, which must not become links, images or HTML."""
    return re.sub(r"([\\`*_\[\]<>#|~&])", r"\\\1", one_line(text, 2_000))
