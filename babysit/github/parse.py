"""GitHub's JSON, one object at a time, as values. Whatever the schema lets be null may be."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from babysit.github.client import Json
from babysit.github.values import Author, Check, Comment, Reaction, ReviewRequest, Thread, WorkflowRun

GHOST = "ghost"
HUNK_LINES = 60
_BOT = "[bot]"
_STATUS_CONCLUSIONS = {"success": "success", "failure": "failure", "error": "failure"}


def dig(node: Any, *keys: str) -> Any:
    """The value at a path, or None if anything on the way is null."""
    for key in keys:
        node = node.get(key) if node else None
    return node


def nodes(connection: Json | None) -> list[Json]:
    return [node for node in dig(connection, "nodes") or () if node]


def login(account: Json | None) -> str:
    return str(dig(account, "login") or "").removesuffix(_BOT)


def account(node: Json | None, association: str | None = None) -> Author:
    # Where the schema allows only a User, a bot comes with GitHub's suffix, which no person can register.
    is_bot = dig(node, "__typename") == "Bot" or (dig(node, "login") or "").endswith(_BOT)
    return Author(login=login(node) or GHOST, is_bot=is_bot, association=association or "NONE")


def author(node: Json) -> Author:
    return account(node["author"], node["authorAssociation"])


def is_draft(node: Json) -> bool:
    return node.get("state") == "PENDING"


def comment(node: Json, *, state: str = "", lapsed: bool = False) -> Comment:
    return Comment(
        id=node["id"],
        url=node["url"],
        author=author(node),
        body=node["body"] or "",
        created_at=datetime.fromisoformat(node.get("submittedAt") or node["createdAt"]),
        number=int(node["fullDatabaseId"] or 0),
        # A thread comment's `commit` follows the branch; the original is what its author saw.
        commit=dig(node, "originalCommit", "oid") or dig(node, "commit", "oid") or "",
        state=state,
        edited_at=_time(node["lastEditedAt"]),
        hidden_as=_hidden_as(node),
        lapsed=lapsed,
    )


def thread(node: Json, comments: list[Json]) -> Thread:
    placed = node["line"] is not None
    line = node["line"] if placed else node["originalLine"]
    start_line = node["startLine"] if placed else node["originalStartLine"]
    sides = {node["diffSide"], node["startDiffSide"] or node["diffSide"]}
    touches_old_side = line is not None and "LEFT" in sides
    return Thread(
        id=node["id"],
        path=node["path"],
        line=line,
        start_line=start_line if len(sides) == 1 else None,  # each side has its own numbers
        resolved=node["isResolved"],
        outdated=node["isOutdated"],
        can_resolve=node["viewerCanResolve"],
        comments=tuple(map(comment, comments)),
        on_old_side=touches_old_side and node["diffSide"] == "LEFT",
        hunk=_end_of(comments[0]["diffHunk"]) if touches_old_side and comments else "",
    )


def review_requests(events: list[Json]) -> Iterator[ReviewRequest]:
    for event in events:
        if login(event.get("requestedReviewer")):
            reviewer = account(event["requestedReviewer"])
            yield ReviewRequest(reviewer=reviewer, at=datetime.fromisoformat(event["createdAt"]))


def left_draft_at(events: list[Json]) -> datetime | None:
    times = [event["createdAt"] for event in events if event["__typename"] == "ReadyForReviewEvent"]
    return max(map(datetime.fromisoformat, times), default=None)


def lapsed_reviews(events: list[Json]) -> set[str]:
    """The ids of those that a push dismissed."""
    return {event["review"]["id"] for event in events if event.get("review") and event.get("pullRequestCommit")}


def reaction(who: Json | None, content: str, time: str) -> Reaction:
    return Reaction(author=account(who), content=content, created_at=datetime.fromisoformat(time))


def check(node: Json) -> Check:
    if node["__typename"] == "StatusContext":
        return _status(node, url=node["targetUrl"], time=node["createdAt"])
    run = dig(node, "checkSuite", "workflowRun")
    return Check(
        name=node["name"],
        conclusion=_conclusion(node),
        number=node["databaseId"] or 0,
        app=dig(node, "checkSuite", "app", "slug") or "",
        app_id=dig(node, "checkSuite", "app", "databaseId"),
        workflow=dig(run, "workflow", "name") or "",
        workflow_id=dig(run, "workflow", "databaseId"),
        event=dig(run, "event") or "",
        run=dig(run, "databaseId"),
        url=node["detailsUrl"] or node["url"] or "",
        page=node["url"] or "",
        summary="\n".join(filter(None, [node["title"], node["summary"]])),
        started_at=_time(node["startedAt"]),
        ended_at=_time(node["completedAt"]),
    )


def rest_status(item: Json) -> Check:
    return _status(item, url=item.get("target_url"), time=item.get("created_at"))


def rest_job(item: Json, run: WorkflowRun) -> Check:
    return Check(
        name=item["name"],
        conclusion=_conclusion(item),
        number=item["id"],
        app="github-actions",
        workflow=run.name,
        workflow_id=run.workflow_id,
        event=run.event,
        run=run.number,
        url=item.get("html_url") or "",
        started_at=_time(item.get("started_at")),
        ended_at=_time(item.get("completed_at")),
    )


def rest_run(item: Json) -> WorkflowRun:
    return WorkflowRun(
        number=item["id"],
        name=item.get("name") or "",
        conclusion="action_required" if item.get("status") == "action_required" else _conclusion(item),
        event=item.get("event") or "",
        url=item.get("html_url") or "",
        workflow_id=item.get("workflow_id"),
        path=item.get("path") or "",
    )


def _hidden_as(node: Json) -> str:
    if not node["isMinimized"]:
        return ""
    return str(node["minimizedReason"] or "unwanted").lower().replace("_", "-")


def _end_of(hunk: str) -> str:
    """A hunk ends at the comment's line, and may begin a whole deleted file above it."""
    header, *lines = hunk.split("\n")
    if len(lines) <= HUNK_LINES:
        return hunk
    return "\n".join([header, "…", *lines[-HUNK_LINES:]])


def _status(node: Json, *, url: str | None, time: str | None) -> Check:
    conclusion = _STATUS_CONCLUSIONS.get(node["state"].lower(), "")
    return Check(
        name=node["context"],
        conclusion=conclusion,
        app=login(node.get("creator")),
        url=url or "",
        summary=node.get("description") or "",
        started_at=_time(time),
        ended_at=_time(time) if conclusion else None,
    )


def _conclusion(node: Json) -> str:
    """Something that is queued again can still carry its last conclusion."""
    ended = (node.get("status") or "").lower() == "completed"
    return (node.get("conclusion") or "").lower() if ended else ""


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
