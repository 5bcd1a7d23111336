"""GitHub's JSON, one object at a time, as values. Whatever the schema lets be null may be."""

from datetime import datetime
from typing import Any

from babysit.github.client import Json
from babysit.github.values import Author, Check, Comment, Reaction, Thread, WorkflowRun

GHOST = "ghost"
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


def comment(node: Json, *, state: str = "") -> Comment:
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
    )


def thread(node: Json, comments: list[Json]) -> Thread:
    placed = node["line"] is not None
    return Thread(
        id=node["id"],
        path=node["path"],
        line=node["line"] if placed else node["originalLine"],
        start_line=node["startLine"] if placed else node["originalStartLine"],
        resolved=node["isResolved"],
        outdated=node["isOutdated"],
        can_resolve=node["viewerCanResolve"],
        comments=tuple(map(comment, comments)),
    )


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
    )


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
