"""What people do to a finding. Each returns what to tell the person, or raises a Problem.

`seen_round` is the finding's round on the page that they acted on, if that page gave one.
"""

import contextlib
from collections.abc import Iterator, Mapping
from typing import assert_never

from django.contrib.auth.models import User

from babysit.agents.questions import RoleName
from babysit.cycle import feedback
from babysit.errors import Problem
from babysit.findings import coverage, placing
from babysit.findings.models import Decision, Finding
from babysit.outcomes import Outcome
from babysit.proofs import prove, shared
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.state.loading import overview_of
from babysit.state.progress import FindingState
from babysit.text import count

MOVED_ON = "The finding's claims changed after you opened the page. Read it again."
RETRIABLE = (RoleName.INVESTIGATE, RoleName.PROVE, RoleName.FIX)


def decide(
    finding: Finding, person: User, seen_round: int | None, kind: Decision.Kind, reason: str, logged_as: str
) -> str:
    with _changing(finding, seen_round):
        _check_reason(kind, reason)
        return _decide(finding, overview_of(finding.pull).finding(finding.pk), person, kind, reason, logged_as)


def decide_many(pull: Pull, person: User, seen_rounds: Mapping[int, int], kind: Decision.Kind, reason: str) -> str:
    """All of these findings, or none."""
    if not seen_rounds:
        raise Problem("Select some findings first.")
    _check_reason(kind, reason)
    with changing(pull) as pull:
        overview = overview_of(pull)
        for pk, seen_round in seen_rounds.items():
            state = overview.finding(pk)
            if not state or state.finding.round != seen_round or state.decision or state.outcome is Outcome.FIXED:
                raise Problem(f"Nothing was decided, because finding {pk} has moved on. Look at it again.")
            state.finding.pull = pull
            _decide(state.finding, state, person, kind, reason, "")
    return f"{kind.capitalize()} {count(len(seen_rounds), 'finding')}."


def retry(finding: Finding, person: User, seen_round: int | None, role: RoleName, hint: str) -> str:
    with _changing(finding, seen_round):
        if role is not RoleName.FIX and not finding.claims.live().exists():
            raise Problem("Its claims are withdrawn, so no agent can look at them. Edit the proof, or decide.")
        state = overview_of(finding.pull).finding(finding.pk)
        seen = state.proof.pk if state and state.proof else None
        # The hint alone has a proof made again, since no proof from before it counts.
        finding.hints.create(role=role, text=hint, proof=seen, person=person)
        if role is RoleName.INVESTIGATE:
            finding.reopen(f"{person} asked for another investigation.", person)
        elif role is RoleName.FIX:
            finding.fixes.filter(sent_back="").update(sent_back=f"{person} sent it back.")
        finding.pull.record(f"Asked to {role} again. {hint}".strip(), by=person, finding=finding.pk)
    return "It will be tried again."


def split(finding: Finding, person: User, seen_round: int | None, claim: int | None) -> str:
    with _changing(finding, seen_round):
        leaving = [each for each in finding.claims.live() if each.pk == claim]
        if not leaving:
            raise Problem("That claim is no longer part of this finding.")
        new = placing.split(leaving, person, pin=True)
        finding.reopen("It was split.", person)
    return f"That claim is now finding {new.pk}."


def merge(finding: Finding, person: User, seen_round: int | None, other: Finding) -> str:
    with _changing(finding, seen_round):
        placing.merge(finding, other, person, pin=True)
    return f"Merged finding {other.pk} into this one."


def assign(finding: Finding, person: User, seen_round: int | None, proof: int | None, fix: int | None) -> str:
    """Say that evidence which covers both sides of a split is about this one."""
    with _changing(finding, seen_round):
        if fix:
            shared.assign_fix(finding, fix)
        else:
            shared.assign_proof(finding, proof)
        told = f"Said that {'the fix' if fix else 'the proof'} from before the split is about this finding alone."
        finding.pull.record(told, by=person, finding=finding.pk)
    return told


def write_proof(finding: Finding, person: User, written: prove.Result) -> str:
    """A worker runs it, since that can take minutes."""
    proof = prove.build(finding, finding.pull.head, written, person)
    objection = prove.overwritten(proof, finding.pull.head)
    if objection:
        raise Problem(objection)
    with changing(finding.pull) as pull:
        finding.take_as_claimed()
        proof.save()
        pull.record("Wrote a proof.", by=person, finding=finding.pk)
    return "Saved. The engine runs it now."


@contextlib.contextmanager
def _changing(finding: Finding, seen_round: int | None) -> Iterator[None]:
    with changing(finding.pull) as pull:
        finding.refresh_from_db()
        finding.pull = pull
        if seen_round is not None and seen_round != finding.round:
            raise Problem(MOVED_ON)
        finding.take_as_claimed()
        yield


def _check_reason(kind: Decision.Kind, reason: str) -> None:
    if kind is Decision.Kind.DISMISS and not reason:
        raise Problem("Give a reason for dismissing it. The reviewer is told, once you approve the reply.")


def _decide(
    finding: Finding, state: FindingState | None, person: User, kind: Decision.Kind, reason: str, logged_as: str
) -> str:
    if kind is Decision.Kind.UNDO:
        finding.feedback.all().delete()
    elif state:
        feedback.log_decision(state, kind, reason, logged_as)
    covers = _in_question(state) if state and kind is not Decision.Kind.UNDO else None
    if state and kind in (Decision.Kind.UNDO, Decision.Kind.FIX) and _has_unheard_replies(state):
        finding.reopen("A bot replied while the decision stood.", person)
    finding.decisions.create(round=finding.round, kind=kind, reason=reason, covers=covers, person=person)
    told, outcome = _account_of(kind)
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


def _account_of(kind: Decision.Kind) -> tuple[str, Outcome | None]:
    match kind:
        case Decision.Kind.DISMISS:
            return "Dismissed.", Outcome.DISMISSED
        case Decision.Kind.DEFER:
            return "Deferred.", Outcome.DEFERRED
        case Decision.Kind.FIX:
            return "Asked for a fix without a proof.", None
        case Decision.Kind.UNDO:
            return "Undid the decision.", None
        case _:
            assert_never(kind)
