"""Turning what GitHub says when it fails into one of our errors."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from babysit.github.errors import (
    DraftReviewOpen,
    GitHubError,
    NotFound,
    RateLimited,
    Refused,
    StaleHead,
    StillRunning,
    Unauthorized,
    Unavailable,
)
from babysit.github.transport import Response

TOKEN_REMEDY = "Set GITHUB_TOKEN to a classic token with the repo scope, or run `gh auth login`."
NOT_FOUND_REMEDY = "Check the address, and that the token can see the repository."
_DEFINITE = {"BRANCH_PROTECTION_RULE_VIOLATION", "FORBIDDEN", "INSUFFICIENT_SCOPES", "UNPROCESSABLE"}


@dataclass(frozen=True, kw_only=True)
class Remedies:
    """What a person is told, which depends on whose token it is."""

    rejected: str = f"GitHub rejected the token: it is wrong, expired or revoked. {TOKEN_REMEDY}"
    lacking: str = "Check that the token and its account have access to the repository."


FOR_A_TOKEN = Remedies()


def from_status(answer: Response, remedies: Remedies = FOR_A_TOKEN) -> GitHubError:
    status, said = answer.status, _said(answer)
    if status == 401:
        return Unauthorized(remedies.rejected, 401)
    if status == 429 or (status == 403 and _is_rate_limit(answer.headers, said)):
        return RateLimited(_retry_at(answer.headers), status)
    if status in (404, 410):
        return NotFound(f"GitHub could not find it (HTTP {status}). {NOT_FOUND_REMEDY}", status)
    if status == 408 or not 400 <= status < 500:
        return Unavailable(f"GitHub failed to answer (HTTP {status}). Try again in a moment.", status)
    if "one pending review" in said:
        return DraftReviewOpen(
            "The account that sends the reply has a draft review open on this pull request, so GitHub takes none. "
            "Submit or discard that review on GitHub.",
            status,
        )
    if "already running" in said:
        return StillRunning("The workflow is still running. Run it again once it has ended.", status)
    return _refused(said or f"HTTP {status}", status, remedies, answer.headers.get("X-Accepted-GitHub-Permissions"))


def from_graphql(
    errors: Sequence[Mapping[str, Any]], headers: Mapping[str, str], remedies: Remedies = FOR_A_TOKEN
) -> GitHubError:
    kinds = {error.get("type") for error in errors}
    said = _brief([error.get("message") for error in errors])
    if any(map(is_graphql_rate_limit, errors)):
        return RateLimited(_retry_at(headers), 200)
    if kinds == {"NOT_FOUND"}:
        return NotFound(f"GitHub could not find it: {said}. {NOT_FOUND_REMEDY}", 200)
    if kinds == {"STALE_DATA"}:
        return StaleHead(f"GitHub refused: {said}.", 200)
    if kinds <= _DEFINITE:
        return _refused(said, 200, remedies)
    return Unavailable(f"GitHub answered with an error: {said}. Try again in a moment.", 200)


def is_graphql_rate_limit(error: Mapping[str, Any]) -> bool:
    return error.get("type") == "RATE_LIMITED" or "rate limit" in str(error.get("message")).lower()


def _refused(said: str, status: int, remedies: Remedies, needs: str | None = None) -> Refused:
    if needs and status == 403:
        remedy = f"It takes these permissions: {needs}. {remedies.lacking}"
    elif status in (200, 403):
        remedy = remedies.lacking
    else:
        remedy = "Check the pull request on GitHub."
    return Refused(f"GitHub refused: {said}. {remedy}", status)


def _is_rate_limit(headers: Mapping[str, str], said: str) -> bool:
    return "Retry-After" in headers or _is_spent(headers) or "rate limit" in said.lower()


def _is_spent(headers: Mapping[str, str]) -> bool:
    return headers.get("X-RateLimit-Remaining") == "0"


def _retry_at(headers: Mapping[str, str]) -> datetime:
    now = datetime.now(UTC)
    wait, reset = headers.get("Retry-After", ""), headers.get("X-RateLimit-Reset", "")
    if wait.isdecimal():
        return now + timedelta(seconds=int(wait))
    if _is_spent(headers) and reset.isdecimal():
        return datetime.fromtimestamp(int(reset), UTC)
    return now + timedelta(minutes=1)


def _said(answer: Response) -> str:
    """A REST error's message, with its details, which come as strings or as objects."""
    try:
        document = json.loads(answer.body)
        details = [e.get("message") if isinstance(e, dict) else e for e in document.get("errors") or ()]
    except (AttributeError, TypeError, ValueError):
        return ""
    return _brief([document.get("message"), *details])


def _brief(messages: Sequence[object]) -> str:
    distinct = dict.fromkeys(str(message).rstrip(". ") for message in messages if message)
    return "; ".join(distinct)[:400]
