"""Putting a verified batch on the branch: with git, or through GitHub's API where that has to sign."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from babysit import limits
from babysit.errors import Problem
from babysit.git import history, push
from babysit.git.command import GitError, Remote
from babysit.git.mirror import REGULAR, Mirror
from babysit.github import read
from babysit.github import write as github
from babysit.github.errors import GitHubError, StaleHead
from babysit.pulls import access
from babysit.pulls.models import Pull, Site
from babysit.scope import commits
from babysit.scope.manner import NEEDS_A_KEY, Signing
from babysit.scope.models import Approval, Delivery

if TYPE_CHECKING:
    from babysit.github.client import Client

MOST_THROUGH_THE_API = 20 * limits.MB  # of whole files; Base64 adds a third
NO_WORKFLOWS = (
    "The App {app} may not change workflow files. Download the patch, or give it the permission workflows (write) "
    "at {url}/permissions and accept that on its installation."
)
CHECK_THE_KEY = "Download the patch, or have an admin check the key and its address on the Set-up page, and apply them."


class FateUnknown(Problem):
    pass


def land(pull: Pull, delivery: Delivery, client: "Client") -> None:
    approvals = _approvals(delivery)
    _, tip = commits.build(delivery, approvals)[-1]  # again, since another machine may have verified them
    if tip != delivery.tip:
        raise push.PushRefused("The commits came out other than those that were verified. Withdraw and approve again.")
    match Signing(approvals[0].signing):
        case Signing.GITHUB:
            _through_github(pull, delivery, commits.message(approvals), client)
        case Signing.KEY:
            _with_git(pull, delivery)
            _check_signature(pull, delivery.tip, client)
        case Signing.NONE:
            _with_git(pull, delivery)


def has_landed(pull: Pull, delivery: Delivery) -> bool:
    snapshot = pull.snapshot
    mirror = access.mirror(pull, delivery.head, snapshot.head)
    if history.contains(mirror, snapshot.head, delivery.tip):
        return True
    if not snapshot.head_repository:
        raise FateUnknown("the fork is gone.")
    # The API can lag behind git.
    if push.landed(mirror, _remote(pull), snapshot.head_branch, delivery.tip) or _was_made_by_github(pull, delivery):
        return True
    if not history.contains(mirror, snapshot.head, delivery.head):
        raise FateUnknown("the branch has since been force-pushed.")
    return False


def _with_git(pull: Pull, delivery: Delivery) -> None:
    snapshot = pull.snapshot
    mirror = access.mirror(pull)
    remote = _remote(pull)
    if snapshot.rules.signatures and not history.is_signed(mirror, delivery.tip):
        raise push.PushRefused("Commits must be signed here, and these are not. Withdraw and approve again.")
    try:
        push.push(mirror, remote, snapshot.head_branch, delivery.tip, onto=delivery.head)
    except push.PushRefused as refusal:
        app = access.app_for(snapshot.repository)
        if app and "`workflows` permission" in str(refusal):
            raise push.PushRefused(NO_WORKFLOWS.format(app=app, url=app.settings_url)) from None
        raise
    if not push.landed(mirror, remote, snapshot.head_branch, delivery.tip):
        raise GitError("The push is not on the branch yet.")


def _check_signature(pull: Pull, commit: str, client: "Client") -> None:
    """Where only the base has the rule, GitHub takes a signature that it cannot verify, and then blocks the merge."""
    try:
        objection = read.signature_fault(client, pull.snapshot.head_repository or pull.repository.name, commit)
    except GitHubError:
        return  # the push has been made all the same
    if objection:
        _stop_signing(pull, f"GitHub could not verify the signature of {commit[:7]} ({objection}).", CHECK_THE_KEY)


def _stop_signing(pull: Pull, fault: str, remedy: str) -> None:
    Site.change(signing_fault=f"{fault} {remedy}")
    pull.record(f"{fault} Babysit makes no more commits that need a signature until that is mended.")


def _through_github(pull: Pull, delivery: Delivery, message: str, client: "Client") -> None:
    snapshot = pull.snapshot
    assert snapshot.head_repository
    mirror = access.mirror(pull)
    files = _changed_files(mirror, delivery.head, delivery.tip)
    remote = _remote(pull)  # first, since a failure to get its token would say that nothing was written
    try:
        made = github.commit(client, snapshot.head_repository, snapshot.head_branch, delivery.head, message, files)
    except StaleHead:
        if _was_made_by_github(pull, delivery):  # by an earlier attempt
            return
        raise push.BranchMoved(f"{snapshot.head_branch} moved before the commit.") from None
    mirror.fetch(remote, made, f"refs/heads/{snapshot.head_branch}")
    _adopt(pull, delivery, made)


def _changed_files(mirror: Mirror, old: str, new: str) -> dict[str, bytes | None]:
    """None for one that is deleted."""
    before = mirror.files(old)
    after = mirror.files(new)
    written = {path: entry for path, entry in after.items() if before.get(path) != entry}
    if any(entry.mode != REGULAR for entry in written.values()):
        raise push.PushRefused(f"GitHub signs only changes to plain files. {NEEDS_A_KEY}")
    if sum(entry.size for entry in written.values()) > MOST_THROUGH_THE_API:
        raise push.PushRefused(f"The changed files are too large for GitHub to sign. {NEEDS_A_KEY}")
    files: dict[str, bytes | None] = dict.fromkeys(before.keys() - after.keys())
    return files | {path: mirror.git("cat-file", "blob", entry.blob) for path, entry in written.items()}


def _was_made_by_github(pull: Pull, delivery: Delivery) -> bool:
    """Its id is not known after a lost answer. It is the approved head's child with the verified tree."""
    approvals = _approvals(delivery)
    if approvals[0].signing != Signing.GITHUB:
        return False
    mirror = access.mirror(pull)
    remote = _remote(pull)
    branch = pull.snapshot.head_branch
    tip = push.tip(mirror, remote, branch)
    if not tip:
        return False
    mirror.fetch(remote, tip, f"refs/heads/{branch}")
    _, verified = commits.build(delivery, approvals)[-1]
    for child in history.children(mirror, delivery.head, tip):
        if mirror.tree(child) == mirror.tree(verified):
            _adopt(pull, delivery, child)
            return True
    return False


def _adopt(pull: Pull, delivery: Delivery, made: str) -> None:
    """GitHub's commit takes the place of the one that was built here."""
    mirror = access.mirror(pull)
    if mirror.tree(made) != mirror.tree(delivery.tip):
        pull.record(f"GitHub made {made[:7]} with other content than was verified. Look at it before you merge.")
    if not history.is_signed(mirror, made):
        _stop_signing(pull, f"GitHub did not sign {made[:7]}.", NEEDS_A_KEY)
    delivery.commits = [commit | {"sha": made} for commit in delivery.commits]
    delivery.save(update_fields=["commits"])


def _approvals(delivery: Delivery) -> Sequence[Approval]:
    approvals = Approval.objects.select_related("fix", "grant__person").in_bulk(delivery.members)
    return [approvals[pk] for pk in delivery.members]


def _remote(pull: Pull) -> Remote:
    return access.remote(pull.snapshot.repository, pull.snapshot.head_repository)
