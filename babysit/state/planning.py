"""Every action that the scope table offers: for findings, failed checks, the branch and the reviewers."""

from collections.abc import Iterator, Sequence

from babysit.github.values import Snapshot
from babysit.readiness.judging import HeadReview
from babysit.readiness.reviewers import Reviewer
from babysit.scope import offers, plan
from babysit.scope.table import Ledger
from babysit.scope.values import Action, Entry, Setting
from babysit.state import entries
from babysit.state.failures import Failure


def actions(
    snapshot: Snapshot,
    listed: Sequence[Entry],
    failures: Sequence[Failure],
    reviews: Sequence[HeadReview],
    setting: Setting,
    ledger: Ledger,
) -> list[Action]:
    planned = [*plan.plan(listed, setting), *_mending(snapshot, failures, setting)]
    pushes = (a for a in planned if a.kind in ("commit", "update_branch") and not a.impossible and not a.optional)
    if not any(pushes):  # a push would replace the head, and run its checks anyway
        flaky = [check for failure in failures if failure.verdict == "flaky" for check in failure.checks]
        planned += offers.reruns(flaky, snapshot.head, done=ledger.reruns(snapshot.head))
    reviewers = (review.reviewer for review in reviews if _may_ask_again(review, snapshot, listed, setting))
    return [*planned, *(offers.ask_again(who.key, who.name, _command(who), snapshot.head) for who in reviewers)]


def _mending(snapshot: Snapshot, failures: Sequence[Failure], setting: Setting) -> Iterator[Action]:
    for failure in failures:
        if draft := entries.draft(failure.standing):
            yield plan.commit(failure.key, draft, setting)
    stale = any(failure.verdict == "stale_base" for failure in failures)
    if stale or snapshot.merge_state == "BEHIND":
        yield offers.update_branch(snapshot.head, snapshot.base_branch, mends_a_check=stale, can_push=setting.can_push)


def _may_ask_again(review: HeadReview, snapshot: Snapshot, listed: Sequence[Entry], setting: Setting) -> bool:
    """One that gave no review; or, after Babysit's push, one whose claims were fixed and who has not looked."""
    login = review.reviewer.author.login
    if review.state in ("stopped", "missing"):
        return True
    busy = {snapshot.viewer, "ghost", *(author.login for author in snapshot.requested_reviewers)}
    answered = any(source.author == login for entry in listed if entry.pushes for source in entry.sources)
    return snapshot.head in setting.own_commits and answered and not review.reviewer.outputs and login not in busy


def _command(who: Reviewer) -> str:
    return who.bot.review_command if who.bot else ""
