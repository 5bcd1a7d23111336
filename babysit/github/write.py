"""Every write that Babysit can make through the API. None merges, closes or approves.

Each is sent once. After `Unavailable` it may have taken effect, so look before sending it again.
"""

import base64
from collections.abc import Mapping

from babysit.github import queries
from babysit.github.client import Client
from babysit.github.errors import Unavailable, expecting_shape


@expecting_shape()
def reply(client: Client, repository: str, number: int, first_comment_number: int, body: str) -> str:
    # By REST, which refuses while the account has a draft review. GraphQL would add the reply to the draft.
    path = f"/repos/{repository}/pulls/{number}/comments/{first_comment_number}/replies"
    return str(client.rest("POST", path, {"body": body})["html_url"])


@expecting_shape()
def comment(client: Client, repository: str, number: int, body: str) -> str:
    path = f"/repos/{repository}/issues/{number}/comments"
    return str(client.rest("POST", path, {"body": body})["html_url"])


@expecting_shape()
def issue(client: Client, repository: str, title: str, body: str) -> str:
    return str(client.rest("POST", f"/repos/{repository}/issues", {"title": title, "body": body})["html_url"])


@expecting_shape()
def resolve(client: Client, thread_id: str) -> None:
    if not client.graphql(queries.RESOLVE, id=thread_id)["resolveReviewThread"]["thread"]["isResolved"]:
        raise Unavailable("GitHub left the thread unresolved. Try again in a moment.")


@expecting_shape()
def commit(
    client: Client, repository: str, branch: str, parent: str, message: str, files: Mapping[str, bytes | None]
) -> str:
    """One that GitHub signs, if the branch is still at `parent`. A file without content is deleted."""
    headline, _, body = message.strip().partition("\n")
    written = {path: base64.b64encode(content).decode() for path, content in files.items() if content is not None}
    given = {
        "branch": {"repositoryNameWithOwner": repository, "branchName": branch},
        "expectedHeadOid": parent,
        "message": {"headline": headline, "body": body.strip()},
        "fileChanges": {
            "additions": [{"path": path, "contents": contents} for path, contents in written.items()],
            "deletions": [{"path": path} for path in files if path not in written],
        },
    }
    return str(client.graphql(queries.COMMIT, input=given)["createCommitOnBranch"]["commit"]["oid"])


def rerun_failed_jobs(client: Client, repository: str, run: int) -> None:
    client.rest("POST", f"/repos/{repository}/actions/runs/{run}/rerun-failed-jobs")


def update_branch(client: Client, repository: str, number: int, expected_head: str) -> None:
    """Ask GitHub to bring the base into the branch. The new head appears a little later."""
    path = f"/repos/{repository}/pulls/{number}/update-branch"
    client.rest("PUT", path, {"expected_head_sha": expected_head})


def request_review(client: Client, repository: str, number: int, login: str) -> None:
    """`login` is as REST spells it: a bot's ends in "[bot]"."""
    client.rest("POST", f"/repos/{repository}/pulls/{number}/requested_reviewers", {"reviewers": [login]})
