"""What people do to a finding. Each returns what to tell the person, or raises a Problem.

`seen_round` is the finding's round on the page that they acted on, if that page gave one. `seen_decision` is likewise
the decision that stood there, and 0 for none.
"""

import contextlib
from collections.abc import Iterator, Mapping
from typing import assert_never

from django.contrib.auth.models import User

from babysit.agents.questions import RoleName
from babysit.cycle import activity, feedback, lately, staleness
from babysit.errors import Problem
from babysit.findings import coverage, placing
from babysit.findings.models import Decision, Finding
from babysit.outcomes import Outcome
from babysit.proofs import prove, shared
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.state.loading import overview_of
from babysit.state.progress import FindingState, Stage
from babysit.text import count, one_line

RETRIABLE = (RoleName.INVESTIGATE, RoleName.PROVE, RoleName.FIX)


def decide(
    finding: Finding,
    person: User,
    seen_round: int | None,
    kind: Decision.Kind,
    reason: str,
    logged_as: str,
    *,
    seen_decision: int | None = None,
) -> str:
    with _changing(finding, seen_round, seen_decision) as state:
        staleness.refuse(staleness.of_finding(finding, state))
        assert state
        if kind is Decision.Kind.UNDO:
            _check_undoable(state)
        elif state.decision and state.decision.pk != seen_decision:
            _check_replaceable(state.decision, person, kind, reason)
        _check_reason(kind, reason)
        return _decide(finding, state, person, kind, reason, logged_as)


def decide_many(pull: Pull, person: User, seen_rounds: Mapping[int, int], kind: Decision.Kind, reason: str) -> str:
    """All of these findings, or none."""
    if not seen_rounds:
        raise Problem("Select some findings first.")
    _check_reason(kind, reason)
    with changing(pull) as pull:
        activity.check_watched(pull)
        overview = overview_of(pull)
        findings = {facts.finding.pk: facts.finding for facts in overview.facts.findings}
        for pk, seen_round in seen_rounds.items():
            if pk not in findings:
                raise Problem(f"Nothing was decided, because {pull} has no finding {pk}.")
            finding = findings[pk]
            state = overview.finding(pk)
            decided = lately.decided(state.decision) if state and state.decision else ""
            moved = staleness.of_finding(finding, state) or staleness.of_round(finding, seen_round) or decided
            if moved:
                raise Problem(f"Nothing was decided, because “{one_line(finding.title, 80)}” has moved on. {moved}")
            assert state
            _decide(finding, state, person, kind, reason, "")
    return f"{kind.capitalize()} {count(len(seen_rounds), 'finding')}."


def retry(
    finding: Finding,
    person: User,
    seen_round: int | None,
    role: RoleName,
    hint: str,
    *,
    seen_decision: int | None = None,
    seen_fix: int | None = None,
) -> str:
    with _changing(finding, seen_round, seen_decision) as state:
        pull = finding.pull
        activity.check_working(pull)
        staleness.refuse(staleness.of_finding(finding, state))
        assert state
        if role is not RoleName.FIX and not state.facts.claims:
            raise Problem("Its claims are withdrawn, so no agent can look at them. Edit the proof, or decide.")
        if role is RoleName.FIX and seen_fix and state.fix and state.fix.pk != seen_fix:
            drafted = lately.quoted(lately.recorded(pull, staleness.DRAFTED, finding=finding.pk))
            raise Problem(lately.joined("It has another draft by now. Read that first.", drafted))
        seen = state.proof.pk if state.proof else None
        # The hint alone has a proof made again, since no proof from before it counts.
        finding.hints.create(role=role, text=hint, proof=seen, person=person)
        if role is RoleName.INVESTIGATE:
            finding.reopen(f"{person} asked for another investigation.", person)
        elif role is RoleName.FIX:
            finding.fixes.filter(sent_back="").update(sent_back=f"{person} sent it back. {hint}".strip())
        pull.record(f"Asked to {role} again. {hint}".strip(), by=person, finding=finding.pk)
        return _what_follows(overview_of(pull).finding(finding.pk), role)


def split(
    finding: Finding, person: User, seen_round: int | None, claim: int | None, *, seen_decision: int | None = None
) -> str:
    with _changing(finding, seen_round, seen_decision):
        leaving = [each for each in finding.claims.live() if each.pk == claim]
        if not leaving:
            last = lately.quoted(lately.recorded(finding.pull, finding=finding.pk))
            raise Problem(lately.joined("That claim is no longer part of this finding.", last))
        new = placing.split(leaving, person, pin=True)
        finding.reopen("It was split.", person)
    return f"That claim is now finding {new.pk}."


def merge(
    finding: Finding, person: User, seen_round: int | None, other: Finding, *, seen_decision: int | None = None
) -> str:
    with _changing(finding, seen_round, seen_decision):
        other.refresh_from_db()
        for each in (finding, other):
            if not each.claims.exists():
                merged = lately.quoted(lately.recorded(finding.pull, "Merged into", finding=each.pk))
                raise Problem(lately.joined(f"Finding {each.pk} has been merged into another already.", merged))
        placing.merge(finding, other, person, pin=True)
    return f"Merged finding {other.pk} into this one."


def assign(finding: Finding, person: User, seen_round: int | None, proof: int | None, fix: int | None) -> str:
    """Say that evidence which covers both sides of a split is about this one."""
    opening = f"Said that {'the fix' if fix else 'the proof'} from before the split"
    with _changing(finding, seen_round, None):
        try:
            if fix:
                shared.assign_fix(finding, fix)
            else:
                shared.assign_proof(finding, proof)
        except Problem as problem:
            said = lately.did(lately.recorded(finding.pull, opening), "said which finding it is about")
            raise Problem(lately.joined(str(problem), said)) from None
        told = f"{opening} is about this finding alone."
        finding.pull.record(told, by=person, finding=finding.pk)
    return told


def write_proof(finding: Finding, person: User, written: prove.Result) -> str:
    """A worker runs it, since that can take minutes."""
    proof = prove.build(finding, finding.pull.head, written, person)
    objection = prove.overwritten(proof, finding.pull.head)
    if objection:
        raise Problem(objection)
    with changing(finding.pull) as pull:
        activity.check_watched(pull)
        finding.take_as_claimed()
        proof.save()
        pull.record("Wrote a proof.", by=person, finding=finding.pk)
        state = overview_of(pull).finding(finding.pk)
        if state and state.decision and not state.need:
            return f"Saved. It is not run while a decision stands. {lately.decided(state.decision)}"
        return f"Saved. {activity.promising(pull, 'The engine runs it.')}"


@contextlib.contextmanager
def _changing(finding: Finding, seen_round: int | None, seen_decision: int | None) -> Iterator[FindingState | None]:
    with changing(finding.pull) as pull:
        activity.check_watched(pull)
        finding.refresh_from_db()
        finding.pull = pull
        staleness.refuse(staleness.of_round(finding, seen_round))
        finding.take_as_claimed()
        state = overview_of(pull).finding(finding.pk)
        staleness.refuse(staleness.of_decision(state, seen_decision))
        yield state


def _check_undoable(state: FindingState) -> None:
    if not state.facts.decision:
        in_this_round = [each for each in state.facts.decisions if each.round == state.finding.round]
        undone = lately.decided(in_this_round[-1]) if in_this_round else ""
        raise Problem(lately.joined("There is no decision to undo.", undone))


def _check_replaceable(standing: Decision, person: User, kind: Decision.Kind, reason: str) -> None:
    """People may change their own minds."""
    is_a_repeat = (standing.kind, standing.reason) == (kind, reason)
    if standing.person != person or is_a_repeat:
        raise Problem(f"It is decided already. {lately.decided(standing)}")


def _what_follows(state: FindingState | None, role: RoleName) -> str:
    if state and state.need:
        return "It will be tried again."
    if state and state.decision:
        return f"Noted, but nothing is tried again while a decision stands. {lately.decided(state.decision)}"
    return f"Noted, but as the finding stands there is nothing to {role}."


def _check_reason(kind: Decision.Kind, reason: str) -> None:
    if kind is Decision.Kind.DISMISS and not reason:
        raise Problem("Give a reason for dismissing it. The reviewer is told, once you approve the reply.")


def _decide(
    finding: Finding, state: FindingState, person: User, kind: Decision.Kind, reason: str, logged_as: str
) -> str:
    if kind is Decision.Kind.UNDO:
        finding.feedback.all().delete()
    else:
        feedback.log_decision(state, kind, reason, logged_as)
    covers = _in_question(state) if kind is not Decision.Kind.UNDO else None
    if kind in (Decision.Kind.UNDO, Decision.Kind.FIX) and _has_unheard_replies(state):
        finding.reopen("A bot replied while the decision stood.", person)
    finding.decisions.create(round=finding.round, kind=kind, reason=reason, covers=covers, person=person)
    told, outcome = _account_of(kind, state)
    finding.pull.record(f"{told} {reason}".strip(), by=person, finding=finding.pk, outcome=outcome)
    return told


def _has_unheard_replies(state: FindingState) -> bool:
    """A bot's reply reopens nothing that a person has put aside, so no investigation has seen it."""
    decisions = [each for each in state.facts.decisions if each.round == state.finding.round]
    replies = [claim for claim in state.facts.claims if claim.is_reply]
    return bool(decisions) and any(reply.created_at > decisions[0].at for reply in replies)


def _in_question(state: FindingState) -> list[int]:
    """The claims that a decision is about: all but those that are fixed, and any of the bug that is shown."""
    fixed = [claim for claim in state.facts.claims if state.outcome_of(claim) is Outcome.FIXED]
    covered = set(coverage.of(claim for claim in state.facts.claims if claim not in fixed))
    if state.covers and not state.push:
        covered |= state.covers - {claim.pk for claim in fixed}
    return sorted(covered)


def _account_of(kind: Decision.Kind, state: FindingState) -> tuple[str, Outcome | None]:
    match kind:
        case Decision.Kind.DISMISS:
            return "Dismissed.", Outcome.DISMISSED
        case Decision.Kind.DEFER:
            return "Deferred.", Outcome.DEFERRED
        case Decision.Kind.FIX if state.stage is Stage.BELOW:
            return "Asked for the fix to be made on this branch.", None
        case Decision.Kind.FIX:
            return "Asked for a fix without a proof.", None
        case Decision.Kind.UNDO:
            return "Undid the decision.", None
        case _:
            assert_never(kind)
