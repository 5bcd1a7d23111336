"""The status document. People script against it, so fields are only ever added."""

from typing import Any

from django.conf import settings

from babysit.findings import intake
from babysit.state import waiting
from babysit.state.overview import Item, Overview


def document(overview: Overview) -> dict[str, Any]:
    pull, readiness = overview.pull, waiting.readiness(overview)
    reasons = [{"code": reason.code, "text": reason.text, "move": reason.move} for reason in readiness.reasons]
    return {
        "url": pull.url,
        "title": pull.title,
        "authorize_url": settings.CONSOLE_URL + pull.scope_url,
        "head": pull.head or None,
        "readiness": {"state": readiness.state, "reasons": reasons},
        "findings": [_finding(item) for item in overview.items],
        "ignored": [{"url": comment.url, "reason": reason} for comment, reason in intake.ignored(pull)],
    }


def _finding(item: Item) -> dict[str, Any]:
    return {
        "id": item.finding.pk,
        "title": item.finding.title,
        "label": item.finding.label,
        "outcome": item.standing.outcome,
        "stage": item.standing.stage,
        "summary": sentence(item),
        "claims": [
            {
                "url": claim.comment.url if claim.comment else item.facts.pull.url,
                "author": claim.author,
                "path": claim.path or None,
                "line": claim.line,
                "text": claim.text,
            }
            for claim in item.facts.claims
        ],
    }


def sentence(item: Item) -> str:
    """The verdict and its evidence, in a line."""
    facts, standing, verdict = item.facts, item.standing, item.standing.verdict
    if standing.why:
        return standing.why
    if standing.outcome == "fixed":
        holds = " Its proof passes on this head." if verdict else "" if standing.proof else " It has no proof."
        return f"Fixed in {facts.pushes[-1].commit[:7]}.{holds}"
    if standing.outcome in ("dismissed", "deferred") and facts.decision:
        return f"{standing.outcome.capitalize()} by {facts.decision.person}. {facts.decision.reason}".strip()
    if standing.outcome == "pending":
        return f"It has yet to {waiting.DOING[standing.stage]}."
    if verdict:
        lead = "Not reproduced under these conditions. " if verdict.outcome == "not_reproduced" else ""
        fixed_by = f" Commit {verdict.fixed_by[:7]} fixed it." if verdict.fixed_by else ""
        on_base = {"fails": " It fails on the base too.", "passes": " This pull request introduced it."}
        return f"{lead}{verdict.reason}{fixed_by}{on_base.get(verdict.on_base, '')}"
    if standing.proof:
        return standing.proof.unable
    return (facts.investigation.reason or facts.investigation.hypothesis) if facts.investigation else ""
