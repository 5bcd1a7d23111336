"""A pull request, with the methods by which a scenario plays its author, its reviewers and its CI."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime, timedelta

from babysit.demo.github.bare import Files
from babysit.demo.github.checks import ACTIONS, PASSING, CheckRun, Results, Run, Status
from babysit.demo.github.feedback import Comment, Event, Reaction, Side, Thread
from babysit.demo.github.trunk import Trunk

# Setting one of these moves `updatedAt`, as does adding or deleting a comment. Nothing else does.
_DATED = {"title", "body", "state", "draft", "labels", "head", "parent", "requested_reviewers"}


class Pull:
    def __init__(
        self,
        repository: Trunk,
        source: Trunk,
        number: int,
        title: str,
        body: str,
        author: str | None,
        association: str,
        labels: list[str],
        parent: Pull | None = None,
    ) -> None:
        self.hub = repository.hub
        self.updated_at = self._last_tick = self.hub.now()
        self.repository = repository
        self.source = source  # where the branch lives: the repository, or a fork
        self.id = f"PR_{self.hub.next_number()}"
        self.number = number
        self.title = title
        self.body = body
        self.author = author
        self.association = association
        self.labels = labels
        self.branch = f"sample-{number}" if source is repository else f"sample-fork-{number}"
        self.parent = parent  # whose branch is its base, in place of main
        self.in_github_stack = False
        self.head: str = self.base
        self.base_at_last_push = self.base
        self.state = "open"
        self.draft = False
        self.auto_merge = False
        self.in_merge_queue = False
        self.maintainer_can_modify = source is not repository
        self.fork_deleted = False
        self.unreadable = False
        self.requested_reviewers: list[str] = []
        self.threads: list[Thread] = []
        self.reviews: list[Comment] = []
        self.conversation: list[Comment] = []
        self.reactions: list[Reaction] = []
        self.events: list[Event] = []
        self.results: dict[str, Results] = {}  # by commit
        self.on_push: Callable[[Pull], object] | None = None
        self._overrides: dict[str, str | None] = {}
        self._merges_cleanly: dict[tuple[str, str], bool] = {}

    def __repr__(self) -> str:
        return f"<{self.repository.name}#{self.number}>"

    def __setattr__(self, name: str, value: object) -> None:
        if name in _DATED and hasattr(self, name):
            self.touch()
        if name == "draft" and getattr(self, name, False) and not value:
            self.events.append(Event("ReadyForReviewEvent", self.hub.now()))
        super().__setattr__(name, value)

    @property
    def url(self) -> str:
        return f"{self.repository.url}/pull/{self.number}"

    def tick(self) -> datetime:
        """A time later than the last, so that changes can be told apart even on a stopped clock."""
        self._last_tick = max(self.hub.now(), self._last_tick + timedelta(seconds=1))
        return self._last_tick

    def touch(self) -> datetime:
        self.updated_at = self.tick()
        return self.updated_at

    # The branch

    @property
    def base(self) -> str:
        return self.parent.head if self.parent else self.repository.head

    @property
    def base_branch(self) -> str:
        return self.parent.branch if self.parent else "main"

    def push(self, files: Files, message: str = "Change", onto: str | None = None) -> str:
        """Add a commit. With `onto`, it replaces all that came after that commit, as a force-push does."""
        with self.hub.lock:
            author = self.author or "ghost"
            head = self.repository.bare.commit(self._ref, onto or self.head, files, message, author, self.hub.now())
            self._move_branch(head)
        self.announce_push()
        return head

    def update_branch(self) -> None:
        with self.hub.lock:
            bare, parents = self.repository.bare, (self.head, self.base)
            if not (tree := bare.merged_tree(*parents)):
                raise ValueError(f"The branch conflicts with {self.base_branch}.")
            message = f"Merge branch '{self.base_branch}' into {self.branch}"
            head = bare.commit_tree(tree, parents, message, self.hub.viewer, self.hub.now())
            bare.git("update-ref", self._ref, head)
            self._move_branch(head)
        self.announce_push()

    def rebase(self, since: str) -> None:
        """Put the commits after `since` on the base."""
        with self.hub.lock:
            head = self.repository.bare.replayed(since, self.head, onto=self.base)
            self.repository.bare.git("update-ref", self._ref, head)
            self._move_branch(head)
        self.announce_push()

    def follow_branch(self, head: str) -> None:
        self.repository.bare.git("fetch", str(self.source.bare.path), f"+refs/heads/{self.branch}:{self._ref}")
        self._set_head(head)

    def announce(self, event: str, subject: str, **about: object) -> None:
        """By webhook. Each payload is another, as GitHub's are."""
        if self.hub.hook:
            repository = {"node_id": self.repository.id, "full_name": self.repository.name}
            self.hub.hook.deliver(event, {"repository": repository, subject: about, "id": self.hub.next_number()})

    def announce_push(self) -> None:
        self.announce("pull_request", "pull_request", number=self.number)
        if self.on_push:
            self.on_push(self)

    def commits(self) -> list[tuple[str, str]]:
        span = f"{self.base}..{self.head}"
        log = self.repository.bare.git("log", "-z", "--reverse", "--topo-order", "--format=%H%B", span)
        return [(entry[:40], entry[40:].strip()) for entry in log.split("\0") if entry]

    def file(self, path: str) -> str:
        if (text := self.repository.bare.text(self.head, path)) is None:
            raise FileNotFoundError(path)
        return text

    @property
    def viewer_can_push(self) -> bool:
        invited = self.maintainer_can_modify and self.repository.is_writable
        return not self.fork_deleted and (self.source.is_writable or invited)

    @property
    def _ref(self) -> str:
        return f"refs/pull/{self.number}/head"

    def _move_branch(self, head: str) -> None:
        branch = f"refs/heads/{self.branch}"
        if self.source is self.repository:
            self.source.bare.git("update-ref", branch, head)
        else:
            self.source.bare.git("fetch", str(self.repository.bare.path), f"+{self._ref}:{branch}")
        self._set_head(head)

    def _set_head(self, head: str) -> None:
        self.head, self.base_at_last_push = head, self.base
        for review in self.reviews:
            if review.state == "APPROVED" and self.repository.dismisses_stale_approvals:
                self.dismiss(review, commit=head)

    # Feedback

    def thread(
        self,
        author: str | None,
        path: str,
        line: int | None,
        body: str,
        association: str = "MEMBER",
        start_line: int | None = None,
        pending: bool = False,
        side: Side = "RIGHT",
    ) -> Thread:
        thread = Thread(self, path, line, start_line, side)
        thread.reply(author, body, association, pending)
        self.threads.append(thread)
        self.announce("pull_request_review_comment", "pull_request", number=self.number)
        return thread

    def review(
        self, author: str | None, body: str = "", state: str = "COMMENTED", association: str = "MEMBER"
    ) -> Comment:
        """A state of PENDING makes it a draft."""
        if state != "PENDING":
            self.requested_reviewers = [login for login in self.requested_reviewers if login != author]
        review = Comment(self, self.reviews, "pullrequestreview-", author, body, association, state)
        self.announce("pull_request_review", "pull_request", number=self.number)
        return review

    def dismiss(self, review: Comment, commit: str = "") -> None:
        review.state = "DISMISSED"
        self.events.append(Event("ReviewDismissedEvent", self.hub.now(), review=review, commit=commit))

    def request_review(self, login: str) -> None:
        self.requested_reviewers = list(dict.fromkeys([*self.requested_reviewers, login]))
        self.events.append(Event("ReviewRequestedEvent", self.hub.now(), reviewer=login))

    def comment(self, author: str | None, body: str, association: str = "MEMBER") -> Comment:
        comment = Comment(self, self.conversation, "issuecomment-", author, body, association)
        self.announce("issue_comment", "issue", number=self.number)
        return comment

    def react(self, author: str | None, content: str) -> Reaction:
        reaction = Reaction(f"REA_{self.hub.next_number()}", author, content, self.hub.now())
        self.reactions.append(reaction)
        return reaction

    @property
    def review_decision(self) -> str:
        stances = {r.author: r.state for r in self.reviews if r.state not in ("COMMENTED", "PENDING")}
        return next((state for state in ("CHANGES_REQUESTED", "APPROVED") if state in stances.values()), "")

    @property
    def viewer_has_draft(self) -> bool:
        comments = [*self.reviews, *(comment for thread in self.threads for comment in thread.comments)]
        return any(each.state == "PENDING" and each.author == self.hub.caller.login for each in comments)

    @property
    def viewer_can_resolve(self) -> bool:
        caller = self.hub.caller
        return (self.repository.is_writable and caller.has("contents", "write")) or self.author == caller.login

    # CI

    def check(
        self,
        name: str,
        conclusion: str | None = "success",
        app: str = ACTIONS,
        workflow: str = "CI",
        summary: str = "",
        log: str = "",
        head: str | None = None,
    ) -> CheckRun:
        with self.hub.lock:
            check = self.results_on(head).check(name, conclusion, app.removesuffix("[bot]"), workflow)
            check.summary, check.log = summary, log
            self.announce("check_run", "check_run", head_sha=head or self.head)
            return check

    def status(
        self,
        context: str,
        state: str = "success",
        description: str = "",
        author: str | None = "sample-ci[bot]",
    ) -> Status:
        with self.hub.lock:
            return self.results_on().status(context, state, description, author)

    def workflow_run(self, name: str, conclusion: str | None = None) -> Run:
        """State a run's conclusion outright, as for one that is queued or held and so has no jobs."""
        with self.hub.lock:
            run = self.results_on().run(name)
            run.follows_jobs, run.stated = False, conclusion
            return run

    def results_on(self, head: str | None = None) -> Results:
        head = head or self.head
        return self.results.setdefault(head, Results(self.hub, head, self.url))

    # Worked out as GitHub would, until set. Setting None goes back to that.

    @property
    def mergeable(self) -> str:
        return self._overrides.get("mergeable") or ("CONFLICTING" if self.conflicts else "MERGEABLE")

    @mergeable.setter
    def mergeable(self, value: str | None) -> None:
        self._overrides["mergeable"] = value

    @property
    def merge_state(self) -> str:
        return self._overrides.get("merge_state") or self._merge_state()

    @merge_state.setter
    def merge_state(self, value: str | None) -> None:
        self._overrides["merge_state"] = value

    @property
    def conflicts(self) -> bool:
        bare, pair = self.repository.bare, (self.head, self.base)
        if pair not in self._merges_cleanly:
            self._merges_cleanly[pair] = bare.contains(*pair) or bool(bare.merged_tree(*pair))
        return not self._merges_cleanly[pair]

    def _merge_state(self) -> str:
        if self.mergeable != "MERGEABLE":
            return "DIRTY" if self.mergeable == "CONFLICTING" else "UNKNOWN"
        rules, latest = self.repository, self.results_on().latest()
        required = [each if isinstance(each, str) else each[0] for each in rules.required_checks]
        if (
            any(latest.get(name) not in PASSING for name in [*required, *rules.protected_checks])
            or self.review_decision == "CHANGES_REQUESTED"
            or (rules.threads_must_be_resolved and not all(thread.resolved for thread in self.threads))
        ):
            return "BLOCKED"
        return "CLEAN" if all(each in PASSING for each in latest.values()) else "UNSTABLE"
