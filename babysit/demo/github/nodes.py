"""The state as GraphQL objects. A value that is a function is called on demand; an error is reported."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from graphql import GraphQLError

from babysit.demo.github.callers import NOT_ACCESSIBLE, Kind
from babysit.demo.github.checks import PASSING, CheckRun, Results, Status
from babysit.demo.github.feedback import Comment, Event, Reaction, Thread
from babysit.demo.github.pull import Pull
from babysit.demo.github.repository import Repository
from babysit.demo.github.trunk import Trunk
from babysit.demo.github.wire import Json, stamp

T = TypeVar("T")


def not_found(what: str) -> GraphQLError:
    return GraphQLError(f"Could not resolve to {what}.", extensions={"type": "NOT_FOUND"})


def forbidden(message: str) -> GraphQLError:
    return GraphQLError(message, extensions={"type": "FORBIDDEN"})


def repository(repo: Repository) -> Json:
    def numbered(_: object, number: int) -> Json | GraphQLError:
        found = (pull(each) for each in repo.pulls if each.number == number and not each.unreadable)
        return next(found, not_found(f"a PullRequest with the number of {number}"))

    def listed(info: object, states: Sequence[str] = (), **page: Any) -> Json:
        pulls = [p for p in repo.pulls if not p.unreadable and (not states or p.state.upper() in states)]
        return _connection(pulls, pull)(info, **page)

    return _trunk(repo) | {"pullRequest": numbered, "pullRequests": listed}


def _trunk(repo: Trunk) -> Json:
    """A repository that is reached from a pull request, and does not lead on to others."""
    is_app = repo.hub.caller.kind is Kind.INSTALLATION
    return {
        "id": repo.id,
        "nameWithOwner": repo.name,
        "isPrivate": repo.is_private,
        "hasIssuesEnabled": repo.has_issues,
        "defaultBranchRef": {"name": "main"},
        "ref": lambda _, qualifiedName: _ref_named(repo, qualifiedName.removeprefix("refs/heads/")),
        "viewerPermission": None if is_app else "WRITE" if repo.is_writable else "READ",
    }


def pull(it: Pull) -> Json:
    threads = [each for each in it.threads if _visible(each.comments)]
    return {
        "__typename": "PullRequest",
        "id": it.id,
        "number": it.number,
        "url": it.url,
        "title": it.title,
        "body": it.body,
        "state": it.state.upper(),
        "isDraft": it.draft,
        "updatedAt": stamp(it.updated_at),
        "author": _actor(it.author),
        "authorAssociation": it.association,
        "repository": _trunk(it.repository),
        "headRefOid": it.head,
        "headRefName": it.branch,
        "headRef": None if it.fork_deleted else _ref(it.source, it.branch, it.head),
        "headRepository": None if it.fork_deleted else _trunk(it.source),
        "maintainerCanModify": it.maintainer_can_modify,
        "baseRefOid": it.base_at_last_push,
        "baseRefName": it.base_branch,
        "baseRef": _ref(it.repository, it.base_branch, it.base),
        "stack": {"baseRefName": "main"} if it.in_github_stack else None,
        "mergeable": lambda _: it.mergeable,
        "mergeStateStatus": lambda _: it.merge_state,
        "reviewDecision": it.review_decision or None,
        "autoMergeRequest": {"enabledAt": None} if it.auto_merge else None,
        "isInMergeQueue": it.in_merge_queue,
        "totalCommentsCount": len(it.conversation) + sum(len(_visible(each.comments)) for each in threads),
        "statusCheckRollup": lambda _: _rollup(it.results_on()),
        "reactionGroups": lambda _: _reaction_groups(it.reactions),
        "labels": _connection(it.labels, lambda name: {"name": name}),
        "reviewThreads": _connection(threads, thread),
        "reviews": _connection(_visible(it.reviews), _comment),
        "comments": _conversation(it.conversation),
        "reactions": _connection(it.reactions, _reaction),
        "reviewRequests": _connection(it.requested_reviewers, lambda who: {"requestedReviewer": _actor(who)}),
        "timelineItems": lambda info, last, **_: _connection(it.events, _event)(info, last=last),
    }


def thread(it: Thread) -> Json:
    return {
        "__typename": "PullRequestReviewThread",
        "id": it.id,
        "path": it.path,
        "line": lambda _: it.line,
        "startLine": lambda _: it.start_line,
        "originalLine": it.original_line,
        "originalStartLine": it.original_start_line,
        "diffSide": it.side,
        "startDiffSide": it.start_side,
        "isResolved": it.resolved,
        "isOutdated": lambda _: it.outdated,
        "viewerCanResolve": it.pull.viewer_can_resolve and not it.resolved,
        "comments": _connection(
            _visible(it.comments),
            lambda each: _comment(each) | {"commit": _commit(it.pull.head), "diffHunk": lambda _: it.hunk},
        ),
    }


def _connection(items: Sequence[T], view: Callable[[T], object]) -> Callable[..., Json]:
    def page(_: object, first: int = 0, last: int = 0, after: str | None = None) -> Json:
        start = max(0, len(items) - last) if last else int(after or 0)
        end = min(len(items), start + (first or last))
        return {
            "totalCount": len(items),
            "pageInfo": {"hasNextPage": end < len(items), "endCursor": str(end) if end > start else None},
            "nodes": lambda _: [view(item) for item in items[start:end]],
            "edges": lambda _: [view(item) for item in items[start:end]],
        }

    return page


def _conversation(comments: list[Comment]) -> Callable[..., Json]:
    def page(info: object, **given: Any) -> Json:
        ordered = comments
        if order := given.pop("orderBy", None):
            ordered = sorted(comments, key=lambda each: each.updated_at, reverse=order["direction"] == "DESC")
        return _connection(ordered, _comment)(info, **given)

    return page


def _visible(comments: list[Comment]) -> list[Comment]:
    return [comment for comment in comments if comment.is_visible]


def _actor(login: str | None) -> Json | None:
    if login is None:
        return None
    return {"__typename": "Bot" if login.endswith("[bot]") else "User", "login": login.removesuffix("[bot]")}


def _commit(oid: str) -> Json:
    return {"__typename": "Commit", "oid": oid}


def _ref_named(repo: Trunk, branch: str) -> Json | None:
    tip = repo.bare.branches().get(branch)
    return _ref(repo, branch, tip) if tip else None


def _ref(repo: Trunk, branch: str, tip: str) -> Json:
    protection = {
        "requiredStatusCheckContexts": repo.protected_checks if branch == "main" else [],
        "requiresConversationResolution": False,
        "requiresLinearHistory": False,
        "requiresSignatures": branch in repo.protected_signed_branches,
    }
    rules = ["REQUIRED_SIGNATURES"] if branch in repo.signed_branches else []
    return {
        "target": _commit(tip),
        "refUpdateRule": protection if any(protection.values()) else None,
        "rules": _connection(rules, lambda kind: {"type": kind}),
    }


def _comment(it: Comment) -> Json:
    return {
        "id": it.id,
        "fullDatabaseId": str(it.number),
        "url": it.url,
        "body": it.body,
        "author": _actor(it.author),
        "authorAssociation": it.association,
        "createdAt": stamp(it.created_at),
        "submittedAt": None if it.state == "PENDING" else stamp(it.created_at),
        "updatedAt": stamp(it.updated_at),
        "lastEditedAt": stamp(it.edited_at),
        "isMinimized": it.hidden_as is not None,
        "minimizedReason": it.hidden_as,
        "state": it.state,
        "commit": _commit(it.commit),
        "originalCommit": _commit(it.commit),
    }


def _event(it: Event) -> Json:
    return {
        "__typename": it.kind,
        "createdAt": stamp(it.created_at),
        "requestedReviewer": _actor(it.reviewer),
        "review": it.review and _comment(it.review),
        "pullRequestCommit": {"id": f"PURC_{it.commit}"} if it.commit else None,
    }


def _reaction(it: Reaction) -> Json:
    actor = _actor(it.author)
    user = actor if actor and actor["__typename"] == "User" else None
    return {"id": it.id, "content": it.content, "createdAt": stamp(it.created_at), "user": user}


def _reaction_groups(reactions: list[Reaction]) -> list[Json]:
    def edge(it: Reaction) -> Json:
        return {"reactedAt": stamp(it.created_at), "node": _actor(it.author)}

    def group(content: str) -> Json:
        members = [each for each in reactions if each.content == content and each.author]
        return {"content": content, "reactors": _connection(members, edge)}

    return [group(content) for content in dict.fromkeys(each.content for each in reactions)]


def _rollup(results: Results) -> Json | None:
    reports: list[CheckRun | Status] = [*results.checks, *results.statuses.values()]
    if not reports:
        return None

    def view(report: CheckRun | Status) -> Json | GraphQLError:
        if isinstance(report, Status):
            return _status(report)
        if results.hub.fine_grained:
            return forbidden("Resource not accessible by personal access token")
        return _check_run(report) if results.hub.caller.has("checks", "read") else forbidden(NOT_ACCESSIBLE)

    counts = {
        "checkRunCountsByState": _counts(each.conclusion or "in_progress" for each in results.checks),
        "statusContextCountsByState": _counts(each.state for each in results.statuses.values()),
    }
    unpassed = {each for each in results.latest().values() if each not in PASSING}
    return {
        "state": "FAILURE" if unpassed - {None} else "PENDING" if unpassed else "SUCCESS",
        "commit": _commit(results.head),
        "contexts": lambda info, **page: _connection(reports, view)(info, **page) | counts,
    }


def _counts(states: Iterable[str]) -> list[Json]:
    return [{"state": state.upper(), "count": count} for state, count in sorted(Counter(states).items())]


def _check_run(it: CheckRun) -> Json:
    run = it.run and {
        "databaseId": it.run.number,
        "event": it.run.event,
        "workflow": {"databaseId": it.run.workflow_id, "name": it.run.name},
    }
    return {
        "__typename": "CheckRun",
        "databaseId": it.number,
        "name": it.name,
        "status": "COMPLETED" if it.conclusion else "IN_PROGRESS",
        "conclusion": it.conclusion and it.conclusion.upper(),
        "summary": it.summary or None,
        "url": it.url,
        "startedAt": stamp(it.started_at),
        "completedAt": stamp(it.ended_at),
        "checkSuite": {"app": {"slug": it.app, "databaseId": it.app_id}, "workflowRun": run},
    }


def _status(it: Status) -> Json:
    return {
        "__typename": "StatusContext",
        "context": it.name,
        "state": it.state.upper(),
        "description": it.description or None,
        "targetUrl": it.url,
        "createdAt": stamp(it.created_at),
        "creator": _actor(it.author),
    }
