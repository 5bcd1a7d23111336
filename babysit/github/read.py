"""Everything that Babysit reads from GitHub. A read gives the whole answer or raises; never a part."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from babysit.github import parse, queries
from babysit.github.address import Address
from babysit.github.client import MAX_PAGES, Client, endless_list
from babysit.github.errors import NotFound, Unavailable, expecting_shape
from babysit.github.paging import ListVanished, Pager
from babysit.github.values import Author, Comment, Snapshot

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
            pager = Pager(client, address, node_id)
            found = pager.snapshot()
            if not pager.head_moved():
                return found
    raise Unavailable(f"{address} kept changing while it was being read. Try again in a moment.")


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
