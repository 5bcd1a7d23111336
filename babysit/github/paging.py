"""One attempt to read a whole pull request, from its first page to the end of every list."""

from collections.abc import Iterator

from babysit.github import ci, parse, queries
from babysit.github.address import Address
from babysit.github.client import MAX_PAGES, Client, Json, endless_list
from babysit.github.errors import GitHubError, NotFound
from babysit.github.parse import dig
from babysit.github.refusals import NOT_FOUND_REMEDY
from babysit.github.values import Author, Check, Reaction, Snapshot, Thread, WorkflowRun

MAX_COMMENTS = 5000
_MAY_PUSH = ("ADMIN", "MAINTAIN", "WRITE")
_RESTRICTED_FIELDS = {"statusCheckRollup", "refUpdateRule", "requestedReviewer"}


def is_restricted(error: Json) -> bool:
    """Whether an error only says that this kind of token may not see a part that we can do without."""
    forbidden = error.get("type") == "FORBIDDEN" or "not accessible by" in error["message"]
    return forbidden and not _RESTRICTED_FIELDS.isdisjoint(error.get("path") or ())


class Pager:
    def __init__(self, client: Client, address: Address, node_id: str) -> None:
        self._client = client
        self._queries = 0
        self._comments = 0
        self._checks_readable = True
        self._has_draft = False
        self._viewer, self._pull = self._first_page(address, node_id)

    def snapshot(self) -> Snapshot:
        pull = self._pull
        repository, base_branch = pull["repository"]["nameWithOwner"], pull["baseRefName"]
        threads = self._threads()
        reviews = self._submitted(self._all(pull, queries.MORE_REVIEWS, "reviews"))
        conversation = self._submitted(self._all(pull, queries.MORE_COMMENTS, "comments"))
        runs = ci.workflow_runs(self._client, repository, pull["headRefOid"])
        checks = self._checks(repository, runs)
        events = parse.nodes(pull["timelineItems"])
        lapsed = parse.lapsed_reviews(events)
        return Snapshot(
            id=pull["id"],
            repository_id=pull["repository"]["id"],
            repository=repository,
            number=pull["number"],
            url=pull["url"],
            title=pull["title"],
            body=pull["body"] or "",
            author=parse.author(pull),
            state=pull["state"].lower(),
            draft=pull["isDraft"],
            head=pull["headRefOid"],
            head_branch=pull["headRefName"],
            head_repository=dig(pull, "headRepository", "nameWithOwner"),
            base=dig(pull, "baseRef", "target", "oid") or pull["baseRefOid"],
            base_branch=base_branch,
            viewer=self._viewer,
            can_push=_can_push(pull),
            viewer_has_draft_review=self._has_draft,
            auto_merge=pull["autoMergeRequest"] is not None,
            mergeable=pull["mergeable"] or "UNKNOWN",
            merge_state=pull["mergeStateStatus"] or "UNKNOWN",
            review_decision=pull["reviewDecision"] or "",
            requested_reviewers=self._requested_reviewers(),
            threads=threads,
            reviews=tuple(parse.comment(each, state=each["state"], lapsed=each["id"] in lapsed) for each in reviews),
            conversation=tuple(map(parse.comment, conversation)),
            reactions=self._reactions(),
            checks=checks,
            checks_readable=self._checks_readable,
            workflow_runs=runs,
            rules=ci.rules(self._client, repository, base_branch, dig(pull, "baseRef", "refUpdateRule")),
            review_requests=tuple(parse.review_requests(events)),
            left_draft_at=parse.left_draft_at(events),
        )

    def head_moved(self) -> bool:
        """One query sees one head, and REST is asked by commit. Only later pages can belong to another."""
        if self._queries == 1:
            return False
        now = self._ask(queries.HEAD, id=self._pull["id"])["node"]["headRefOid"]
        return bool(now != self._pull["headRefOid"])

    def _first_page(self, address: Address, node_id: str) -> tuple[str, Json]:
        missing = f"GitHub could not find the pull request {address}. {NOT_FOUND_REMEDY}"
        try:
            if node_id:
                data = self._ask(queries.SNAPSHOT_BY_ID, id=node_id)
            else:
                data = self._ask(
                    queries.SNAPSHOT_BY_NUMBER, owner=address.owner, name=address.name, number=address.number
                )
        except NotFound as error:
            raise NotFound(missing, error.status) from error
        if not (pull := data.get("node") or dig(data, "repository", "pullRequest")):
            raise NotFound(missing)
        return parse.login(data["viewer"]), pull

    def _ask(self, query: str, **variables: object) -> Json:
        self._queries += 1
        result = self._client.partial_graphql(query, variables, tolerate=is_restricted)
        if any("statusCheckRollup" in error["path"] for error in result.errors):
            self._checks_readable = False
        return result.data

    def _all(self, parent: Json, more: str, *path: str) -> Iterator[Json]:
        """A connection's nodes: those in hand, then those of each later page."""
        page = dig(parent, *path)
        for _ in range(MAX_PAGES):
            yield from parse.nodes(page)
            if not dig(page, "pageInfo", "hasNextPage"):
                return
            data = self._ask(more, id=parent["id"], after=page["pageInfo"]["endCursor"])
            if (page := dig(data, "node", *path)) is None:
                raise ListVanished
        raise endless_list()

    def _submitted(self, comments: Iterator[Json]) -> list[Json]:
        kept = []
        for comment in comments:
            if parse.is_draft(comment):
                self._has_draft = True  # a draft is visible only to its author
                continue
            kept.append(comment)
            self._comments += bool(comment["body"])  # every reply also leaves an empty review
            if self._comments > MAX_COMMENTS:
                raise GitHubError(
                    f"This pull request has more than {MAX_COMMENTS:,} comments, which is more than "
                    "Babysit reads. Continue the work in a new pull request."
                )
        return kept

    def _threads(self) -> tuple[Thread, ...]:
        threads = (
            parse.thread(node, self._submitted(self._all(node, queries.MORE_REPLIES, "comments")))
            for node in self._all(self._pull, queries.MORE_THREADS, "reviewThreads")
        )
        return tuple(thread for thread in threads if thread.comments)

    def _checks(self, repository: str, runs: tuple[WorkflowRun, ...]) -> tuple[Check, ...]:
        head = self._pull["headRefOid"]
        # Just after a push, the rollup can still be that of the last head.
        is_current = dig(self._pull, "statusCheckRollup", "commit", "oid") in (head, None)
        nodes = self._all(self._pull, queries.MORE_CHECKS, "statusCheckRollup", "contexts")
        checks = [parse.check(node) for node in nodes] if is_current else []
        if self._checks_readable:
            return ci.with_replaced_marked(self._client, repository, checks)
        # What GraphQL did give is kept in preference, since only it says who set a status.
        seen = {(check.name, check.number) for check in checks}
        others = ci.visible_checks(self._client, repository, head, runs)
        return (*checks, *(check for check in others if (check.name, check.number) not in seen))

    def _requested_reviewers(self) -> tuple[Author, ...]:
        requests = self._all(self._pull, queries.MORE_REVIEW_REQUESTS, "reviewRequests")
        reviewers = (request["requestedReviewer"] for request in requests)
        return tuple(parse.account(reviewer) for reviewer in reviewers if parse.login(reviewer))

    def _reactions(self) -> tuple[Reaction, ...]:
        nodes = list(self._all(self._pull, queries.MORE_REACTIONS, "reactions"))
        named = [parse.reaction(n["user"], n["content"], n["createdAt"]) for n in nodes if n["user"]]
        if len(named) == len(nodes):
            return tuple(named)
        # A reaction's `user` cannot be a Bot, so one with no user may be a bot's.
        seen = {(reaction.author, reaction.content) for reaction in named}
        return (*named, *(each for each in self._bot_reactions() if (each.author, each.content) not in seen))

    def _bot_reactions(self) -> Iterator[Reaction]:
        data = self._ask(queries.REACTORS, id=self._pull["id"])
        for group in dig(data, "node", "reactionGroups") or ():
            for edge in dig(group, "reactors", "edges") or ():
                if dig(edge, "node", "__typename") == "Bot":
                    yield parse.reaction(edge["node"], group["content"], edge["reactedAt"])


class ListVanished(Exception):
    """A list was gone before its next page, as the checks are after a push."""


def _can_push(pull: Json) -> bool:
    head, base = pull["headRepository"], pull["repository"]
    if not head:
        return False
    if head["viewerPermission"] is None and head["nameWithOwner"] == base["nameWithOwner"]:
        return True  # an app's token is told no permission, so only a push can find out
    invited = pull["maintainerCanModify"] and base["viewerPermission"] in _MAY_PUSH
    return bool(invited or head["viewerPermission"] in _MAY_PUSH)
