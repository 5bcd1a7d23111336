"""Each kind of write: how it is made, and how it is found on GitHub after a crash."""

from collections.abc import Callable
from dataclasses import dataclass

from babysit.errors import Problem
from babysit.findings.intake import marker
from babysit.git import history, push
from babysit.git.command import GitError
from babysit.github import read
from babysit.github import write as github
from babysit.github.errors import NotFound, Refused
from babysit.pulls import access
from babysit.scope import commits, wording
from babysit.scope.models import Approval, Write
from babysit.scope.table import Ledger


class FateUnknown(Problem):
    pass


@dataclass(frozen=True)
class Writer:
    told: str  # for the history
    send: Callable[[Write], str]  # returns the URL of what it made, if that has one
    find: Callable[[Write], str | None]  # None if it is known not to be there
    prepare: Callable[[Write], int | None] = lambda write: None  # a figure that `find` will need


def _push(write: Write) -> str:
    delivery, snapshot = write.delivery, write.pull.snapshot
    assert delivery and snapshot.head_repository
    approvals = [Approval.objects.get(pk=commit["approval"]) for commit in delivery.commits]
    if commits.build(delivery, approvals)[-1][1] != delivery.tip:
        raise push.PushRefused("The commits came out other than those that were verified. Verify them again.")
    mirror, remote = access.mirror(write.pull), access.remote(snapshot.head_repository)
    push.push(mirror, remote, snapshot.head_branch, delivery.tip, onto=delivery.head)
    if not push.landed(mirror, remote, snapshot.head_branch, delivery.tip):
        raise GitError("The push is not on the branch yet.")
    return ""


def _find_push(write: Write) -> str | None:
    delivery, snapshot = write.delivery, write.pull.snapshot
    assert delivery
    mirror = access.mirror(write.pull, delivery.head, snapshot.head)
    if history.contains(mirror, snapshot.head, delivery.tip):
        return ""
    if not snapshot.head_repository:
        raise FateUnknown("the fork is gone.")
    if push.landed(mirror, access.remote(snapshot.head_repository), snapshot.head_branch, delivery.tip):
        return ""
    if not history.contains(mirror, snapshot.head, delivery.head):
        raise FateUnknown("the branch has since been force-pushed.")
    return None


def _post(write: Write) -> str:
    if url := _find_post(write):
        return url
    pull, approval = write.pull, write.approval
    pushed = {pk: given.commit for given in Ledger.of(pull).pushed for pk in given.findings if pk in approval.findings}
    body = f"{wording.with_commits(approval.text, pushed)}\n\n{marker(write.token)}"
    thread = next((t for t in pull.snapshot.threads if t.id == approval.details.get("thread")), None)
    with access.github() as client:
        if thread:
            return github.reply(client, pull.repository.name, pull.number, thread.comments[0].number, body)
        return github.comment(client, pull.repository.name, pull.number, body)


def _find_post(write: Write) -> str | None:
    return next((c.url for c in write.pull.snapshot.comments if marker(write.token) in c.body), None)


def _resolve(write: Write) -> str:
    thread = write.approval.details["thread"]
    if not all(t.can_resolve for t in write.pull.snapshot.threads if t.id == thread):
        raise Refused("The token's account may not resolve this thread. Ask someone with write access to.")
    with access.github() as client:
        github.resolve(client, thread)
    return ""


def _find_resolve(write: Write) -> str | None:
    still_open = any(t.id == write.approval.details["thread"] and not t.resolved for t in write.pull.snapshot.threads)
    return None if still_open else ""


def _attempt(write: Write) -> int:
    try:
        with access.github() as client:
            return read.run_attempt(client, write.pull.repository.name, write.approval.details["run"])
    except (NotFound, Refused):
        return 0


def _rerun(write: Write) -> str:
    with access.github() as client:
        github.rerun_failed_jobs(client, write.pull.repository.name, write.approval.details["run"])
    return ""


def _find_rerun(write: Write) -> str | None:
    if not write.before or not (attempt := _attempt(write)):
        raise FateUnknown("the workflow run cannot be read.")
    return "" if attempt > write.before else None


def _update_branch(write: Write) -> str:
    with access.github() as client:
        github.update_branch(client, write.pull.repository.name, write.pull.number, write.approval.details["head"])
    return ""


def _find_update(write: Write) -> str | None:
    # A repeat is harmless, since GitHub refuses it once the head has moved.
    return "" if write.pull.head != write.approval.details["head"] else None


def _ask_again(write: Write) -> str:
    if write.approval.text:
        return _post(write)
    with access.github() as client:
        github.request_review(client, write.pull.repository.name, write.pull.number, write.approval.details["login"])
    return ""


def _find_request(write: Write) -> str | None:
    if write.approval.text:
        return _find_post(write)
    login = write.approval.details["login"].removesuffix("[bot]")
    if any(reviewer.login == login for reviewer in write.pull.snapshot.requested_reviewers):
        return ""
    raise FateUnknown("the request is not listed, but it may have been answered already.")


KINDS = {
    "push": Writer("Pushed {commit}: {title}", _push, _find_push),
    "reply": Writer("Replied: {url}", _post, _find_post),
    "resolve": Writer("Resolved the thread.", _resolve, _find_resolve),
    "rerun": Writer("Done: {title}", _rerun, _find_rerun, _attempt),
    "update_branch": Writer("Done: {title}", _update_branch, _find_update),
    "ask_again": Writer("Done: {title}", _ask_again, _find_request),
}
