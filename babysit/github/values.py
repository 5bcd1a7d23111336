"""What GitHub says about a pull request, as typed values. A snapshot is stored as these fields,
so a field that is added needs a default."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from typing import Literal

from babysit.text import digest


@dataclass(frozen=True, kw_only=True)
class Author:
    login: str  # without "[bot]"; "ghost" for a deleted account
    is_bot: bool = False  # by account type, never by name
    association: str = "NONE"  # OWNER, MEMBER, COLLABORATOR, CONTRIBUTOR, ...

    @property
    def is_insider(self) -> bool:
        return self.association in ("OWNER", "MEMBER", "COLLABORATOR")


@dataclass(frozen=True, kw_only=True)
class Comment:
    """A thread comment, a review's body or a conversation comment. Drafts are never included."""

    id: str
    url: str
    author: Author
    body: str
    created_at: datetime
    number: int = 0  # the id that REST uses
    commit: str = ""  # the commit that was reviewed; conversation comments have none
    state: str = ""  # reviews only: APPROVED, CHANGES_REQUESTED, COMMENTED or DISMISSED
    edited_at: datetime | None = None
    hidden_as: str = ""  # why someone hid it: outdated, resolved, duplicate, spam, ...
    lapsed: bool = False  # a review that a push dismissed, and no person

    @property
    def is_dismissed(self) -> bool:
        return self.state == "DISMISSED" and not self.lapsed

    @property
    def mark(self) -> str:
        """Changes when it is rewritten."""
        return digest(self.id, self.body)


@dataclass(frozen=True, kw_only=True)
class Thread:
    id: str
    path: str
    line: int | None  # the original line once outdated; None for a comment on the whole file
    start_line: int | None = None
    resolved: bool = False
    outdated: bool = False
    can_resolve: bool = True
    comments: tuple[Comment, ...] = ()
    on_old_side: bool = False  # its lines are those of the file before the pull request
    hunk: str = ""  # the diff down to its last line; kept only where it touches the old side


@dataclass(frozen=True, kw_only=True)
class Check:
    """A check run or a commit status on the head. Earlier attempts are included."""

    name: str
    # "" until it has ended, then GitHub's conclusion in lower case: success, neutral, skipped, failure,
    # timed_out, cancelled, startup_failure, action_required or stale. A status's "error" is a failure.
    conclusion: str = ""
    number: int = 0  # a check run's id, which for Actions is the job's; 0 for a status
    app: str = ""  # the app's slug, or the login that set the status, without "[bot]"
    app_id: int | None = None
    workflow: str = ""
    workflow_id: int | None = None
    event: str = ""
    run: int | None = None  # the Actions workflow run
    replaced: bool = False  # by a later attempt of the same run
    url: str = ""
    page: str = ""  # on GitHub itself, where `url` may lead elsewhere
    summary: str = ""  # title and summary, or a status's description
    started_at: datetime | None = None
    ended_at: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class WorkflowRun:
    """An Actions run on the head. One that is queued or held for approval has no checks yet."""

    number: int
    name: str
    conclusion: str = ""  # as for a check; action_required means held for a maintainer
    event: str = ""
    url: str = ""
    workflow_id: int | None = None
    path: str = ""  # the workflow's file, or dynamic/... for one that GitHub provides


@dataclass(frozen=True, kw_only=True)
class ReviewRequest:
    reviewer: Author
    at: datetime


class Access(StrEnum):
    GRANTED = auto()  # a role on the repository that the public does not have
    NONE = auto()
    REFUSED = auto()  # GitHub does not tell this token
    UNKNOWN = auto()  # no answer yet


class Level(StrEnum):
    """What one of the team's people may do in a repository."""

    UNKNOWN = auto()  # GitHub has not answered yet
    NONE = auto()
    READ = auto()
    UNTOLD = auto()  # they can read it; GitHub says more only to a token that may push
    WRITE = auto()

    @property
    def may_see(self) -> bool:
        return self not in (Level.UNKNOWN, Level.NONE)

    @property
    def may_approve(self) -> bool:
        return self in (Level.UNTOLD, Level.WRITE)


@dataclass(frozen=True, kw_only=True)
class Permission:
    """What GitHub said of a commenter who shows as an outsider."""

    login: str
    access: Access
    asked_for: str = ""  # digest of the comments that they had written by then


@dataclass(frozen=True, kw_only=True)
class Reaction:
    """A reaction on the pull request itself."""

    author: Author
    content: str  # EYES, THUMBS_UP, ...
    created_at: datetime

    @property
    def mark(self) -> str:
        return digest(self.author.login, self.content, self.created_at.timestamp())


@dataclass(frozen=True, kw_only=True)
class RequiredCheck:
    name: str
    app_id: int | None = None  # set when a rule pins the reporting app


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The union of the trunk's rulesets and its classic protection."""

    checks: tuple[RequiredCheck, ...] = ()
    dismisses_stale_approvals: bool = False
    last_push_needs_approval: bool = False
    threads_must_be_resolved: bool = False
    signatures: bool = False  # commits must be signed, by a rule of the trunk or of the head
    linear_history: bool = False  # no merge commits; likewise


@dataclass(frozen=True, kw_only=True)
class SecretAlert:
    """A scanner's open report of a leaked secret, with none of its text."""

    scanner: str
    key: str  # changes when it reports another secret
    url: str


@dataclass(frozen=True, kw_only=True)
class Layer:
    """A pull request of a stack."""

    number: int
    title: str
    url: str
    state: Literal["open", "closed", "merged"] = "open"
    head: str
    head_branch: str
    base_branch: str


@dataclass(frozen=True, kw_only=True)
class Stack:
    """The pull requests whose branches a pull request builds on, and those that build on its own."""

    below: tuple[Layer, ...] = ()  # the bottom first
    above: tuple[Layer, ...] = ()  # each before those on it
    trunk: str = ""  # the tip of the bottom layer's base; empty where nothing is below
    is_native: bool = False  # one of GitHub's own, whose history must be linear

    @property
    def parent(self) -> Layer | None:
        return self.below[-1] if self.below else None

    def lower(self, number: int | None) -> Layer | None:
        return next((layer for layer in self.below if layer.number == number), None)


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    id: str
    repository_id: str
    repository: str  # owner/name, as GitHub spells it today
    number: int
    url: str
    title: str
    body: str = ""
    author: Author
    state: Literal["open", "closed", "merged"] = "open"
    draft: bool = False
    head: str
    head_branch: str
    head_repository: str | None  # None once a fork is deleted
    base: str  # the base branch's live tip
    base_branch: str
    stack: Stack = Stack()
    is_public: bool = True  # the repository
    has_issues: bool = True
    viewer: str  # Babysit's own account: the token's, or the App's
    viewer_is_app: bool = False
    can_push: bool = True
    viewer_has_draft_review: bool = False
    auto_merge: bool = False
    in_merge_queue: bool = False
    mergeable: str = "UNKNOWN"  # MERGEABLE, CONFLICTING or UNKNOWN
    merge_state: str = "UNKNOWN"  # mergeStateStatus
    review_decision: str = ""  # APPROVED, CHANGES_REQUESTED, REVIEW_REQUIRED or none
    requested_reviewers: tuple[Author, ...] = ()
    threads: tuple[Thread, ...] = ()
    reviews: tuple[Comment, ...] = ()
    conversation: tuple[Comment, ...] = ()
    reactions: tuple[Reaction, ...] = ()
    checks: tuple[Check, ...] = ()
    checks_readable: bool = True  # False when the token may not read check runs
    workflow_runs: tuple[WorkflowRun, ...] = ()
    rules: Rules = Rules()
    review_requests: tuple[ReviewRequest, ...] = ()  # also those that were answered or withdrawn
    left_draft_at: datetime | None = None
    permissions: tuple[Permission, ...] = ()
    secret_alerts: tuple[SecretAlert, ...] = ()
    concealed: tuple[str, ...] = ()  # the ids of threads and the digests of quoted lines that may hold a secret
    fingerprint: str = field(default="", compare=False)  # of what was just read; it is stored with the pull request

    def is_insider(self, author: Author) -> bool:
        """A member whose membership is private shows as an outsider, and only their permission tells."""
        if author.is_bot:
            return False
        return author.is_insider or self.access_of(author.login) is Access.GRANTED

    def access_of(self, login: str) -> Access | None:
        return next((each.access for each in self.permissions if each.login == login), None)

    @property
    def sender(self) -> str:
        """The name that GitHub shows on what Babysit writes."""
        return f"{self.viewer}[bot]" if self.viewer_is_app else self.viewer

    @property
    def trunk(self) -> str:
        """Whose settings count. A lower layer's branch is as unreviewed as this one."""
        return self.stack.trunk or self.base

    @property
    def trunk_branch(self) -> str:
        return self.stack.below[0].base_branch if self.stack.below else self.base_branch

    @property
    def layers(self) -> tuple[Layer, ...]:
        """Its whole stack in order, itself included; nothing where it stands alone."""
        if not self.stack.below and not self.stack.above:
            return ()
        own = Layer(
            number=self.number,
            title=self.title,
            url=self.url,
            state=self.state,
            head=self.head,
            head_branch=self.head_branch,
            base_branch=self.base_branch,
        )
        return (*self.stack.below, own, *self.stack.above)

    @property
    def from_fork(self) -> bool:
        return self.head_repository != self.repository

    @property
    def comments(self) -> list[Comment]:
        in_threads = [comment for thread in self.threads for comment in thread.comments]
        return [*in_threads, *self.reviews, *self.conversation]
