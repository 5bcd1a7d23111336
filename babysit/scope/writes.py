"""Each kind of write: how it is made, and how it is found on GitHub after a crash."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, assert_never

from django.utils import timezone

from babysit.bots import leaks
from babysit.errors import Problem
from babysit.findings.intake import marker
from babysit.findings.models import Claim
from babysit.github import read
from babysit.github import write as github
from babysit.github.errors import NotFound, Refused
from babysit.github.values import Comment, Thread
from babysit.pulls import access
from babysit.scope import landing, wording
from babysit.scope.actions import AskAgain, Issue, Reply, Rerun, UpdateBranch
from babysit.scope.landing import FateUnknown
from babysit.scope.models import Write, WriteKind

if TYPE_CHECKING:
    from babysit.github.client import Client

LAG = timedelta(seconds=60)  # for which GitHub may not show a write that it has taken
CLOCKS_DIFFER = timedelta(days=1)
NO_URL = ""  # it is on GitHub, and has no address of its own


class ThreadChanged(Problem):
    """It is not as the last full read saw it."""


@dataclass(frozen=True)
class Writer:
    told: str  # for the history
    send: Callable[[Write, "Client"], str]  # returns the URL of what it made
    find: Callable[[Write], str | None]  # None if it is not there
    prepare: Callable[[Write], int | None] = lambda write: None  # a figure that `find` will need
    may_repeat: bool = False  # making it twice does no more than making it once


def writer(kind: WriteKind) -> Writer:
    match kind:
        case WriteKind.PUSH:
            return Writer("Pushed {commit}: {title}", _push, _find_push, may_repeat=True)
        case WriteKind.REPLY:
            return Writer("Replied: {url}", _post, _find_post)
        case WriteKind.ISSUE:
            return Writer("Opened a follow-up issue: {url}", _open_issue, _find_issue)
        case WriteKind.RESOLVE:
            return Writer("Resolved the thread.", _resolve, _find_resolve, may_repeat=True)
        case WriteKind.RERUN:
            return Writer("Done: {title}", _rerun, _find_rerun, _attempt)
        case WriteKind.UPDATE_BRANCH:
            return Writer("Done: {title}", _update_branch, _find_update, may_repeat=True)
        case WriteKind.ASK_AGAIN:
            return Writer("Done: {title}", _ask_again, _find_request)
        case _:
            assert_never(kind)


def _push(write: Write, client: "Client") -> str:
    assert write.delivery
    landing.land(write.pull, write.delivery, client)
    return NO_URL


def _find_push(write: Write) -> str | None:
    assert write.delivery
    return NO_URL if landing.has_landed(write.pull, write.delivery) else None


def _post(write: Write, client: "Client") -> str:
    posted = _find_post(write)  # a restored backup knows nothing of what was sent after it
    if posted:
        return posted
    pull = write.pull
    text = wording.with_commits(write.approval.text, _cited_commits(write))
    text = wording.with_follow_ups(text, _follow_ups(write), is_combined=len(write.approval.findings) > 1)
    body = f"{text}\n\n{marker(write.token)}"
    thread = _thread(write)
    if thread:
        return github.reply(client, pull.repository.name, pull.number, thread.comments[0].number, body)
    return github.comment(client, pull.repository.name, pull.number, body)


def _cited_commits(write: Write) -> dict[int, str]:
    """The newest commit of each finding whose claims it tells of a fix. They may have moved since it was approved."""
    terms = write.approval.terms
    if not isinstance(terms, Reply) or not terms.fixed_claims:
        return {}
    pushed = write.pull.approvals.filter(fix__finding__claims__in=terms.fixed_claims).exclude(commit="")
    return dict(pushed.order_by("done_at", "pk").values_list("fix__finding", "commit"))


def _follow_ups(write: Write) -> list[str]:
    terms = write.approval.terms
    if not isinstance(terms, Reply):
        return []
    opened = Write.issues_of(write.pull)
    if not opened:
        return []
    repeated = Claim.objects.filter(pk__in=terms.claims).values_list("repeats", flat=True)
    claims = {*terms.claims, *repeated}
    return [each.url for each in opened if not claims.isdisjoint(each.approval.terms_of(Issue).claims)]


def _open_issue(write: Write, client: "Client") -> str:
    opened = _issue_with_its_marker(write, client)  # a restored backup knows nothing of what was sent after it
    if opened:
        return opened
    title, body = wording.title_and_body(write.approval.text)
    return github.issue(client, write.pull.repository.name, title, f"{body}\n\n{marker(write.token)}")


def _find_issue(write: Write) -> str | None:
    try:
        with access.github(write.pull.repository.name) as client:
            return _issue_with_its_marker(write, client)
    except (NotFound, Refused) as refusal:
        raise FateUnknown("the repository's issues cannot be read.") from refusal


def _issue_with_its_marker(write: Write, client: "Client") -> str | None:
    pull = write.pull
    first_read_at = pull.heads.earliest("pk").seen_at
    issues = read.issues_by(client, pull.repository.name, write.approval.sender, since=first_read_at - CLOCKS_DIFFER)
    return next((url for url, body in issues.items() if marker(write.token) in body), None)


def _thread(write: Write) -> Thread | None:
    terms = write.approval.terms
    if not isinstance(terms, Reply):
        return None
    return next((thread for thread in write.pull.snapshot.threads if thread.id == terms.thread), None)


def _find_post(write: Write) -> str | None:
    its_marker = marker(write.token)
    return next((comment.url for comment in write.pull.snapshot.comments if its_marker in comment.body), None)


def _resolve(write: Write, client: "Client") -> str:
    thread = _thread(write)
    if thread and not thread.can_resolve:
        raise Refused("Babysit may not resolve this thread. Ask someone with write access to.")
    thread_id = write.approval.terms_of(Reply).thread
    # The full read may be minutes old by now, and a thread is never resolved over what it has not seen.
    _check_unchanged(write, thread, read.thread_comments(client, thread_id))
    github.resolve(client, thread_id)
    return NO_URL


def _check_unchanged(write: Write, as_read: Thread | None, now: Sequence[Comment]) -> None:
    known = {comment.mark for comment in as_read.comments} if as_read else set()
    others = [comment for comment in now if marker(write.token) not in comment.body]
    concealed = write.pull.snapshot.concealed
    if any(leaks.without(comment, concealed).mark not in known for comment in others):
        raise ThreadChanged("Someone has written in the thread. Babysit reads that before it resolves anything.")
    if len(others) < len(now):
        return
    assert write.approval.done_at
    if timezone.now() < write.approval.done_at + LAG:
        raise ThreadChanged("GitHub does not show the reply yet. Its thread is resolved once it does.")
    raise Refused("Babysit's reply is not in the thread, so that was left open.")


def _find_resolve(write: Write) -> str | None:
    thread = _thread(write)
    if thread and not thread.resolved:
        return None
    return NO_URL


def _attempt(write: Write) -> int:
    """The workflow run's attempt number, or 0 if that cannot be read."""
    try:
        with access.github(write.pull.repository.name) as client:
            return read.run_attempt(client, write.pull.repository.name, write.approval.terms_of(Rerun).run)
    except (NotFound, Refused):
        return 0


def _rerun(write: Write, client: "Client") -> str:
    github.rerun_failed_jobs(client, write.pull.repository.name, write.approval.terms_of(Rerun).run)
    return NO_URL


def _find_rerun(write: Write) -> str | None:
    unreadable = FateUnknown("the workflow run cannot be read.")
    if not write.before:
        raise unreadable
    attempt = _attempt(write)
    if not attempt:
        raise unreadable
    return NO_URL if attempt > write.before else None


def _update_branch(write: Write, client: "Client") -> str:
    head = write.approval.terms_of(UpdateBranch).head
    github.update_branch(client, write.pull.repository.name, write.pull.number, head)
    return NO_URL


def _find_update(write: Write) -> str | None:
    # GitHub refuses a repeat once the head has moved.
    has_moved = write.pull.head != write.approval.terms_of(UpdateBranch).head
    return NO_URL if has_moved else None


def _ask_again(write: Write, client: "Client") -> str:
    if write.approval.text:
        return _post(write, client)
    login = write.approval.terms_of(AskAgain).login
    github.request_review(client, write.pull.repository.name, write.pull.number, login)
    return NO_URL


def _find_request(write: Write) -> str | None:
    if write.approval.text:
        return _find_post(write)
    login = write.approval.terms_of(AskAgain).login.removesuffix("[bot]")
    if any(reviewer.login == login for reviewer in write.pull.snapshot.requested_reviewers):
        return NO_URL
    raise FateUnknown("the request is not listed, but it may have been answered already.")
