"""The feedback log's rows as the authorization page proposes them, so that logging costs no extra click."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, QueryDict

from babysit.learning import log, logfile
from babysit.pulls.models import Pull
from babysit.reports import status
from babysit.scope.values import Action
from babysit.state.overview import Item, Overview
from babysit.text import one_line


def choices(item: Item) -> list[str]:
    """Being unable to check is never a rejection."""
    verdict = item.standing.proof and item.facts.verdict(item.standing.proof)
    unable = item.standing.outcome == "unable" or (verdict and verdict.outcome == "unable")
    return [each for each in logfile.VERDICTS if not (unable and each == "REJECT")]


def verdict(item: Item, chosen: str | None, otherwise: str) -> str:
    return chosen if chosen and chosen in choices(item) else otherwise


def proposal(item: Item, data: QueryDict | None) -> dict[str, Any]:
    """What the log will say of a finding, unless the person changes it."""
    pk, given = item.finding.pk, data or QueryDict()
    decided = item.finding.feedback.first() if item.facts.decision else None
    proposed = decided.verdict if decided else log.PROPOSED.get(item.standing.outcome, "ACCEPT")
    rationale = (decided and decided.rationale) or one_line(status.sentence(item), 500)
    return {
        "finding": pk,
        "choices": choices(item),
        "verdict": verdict(item, given.get(f"verdict-{pk}"), proposed),
        "rationale": given.get(f"rationale-{pk}", rationale),
    }


def log_approved(request: HttpRequest, pull: Pull, granted: Sequence[Action]) -> None:
    decided = {finding for action in granted for finding in action.findings}
    for item in Overview(pull).items if decided else ():
        if item.finding.pk in decided:
            row = proposal(item, request.POST)
            log.record(item.finding, row["verdict"], row["rationale"])
