"""The status document. People script against it, so fields are only ever added."""

from typing import Any

from django.conf import settings

from babysit.findings import ignored
from babysit.state import sentences, waiting
from babysit.state.overview import Overview
from babysit.state.progress import FindingState


def document(overview: Overview) -> dict[str, Any]:
    pull = overview.pull
    readiness = waiting.readiness(overview)
    reasons = [{"code": reason.code, "text": reason.text, "move": reason.move} for reason in readiness.reasons]
    return {
        "url": pull.url,
        "title": pull.title,
        "authorize_url": settings.CONSOLE_URL + pull.scope_url,
        "head": pull.head or None,
        "stack": [layer.url for layer in pull.snapshot.layers] if pull.head else [],
        "readiness": {"state": readiness.state, "reasons": reasons},
        "findings": [
            _finding(state) | {"follow_up": overview.follow_up_of(state) or None} for state in overview.findings
        ],
        "ignored": [_ignored(each) for each in ignored.of(pull)],
    }


def _ignored(each: ignored.Ignored) -> dict[str, Any]:
    entry = {"url": each.comment.url, "reason": each.reason}
    is_a_part = each.claim and (each.claim.part_of_id or each.comment.claims.live().exists())
    return entry | {"text": each.claim.text} if each.claim and is_a_part else entry


def _finding(state: FindingState) -> dict[str, Any]:
    return {
        "id": state.finding.pk,
        "title": state.finding.title,
        "label": state.finding.label,
        "outcome": state.outcome,
        "stage": state.stage,
        "summary": sentences.summary(state),
        "by_hand": state.proof.by_hand if state.proof and state.what_to_try else None,
        "claims": [
            {
                "id": claim.pk,
                "url": claim.comment.url if claim.comment else state.facts.pull.url,
                "author": claim.author,
                "path": claim.path or None,
                "line": claim.line,
                "text": claim.text,
                "outcome": state.outcome_of(claim),
                "whole": claim.whole,
            }
            for claim in state.facts.claims
        ],
    }
