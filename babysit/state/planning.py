"""Every action that the scope table offers: for findings, failed checks, the branch and the reviewers."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from babysit.checks.models import Blame
from babysit.github.values import Snapshot
from babysit.pulls.models import Pull
from babysit.readiness.judging import HeadReview, ReviewState
from babysit.scope import brake, merge_offer, offers, plan
from babysit.scope.actions import Action, ActionKind
from babysit.scope.manner import Manner, Signing
from babysit.scope.offers import WhyUpdate
from babysit.scope.values import Answer, Circumstances, Draft
from babysit.state import asides, follow_ups, messages, pull_jobs
from babysit.state.conflicts import Conflict
from babysit.state.facts import PullFacts
from babysit.state.failures import Failure
from babysit.state.progress import FindingState, Progress, Stage

DCO = re.compile(r"(?i)(?<![a-z])dco(?![a-z])")
UNREAD_REPLY = "A reply in the finding's thread has yet to be read, and may object."


def why_braked(facts: PullFacts, findings: Sequence[FindingState]) -> str:
    """Why work stops for a person, or nothing."""
    pushes = facts.ledger.passes
    size_then = 0
    if facts.release:
        pushes = [pushed_at for pushed_at in pushes if pushed_at > facts.release.at]
        size_then = facts.release.size
    elif facts.head_before_pushes:
        size_then = brake.size(facts.head_before_pushes.changes)
    undone = {commit for state in findings if state.check for commit in state.check.undoes}
    return brake.reason(
        passes=len(pushes),
        size_then=size_then,
        size_now=brake.size(facts.pull.latest_head.changes),
        undoing=not facts.ledger.own_commits.isdisjoint(undone),
    )


def circumstances_of(facts: PullFacts, *, braked: bool) -> Circumstances:
    pull = facts.pull
    return Circumstances(
        changed=frozenset(pull.latest_head.paths),
        protected=tuple(line.strip() for line in pull.protected_paths.splitlines() if line.strip()),
        own_commits=facts.ledger.own_commits,
        can_push=pull.snapshot.can_push and pull.snapshot.head_repository is not None,
        manner=manner_of(facts),
        braked=braked,
        answered=facts.ledger.answered | frozenset(_fixes_told(facts)),
        replies_in=facts.ledger.replies_in,
        unlinked=facts.ledger.unlinked,
    )


def manner_of(facts: PullFacts) -> Manner:
    snapshot = facts.pull.snapshot
    head = facts.pull.latest_head
    signing = Signing.NONE
    if snapshot.rules.signatures:
        signing = Signing.KEY if facts.signer else Signing.GITHUB
    names = [name for check in snapshot.checks for name in (check.name, check.workflow, check.app)]
    names += [check.name for check in snapshot.rules.checks]
    return Manner(
        sender=snapshot.sender,
        is_app=snapshot.viewer_is_app,
        signing=signing,
        signer=facts.signer if signing is Signing.KEY else "",
        signing_fault=facts.signing_fault,
        signs_off=head.signed_off or any(map(DCO.search, names)),
        is_conventional=head.conventional,
    )


def actions(
    facts: PullFacts,
    circumstances: Circumstances,
    findings: Sequence[FindingState],
    answers: Sequence[Answer],
    failures: Sequence[Failure],
    reviews: Sequence[HeadReview],
    conflict: Conflict | None,
) -> list[Action]:
    snapshot = facts.pull.snapshot
    in_question = pull_jobs.with_unread_replies(findings)
    planned = [_wary(action, in_question) for action in plan.plan(_drafts(findings), answers, circumstances)]
    set_aside = asides.by_thread(facts)
    planned = [asides.shown_with(action, set_aside) for action in planned]
    reworded = messages.rewordings(findings, facts.ledger)
    approvals = {approval.digest: approval for approval in facts.ledger.approvals}
    planned = [messages.with_subjects(action, reworded, approvals) for action in planned]
    planned += follow_ups.of(findings, facts.ledger)
    drafted = [failure for failure in failures if failure.stage is Stage.DRAFTED]
    planned += [plan.commit(failure.key, _draft(failure), circumstances) for failure in drafted]
    planned += _catching_up(facts.pull, findings, failures, conflict, circumstances)
    if not any(map(_moves_the_head, planned)):  # a new head has its checks run anyway
        flaky = [check for failure in failures if failure.blame is Blame.FLAKY for check in failure.checks]
        planned += offers.reruns(flaky, snapshot.head, done=facts.ledger.reruns(snapshot.head))
    pushed = {state.finding.pk for state in findings if state.facts.pushes}
    heeded = {answer.source.author for answer in answers if answer.finding in pushed}
    for review in reviews:
        if _may_ask_again(review, snapshot, heeded, circumstances):
            who = review.reviewer
            command = who.bot.review_command if who.bot else ""
            planned.append(offers.ask_again(who.key, who.name, command, snapshot.head))
    return planned


def _wary(action: Action, in_question: set[int]) -> Action:
    if in_question.isdisjoint(action.findings):
        return action
    return replace(action, routine=False, warnings=(*action.warnings, UNREAD_REPLY))


def _fixes_told(facts: PullFacts) -> Iterator[str]:
    """A split or a merge numbers a finding's fixes anew. A claim that was told of one is not told again."""
    told_at = facts.ledger.told_of_a_fix
    for finding in facts.findings:
        for number, push in enumerate(finding.pushes, 1):
            for claim in finding.claims:
                if push.done_at and claim.pk in told_at and told_at[claim.pk] > push.done_at:
                    yield plan.part(claim.pk, f"fix {number}")


def _drafts(findings: Sequence[FindingState]) -> dict[int, Draft]:
    return {
        state.finding.pk: replace(
            _draft(state), confirmed=state.is_confirmed, nth=len(state.facts.pushes) + 1, drafts=len(state.facts.fixes)
        )
        for state in findings
        if state.stage is Stage.DRAFTED
    }


def _draft(drafted: Progress) -> Draft:
    fix = drafted.fix
    assert fix and drafted.check
    proven = fix.proof_id is not None
    return Draft(fix=fix.pk, message=fix.message, patch=fix.patch, proven=proven, undoes=tuple(drafted.check.undoes))


def _catching_up(
    pull: Pull,
    findings: Sequence[FindingState],
    failures: Sequence[Failure],
    conflict: Conflict | None,
    circumstances: Circumstances,
) -> Iterator[Action]:
    """With the base. GitHub can do that itself only where there is no conflict."""
    if conflict:
        if conflict.merge:
            yield merge_offer.action(conflict.merge, pull.snapshot, circumstances)
    elif why := _why_update(pull, findings, failures):
        yield offers.update_branch(pull.snapshot, why, can_push=circumstances.can_push)


def _why_update(pull: Pull, findings: Sequence[FindingState], failures: Sequence[Failure]) -> WhyUpdate | None:
    snapshot = pull.snapshot
    if any(failure.blame is Blame.STALE_BASE for failure in failures):
        return WhyUpdate.FAILED_CHECK
    if snapshot.merge_state == "BEHIND":
        return WhyUpdate.RULE
    if any(each.stage is Stage.DRAFTED for each in (*findings, *failures)):  # its push would void this one's approval
        return None
    follows_a_layer = bool(snapshot.stack.below) or any(state.awaits_its_base for state in findings)
    is_behind = pull.latest_head.merge_base != snapshot.base
    return WhyUpdate.STACK if follows_a_layer and is_behind else None


def _moves_the_head(action: Action) -> bool:
    is_expected = not action.impossible and not action.optional
    return is_expected and action.kind in (ActionKind.COMMIT, ActionKind.UPDATE_BRANCH)


def _may_ask_again(
    review: HeadReview, snapshot: Snapshot, heeded: Collection[str], circumstances: Circumstances
) -> bool:
    """One that gave no review; or, after Babysit's push, one whose claims were `heeded` and who has not looked."""
    if review.state in (ReviewState.STOPPED, ReviewState.MISSING):
        return True
    login = review.reviewer.author.login
    is_asked_already = any(author.login == login for author in snapshot.requested_reviewers)
    can_be_asked = login not in (snapshot.viewer, "ghost") and not is_asked_already
    has_not_seen_our_push = snapshot.head in circumstances.own_commits and not review.reviewer.outputs
    return login in heeded and has_not_seen_our_push and can_be_asked
