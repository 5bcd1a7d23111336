"""A cheap digest of each pull request, which changes when a read is worth making."""

from collections import deque
from collections.abc import Iterable

from babysit.github import parts, queries, refusals
from babysit.github.client import Client, Json
from babysit.github.errors import GitHubError, NotFound, Refused, Unavailable, expecting_shape
from babysit.github.paging import is_restricted, position_of

BATCH = 20
# Halving singles out one slow pull request within six failures. More in a row is an outage.
MAX_FAILURES_IN_A_ROW = 7


def fingerprints(client: Client, node_ids: Iterable[str]) -> dict[str, str | GitHubError]:
    """A digest or an error for every id. Errors of the whole account are raised instead."""
    ids = list(dict.fromkeys(node_ids))
    batches = deque(ids[start : start + BATCH] for start in range(0, len(ids), BATCH))
    found: dict[str, str | GitHubError] = {}
    failures = 0
    while batches:
        batch = batches.popleft()
        try:
            found |= _read(client, batch)
            failures = 0
        except (NotFound, Refused, Unavailable) as error:
            failures += 1
            if failures == MAX_FAILURES_IN_A_ROW:
                return dict.fromkeys(ids, error) | found
            if half := len(batch) // 2:
                batches.extendleft([batch[half:], batch[:half]])
            else:
                found[batch[0]] = error
    return found


@expecting_shape()
def _read(client: Client, ids: list[str]) -> dict[str, str | GitHubError]:
    result = client.partial_graphql(
        queries.FINGERPRINTS, {"ids": ids}, tolerate=lambda error: position_of(error) is not None
    )
    errors = [error for error in result.errors if not is_restricted(error)]
    return {
        node_id: _digest(node, [error for error in errors if position_of(error) == position])
        for position, (node_id, node) in enumerate(zip(ids, result.data["nodes"], strict=True))
    }


def _digest(node: Json | None, errors: list[Json]) -> str | GitHubError:
    if errors and (node or any(error.get("type") != "NOT_FOUND" for error in errors)):
        return refusals.from_graphql(errors, {})
    if not node:
        return NotFound(f"GitHub could not find the pull request. {refusals.NOT_FOUND_REMEDY}")
    return str(parts.fingerprint(node))
