"""What people do on the authorization page. Grants are made here, and only the console's views may call this."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from django.contrib.auth.models import User

from babysit.cycle import activity, lately, openings, staleness, tasks, vetting
from babysit.cycle.feedback import LogLine
from babysit.errors import Problem
from babysit.learning import log
from babysit.proofs.models import Fix
from babysit.pulls.changes import changing, changing_all
from babysit.pulls.models import Pull
from babysit.scope import approvers, brake, grants, voices
from babysit.scope.actions import Action, ActionKind, Commit
from babysit.scope.models import Approval, Delivery, Grant
from babysit.state import messages
from babysit.state.loading import overview_of
from babysit.state.needs import TaskKind
from babysit.state.overview import Overview
from babysit.state.progress import Stage
from babysit.text import count

TRYING_AGAIN = "Trying again:"
REQUOTED = "The reply quotes the edited commit message in place of the draft's."


@dataclass(frozen=True)
class Granted:
    actions: list[Action]
    texts: dict[str, str]  # of every ticked action, by its digest, as they will be written


def approve(
    overview: Overview,
    person: User,
    texts: Mapping[str, str],
    logged: Mapping[int, LogLine],
    shared_subject: str = "",
    in_own_name: Collection[str] = (),
) -> Granted:
    """Call inside the `changing` that gave this overview, so that what is granted is what was checked.

    `texts` are by the digests of the ticked actions, and `in_own_name` are digests too.
    """
    pull = overview.pull
    activity.check_working(pull)
    final = _as_granted(overview, texts)
    planned = {action.digest: action for action in overview.table.actions}
    retitled = replace(overview.table, actions=[_retitled(action, texts) for action in planned.values()])
    approved = grants.approve(pull, retitled, person, final, shared_subject, in_own_name)
    granted = [planned[action.digest] for action in approved]
    for action in granted:
        if final[action.digest] != texts[action.digest]:
            pull.record(REQUOTED, by=person, finding=action.findings[0])
    decided = {finding for action in granted for finding in action.findings}
    lines = [(state.finding, logged[state.finding.pk]) for state in overview.findings if state.finding.pk in decided]
    log.record_all([log.Entry(finding, line.verdict, line.rationale) for finding, line in lines])
    tasks.hurry(pull.tasks.filter(kind=TaskKind.DELIVER))
    return Granted(granted, final)


def _as_granted(overview: Overview, texts: Mapping[str, str]) -> dict[str, str]:
    """The same texts, but a reply that quotes a draft's subject has the subject that the person gave its commit."""
    ticked = [action for action in overview.table.undecided if action.digest in texts]
    fixes = {fix.pk: fix for fix in overview.facts.fixes}
    reworded = messages.rewordings(overview.findings, overview.ledger)
    for action in ticked:
        if isinstance(action.terms, Commit) and action.findings:
            rewording = messages.rewording(action.findings[0], fixes[action.terms.fix], texts[action.digest])
            reworded += [rewording] if rewording else []
    replies = [action for action in ticked if action.kind is ActionKind.REPLY]
    return {**texts, **{reply.digest: messages.requoted(texts[reply.digest], reply, reworded) for reply in replies}}


def grant_standing(pull: Pull, person: User, passes: int, *, signs_off: bool = False) -> str:
    vetting.before_approving(person, pull.repository)
    with changing(pull) as pull:
        activity.check_working(pull)
        overview = overview_of(pull)
        standing = overview.ledger.standing_grant
        if standing and standing.person != person and overview.ledger.passes_left:
            given = f"{standing.person} gave it {lately.ago(standing.at)}."
            raise Problem(f"There is a standing grant already. {given} Revoke that first.")
        manner = overview.table.manner
        author = voices.of(person, manner).author if signs_off else ""
        if signs_off and not author:
            raise Problem(voices.NO_AUTHOR)
        grants.grant_standing(pull, person, passes, author)
    if pull.head and pull.snapshot.auto_merge:
        return "Granted. It is suspended while auto-merge is armed."
    if overview.brake and overview.table.proposes_commits:
        return f"Granted. It is suspended until you let the work go on. {overview.brake}"
    if manner.signs_off and not signs_off:
        return "Granted, for replies and re-runs. Commits still wait for someone to sign them off."
    return "Routine work now goes ahead without asking."


def revoke(pull: Pull, person: User) -> str:
    with changing(pull):
        if not pull.grants.filter(passes__isnull=False, revoked_at=None).exists():
            revoked = lately.did(lately.recorded(pull, staleness.REVOKED), "revoked the last one")
            raise Problem(lately.joined("There is no standing grant to revoke.", revoked))
        grants.revoke(pull.grants.all(), person)
    return staleness.REVOKED


def end_grants_of(person: User, by: User) -> None:
    """Their standing grants, and what they approved that has not been sent."""
    theirs = Grant.objects.filter(person=person)
    with changing_all(Pull.objects.filter(pk__in=theirs.values("pull"))):
        grants.revoke(theirs, by)
        for approval in Approval.objects.filter(grant__person=person, withdrawn=False, done_at=None):
            _withdraw(approval, by, declined=False)


def withdraw(pull: Pull, person: User, approval: int | None) -> str:
    with changing(pull):
        chosen = pull.approvals.filter(pk=approval or 0).first()
        if not chosen:
            raise Problem("There is no such approval. Look at the page again.")
        staleness.refuse(staleness.of_withdrawn(chosen))
        if chosen.done_at:
            raise Problem(f"That has been sent already, so it cannot be withdrawn. {lately.sent(chosen)}")
        if not _withdraw(chosen, person, declined=True):
            under_way = f"That is being sent right now, as approved by {chosen.grant.person}"
            raise Problem(f"{under_way}, so it cannot be withdrawn.")
        replies = sum(_withdraw(reply, person, declined=False) for reply in _quoting(chosen))
    told = f"{staleness.WITHDREW} {chosen.title}"
    return f"{told} (and {count(replies, 'reply', 'replies')} quoting that message)" if replies else told


def retry(pull: Pull, person: User, approval: Approval) -> str:
    """All that is held for the same reason goes again."""
    with _changing_as(person, pull, approvers.for_access) as pull:
        approval.refresh_from_db()
        staleness.refuse(staleness.of_withdrawn(approval))
        if not approval.held:
            tried = lately.did(lately.recorded(pull, TRYING_AGAIN), "had it tried again")
            sent = lately.sent(approval) if approval.done_at else ""
            raise Problem(lately.joined("That is not held any more.", tried, sent))
        is_planned = approval.digest in overview_of(pull).table.approvals
        if not is_planned and not approval.done_at:  # of a posted reply, it is the resolve that is held
            last = lately.quoted(lately.recorded(pull, finding=approval.first_finding))
            raise Problem(lately.joined("That is no longer to be sent.", last))
        pull.approvals.filter(held=approval.held).update(held="")
        return pull.tell(f"{TRYING_AGAIN} {approval.title}", person)


def push_anyway(pull: Pull, person: User, delivery: int | None) -> str:
    with _changing_as(person, pull, approvers.objection) as pull:
        batch = _held_batch(pull, delivery)
        batch.accepted_by = person
        batch.save(update_fields=["accepted_by"])
        return pull.tell(staleness.PUSH_ANYWAY, person)


def verify_again(pull: Pull, person: User, delivery: int | None) -> str:
    with changing(pull) as pull:
        activity.check_working(pull)
        batch = _held_batch(pull, delivery)
        batch.discarded = True
        batch.save(update_fields=["discarded"])
        return pull.tell(staleness.VERIFY_AGAIN, person)


def release_brake(pull: Pull, person: User) -> str:
    with _changing_as(person, pull, approvers.for_access) as pull:
        if not overview_of(pull).brake:
            last = pull.releases.last()
            released = f"{last.person} let it go on {lately.ago(last.at)}." if last else ""
            raise Problem(lately.joined("The work is not stopped.", released))
        pull.releases.create(person=person, size=brake.size(pull.latest_head.changes))
        told = pull.tell("Let the work go on past the brake.", person)
        still = overview_of(pull).brake
    return f"{told} One stop remains, which only approving or deciding clears. {still}" if still else told


def send_back(fix: Fix, person: User, note: str) -> str:
    with changing(fix.pull) as pull:
        fix.refresh_from_db()
        staleness.refuse(staleness.of_draft(overview_of(pull), fix))
        fix.sent_back = f"{person} sent it back. {note}".strip()
        fix.save(update_fields=["sent_back"])
        openings.withdraw(pull.jobs.filter(about__replaces=fix.pk))  # it has not seen the note
        pull.record(f"{staleness.SENT_BACK} {note}".strip(), by=person, finding=fix.finding_id)
        holder = staleness.holder_of(overview_of(pull), fix)
        if not holder or holder.stage is not Stage.FIX:
            return f"{staleness.SENT_BACK} That draft will not be offered again."
        return f"{staleness.SENT_BACK} {activity.promising(pull, 'It will be drafted again.')}"


@contextlib.contextmanager
def _changing_as(person: User, pull: Pull, objection: Callable[[Pull, User], str]) -> Iterator[Pull]:
    """For what lets a held write go out. GitHub is asked about the person's access before the lock is taken."""
    vetting.before_approving(person, pull.repository)
    with changing(pull) as current:
        activity.check_working(current)
        staleness.refuse(objection(current, person))
        yield current


def _retitled(action: Action, texts: Mapping[str, str]) -> Action:
    """The title is no part of the digest."""
    subject = messages.subject(texts.get(action.digest, "")) if action.kind is ActionKind.COMMIT else ""
    return replace(action, title=subject) if subject else action


def _withdraw(approval: Approval, person: User, *, declined: bool) -> bool:
    """False if it may have been sent."""
    if not grants.withdraw(Approval.objects.filter(pk=approval.pk), declined=declined):
        return False
    approval.pull.record(f"{staleness.WITHDREW} {approval.title}", by=person, finding=approval.first_finding)
    return True


def _quoting(commit: Approval) -> list[Approval]:
    """The unsent replies that quote a commit's edited subject. Its next approval may give it another."""
    finding = commit.first_finding
    rewording = messages.rewording(finding, commit.fix, commit.text) if finding and commit.fix else None
    if not rewording:
        return []
    unsent = commit.pull.approvals.filter(kind=ActionKind.REPLY, withdrawn=False, done_at=None)
    return [reply for reply in unsent if finding in reply.findings and rewording.new in reply.text]


def _held_batch(pull: Pull, seen: int | None) -> Delivery:
    batch = overview_of(pull).schedule.batch
    if not batch or batch.pk != seen or batch.may_push:
        cause = staleness.of_batch(pull, pull.deliveries.filter(pk=seen or 0).first())
        raise Problem(lately.joined("That batch is no longer held.", cause))
    return batch
