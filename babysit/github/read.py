"""Everything that Babysit reads from GitHub. A read gives all that was asked for, or raises."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from urllib.parse import urlencode

from babysit.github import parse, parts, queries
from babysit.github.address import Address
from babysit.github.client import MAX_PAGES, Client, endless_list
from babysit.github.errors import NotFound, Unavailable, expecting_shape
from babysit.github.paging import ListVanished, Pager, is_restricted, position_of
from babysit.github.parts import Fingerprint, Part
from babysit.github.refusals import NOT_FOUND_REMEDY
from babysit.github.values import Author, Comment, Rules, Snapshot

ATTEMPTS = 3


@dataclass(frozen=True)
class OpenPull:
    id: str
    number: int
    author: Author
    labels: tuple[str, ...]


@expecting_shape()
def snapshot(client: Client, address: Address, node_id: str = "") -> Snapshot:
    """The pull request as of one head. Given its node id, it is found even after a rename."""
    for _ in range(ATTEMPTS):
        with suppress(ListVanished):
            query = queries.SNAPSHOT_BY_ID if node_id else queries.SNAPSHOT_BY_NUMBER
            pager = _first_page(client, query, address, node_id)
            found = _finished(pager, pager.whole({}))
            if found:
                return found
    raise Unavailable(f"{address} kept changing while it was being read. Try again in a moment.")


@expecting_shape()
def snapshots(client: Client, node_ids: Sequence[str]) -> dict[str, Snapshot]:
    """Several whole ones, from one query and one look at each trunk's rules. One that changes meanwhile is left out."""
    result = client.partial_graphql(queries.SNAPSHOTS, {"ids": node_ids}, tolerate=is_restricted)
    viewer = result.data["viewer"]
    rules: dict[tuple[str, str], Rules] = {}
    found = {}
    for position, (node_id, pull) in enumerate(zip(node_ids, result.data["nodes"], strict=True)):
        pager = Pager(client, viewer, pull, [error for error in result.errors if position_of(error) == position])
        with suppress(ListVanished):
            if whole := _finished(pager, pager.whole(rules)):
                found[node_id] = whole
    return found


@expecting_shape()
def part(client: Client, address: Address, which: Part, earlier: Snapshot, known: Fingerprint) -> Snapshot | None:
    """`earlier`, with its checks or its feedback read again. None if more than that has changed."""
    query = queries.SNAPSHOT_CHECKS if which is Part.CHECKS else queries.SNAPSHOT_FEEDBACK
    pager = _first_page(client, query, address, earlier.id)
    seen = pager.fingerprint()
    if parts.changed(known, seen) not in (which, Part.MERGEABILITY):
        return None
    with suppress(ListVanished):
        if which is Part.CHECKS:
            return _finished(pager, with_mergeability(pager.with_checks(earlier), seen))
        found = replace(
            pager.feedback(),
            checks=earlier.checks,
            checks_readable=earlier.checks_readable,
            workflow_runs=earlier.workflow_runs,
            rules=earlier.rules,
            stack=earlier.stack,
        )
        return _finished(pager, found)
    return None


def with_mergeability(earlier: Snapshot, seen: Fingerprint) -> Snapshot:
    return replace(earlier, base=seen.base, mergeable=seen.mergeable, merge_state=seen.merge_state)


def _first_page(client: Client, query: str, address: Address, node_id: str) -> Pager:
    missing = f"GitHub could not find the pull request {address}. {NOT_FOUND_REMEDY}"
    by_number = {"owner": address.owner, "name": address.name, "number": address.number}
    try:
        result = client.partial_graphql(query, {"id": node_id} if node_id else by_number, tolerate=is_restricted)
    except NotFound as error:
        raise NotFound(missing, error.status) from error
    pull = result.data.get("node") or parse.dig(result.data, "repository", "pullRequest")
    if not pull:
        raise NotFound(missing)
    return Pager(client, result.data["viewer"], pull, result.errors)


def _finished(pager: Pager, found: Snapshot) -> Snapshot | None:
    """None if it may mix two heads."""
    return None if pager.head_moved() else replace(found, fingerprint=str(pager.fingerprint()))


@expecting_shape()
def thread_comments(client: Client, thread: str) -> list[Comment]:
    comments = []
    after = None
    for _page in range(MAX_PAGES):
        page = client.graphql(queries.THREAD, id=thread, after=after)["node"]["comments"]
        comments += [parse.comment(node) for node in parse.nodes(page) if not parse.is_draft(node)]
        if not page["pageInfo"]["hasNextPage"]:
            return comments
        after = page["pageInfo"]["endCursor"]
    raise endless_list()


@expecting_shape()
def viewer(client: Client) -> str:
    return parse.login(client.graphql(queries.VIEWER)["viewer"])


@expecting_shape()
def open_pulls(client: Client, repository: str) -> list[OpenPull]:
    owner, _, name = repository.partition("/")
    pulls, after = [], None
    for _page in range(MAX_PAGES):
        data = client.graphql(queries.OPEN_PULLS, owner=owner, name=name, after=after)
        page = data["repository"]["pullRequests"]
        for node in parse.nodes(page):
            labels = tuple(label["name"] for label in parse.nodes(node["labels"]))  # GitHub allows 100
            pulls.append(OpenPull(node["id"], node["number"], parse.author(node), labels))
        if not page["pageInfo"]["hasNextPage"]:
            return pulls
        after = page["pageInfo"]["endCursor"]
    raise endless_list()


@expecting_shape()
def issues_by(client: Client, repository: str, login: str, since: datetime) -> dict[str, str]:
    """Each one's body, by its address. Listed, and not searched for, since the search index lags."""
    query = urlencode({"state": "all", "creator": login, "since": f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"})
    items = client.rest_list(f"/repos/{repository}/issues?{query}", keep=False)
    return {item["html_url"]: item["body"] or "" for item in items}


def job_log(client: Client, repository: str, job_number: int, receive: Callable[[bytes], None]) -> None:
    """Pass on an Actions job's log piece by piece. If this raises, what was received is only a part."""
    try:
        client.download(f"/repos/{repository}/actions/jobs/{job_number}/logs", receive)
    except NotFound as error:
        raise NotFound(
            "GitHub has no log for this job; it may have expired. Run the job again for a new one.",
            error.status,
        ) from error


@expecting_shape()
def run_attempt(client: Client, repository: str, run: int) -> int:
    """Rises with every re-run, which shows whether a request for one took effect."""
    return int(client.rest("GET", f"/repos/{repository}/actions/runs/{run}").get("run_attempt") or 1)


@expecting_shape()
def signature_fault(client: Client, repository: str, commit: str) -> str:
    """GitHub's reason, such as `unknown_key`. Empty if it has verified the signature."""
    verification = client.rest("GET", f"/repos/{repository}/git/commits/{commit}")["verification"]
    return "" if verification["verified"] else str(verification["reason"])
