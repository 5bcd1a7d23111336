"""One attempt to read a pull request or a part of it, from its first page to the end of every list."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from babysit.github import ci, parse, parts, queries
from babysit.github.client import MAX_PAGES, Client, Json, endless_list
from babysit.github.errors import GitHubError
from babysit.github.parse import dig
from babysit.github.stacks import Chain
from babysit.github.values import Author, Check, Reaction, Rules, Snapshot, Stack, Thread, WorkflowRun

MAX_COMMENTS = 5000
_MAY_PUSH = ("ADMIN", "MAINTAIN", "WRITE")
_RESTRICTED_FIELDS = {"statusCheckRollup", "refUpdateRule", "rules", "requestedReviewer"}


def is_restricted(error: Json) -> bool:
    """Whether an error only says that this kind of token may not see a part that we can do without."""
    forbidden = error.get("type") == "FORBIDDEN" or "not accessible by" in error["message"]
    return forbidden and not _RESTRICTED_FIELDS.isdisjoint(error.get("path") or ())


def position_of(error: Json) -> int | None:
    """Which pull request of a batch an error is about."""
    match error.get("path"):
        case ["nodes", int(position), *_]:
            return position
    return None


class Pager:
    def __init__(self, client: Client, viewer: Json, pull: Json, errors: Sequence[Json]) -> None:
        """Goes on from a first page, and the errors that came with it."""
        self._client = client
        self._viewer = parse.account(viewer)
        self._pull = pull
        self._has_asked_again = False
        self._comments = 0
        self._checks_readable = not _hide_checks(errors)
        self._has_draft = False

    def whole(self, rules: dict[tuple[str, str], Rules]) -> Snapshot:
        """`rules` has those that were just read, by repository and branch, and is added to."""
        snapshot, trunk_ref = self._with_stack(self.with_checks(self.feedback()))
        trunk = snapshot.repository, snapshot.trunk_branch
        if trunk not in rules:
            rules[trunk] = ci.rules(self._client, *trunk, dig(trunk_ref, "refUpdateRule"))
        return replace(snapshot, rules=ci.with_those_of_the_head(rules[trunk], self._pull["headRef"]))

    def feedback(self) -> Snapshot:
        """With no checks, no rules and no stack."""
        pull = self._pull
        threads = self._threads()
        reviews = self._submitted(self._all(pull, queries.MORE_REVIEWS, "reviews"))
        conversation = self._submitted(self._all(pull, queries.MORE_COMMENTS, "comments"))
        reactions = self._reactions()
        seen = self.fingerprint()
        events = parse.nodes(pull["timelineItems"])
        lapsed = parse.lapsed_reviews(events)
        return Snapshot(
            id=pull["id"],
            repository_id=pull["repository"]["id"],
            repository=pull["repository"]["nameWithOwner"],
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
            base=seen.base,
            base_branch=seen.base_branch,
            is_public=not pull["repository"]["isPrivate"],
            has_issues=pull["repository"]["hasIssuesEnabled"],
            viewer=self._viewer.login,
            viewer_is_app=self._viewer.is_bot,
            can_push=_can_push(pull),
            viewer_has_draft_review=self._has_draft,
            auto_merge=pull["autoMergeRequest"] is not None,
            in_merge_queue=pull["isInMergeQueue"],
            mergeable=seen.mergeable,
            merge_state=seen.merge_state,
            review_decision=pull["reviewDecision"] or "",
            requested_reviewers=self._requested_reviewers(),
            threads=threads,
            reviews=tuple(parse.comment(each, state=each["state"], lapsed=each["id"] in lapsed) for each in reviews),
            conversation=tuple(map(parse.comment, conversation)),
            reactions=reactions,
            review_requests=tuple(parse.review_requests(events)),
            left_draft_at=parse.left_draft_at(events),
        )

    def with_checks(self, snapshot: Snapshot) -> Snapshot:
        runs = ci.workflow_runs(self._client, snapshot.repository, self._pull["headRefOid"])
        checks = self._checks(snapshot.repository, runs)
        return replace(snapshot, checks=checks, checks_readable=self._checks_readable, workflow_runs=runs)

    def fingerprint(self) -> parts.Fingerprint:
        """It came with the first page, so it is never newer than what is read."""
        return parts.fingerprint(self._pull)

    def head_moved(self) -> bool:
        """One query sees one head, and REST is asked by commit. Only later pages can belong to another."""
        if not self._has_asked_again:
            return False
        now = self._ask(queries.HEAD, id=self._pull["id"])["node"]["headRefOid"]
        return bool(now != self._pull["headRefOid"])

    def _with_stack(self, snapshot: Snapshot) -> tuple[Snapshot, Json | None]:
        """Also gives the trunk's ref."""
        base_ref = self._pull["baseRef"]
        if snapshot.state != "open":
            return snapshot, base_ref
        chain = Chain(self._client, snapshot, dig(self._pull, "repository", "defaultBranchRef", "name") or "")
        stack = Stack(below=chain.below(), above=chain.above())
        if stack.below or stack.above:
            stack = replace(stack, is_native=chain.is_native())
        if not stack.below:
            return replace(snapshot, stack=stack), base_ref
        trunk_branch = stack.below[0].base_branch
        ref = dig(
            self._ask(queries.TRUNK, id=snapshot.id, ref=f"refs/heads/{trunk_branch}"), "node", "repository", "ref"
        )
        if not ref:
            raise GitHubError(f"Its stack is built on {trunk_branch}, which is gone. Give it another base on GitHub.")
        return replace(snapshot, stack=replace(stack, trunk=ref["target"]["oid"])), ref

    def _ask(self, query: str, **variables: object) -> Json:
        self._has_asked_again = True
        result = self._client.partial_graphql(query, variables, tolerate=is_restricted)
        if _hide_checks(result.errors):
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


def _hide_checks(errors: Sequence[Json]) -> bool:
    return any("statusCheckRollup" in error["path"] for error in errors)


def _can_push(pull: Json) -> bool:
    head, base = pull["headRepository"], pull["repository"]
    if not head:
        return False
    if head["viewerPermission"] is None and head["nameWithOwner"] == base["nameWithOwner"]:
        return True  # an app's token is told no permission, so only a push can find out
    invited = pull["maintainerCanModify"] and base["viewerPermission"] in _MAY_PUSH
    return bool(invited or head["viewerPermission"] in _MAY_PUSH)
