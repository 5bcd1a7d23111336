"""A finding's state in words, for the console and the reports. What goes to GitHub is in `scope.statements`."""

from typing import assert_never

from babysit.outcomes import Outcome
from babysit.proofs.models import Verdict
from babysit.proofs.observing import Says
from babysit.scope.table import Table
from babysit.state.needs import JobNeed
from babysit.state.progress import FindingState, Stage
from babysit.text import sentence

ON_BASE: dict[str, str] = {Says.FAILS: " It fails on the base too.", Says.PASSES: " This pull request introduced it."}
WITHDRAWN = "Its claim is withdrawn, but the bug stays open until the proof passes or a person decides."


def summary(state: FindingState) -> str:
    """The verdict and its evidence, in a line."""
    claims = state.facts.claims
    others = [claim for claim in claims if state.outcome_of(claim) is not state.outcome]
    if others and len(others) < len(claims):
        return f"{_summary(state)} That is for {len(claims) - len(others)} of its {len(claims)} claims."
    return _summary(state)


def _summary(state: FindingState) -> str:
    if state.why:
        return state.why
    match state.outcome:
        case Outcome.PENDING:
            return f"It has yet to {to_do(state.stage)}."
        case Outcome.FIXED:
            return _fixed(state)
        case Outcome.DISMISSED | Outcome.DEFERRED:
            decision = state.decision
            assert decision
            return f"{state.outcome.capitalize()} by {decision.person}. {decision.reason}".strip()
        case Outcome.REPRODUCED | Outcome.NOT_REPRODUCED | Outcome.ALREADY_FIXED | Outcome.UNABLE:
            return _what_ran(state)
        case Outcome.SKIP | Outcome.DISAGREE | Outcome.UNSURE | Outcome.CONFIRMED | Outcome.REQUEST:
            return _what_was_read(state)
        case _:
            assert_never(state.outcome)


def grade(state: FindingState) -> str:
    """What its outcome rests on. Empty for a judgment, a decision, or what could not be checked."""
    is_shown_by_a_run = state.outcome in (Outcome.REPRODUCED, Outcome.NOT_REPRODUCED, Outcome.ALREADY_FIXED)
    if state.proof and (is_shown_by_a_run or state.outcome is Outcome.FIXED):
        return "run"
    rests_on = state.basis.verdict if state.outcome is Outcome.FIXED and state.basis else state.outcome
    if rests_on == Outcome.CONFIRMED:
        return "read"
    return "asked" if rests_on == Outcome.REQUEST else ""


def to_do(stage: Stage) -> str:
    """Completes "It has yet to …". Empty where neither an agent nor the engine has anything to do."""
    match stage:
        case Stage.GROUP:
            return "be read for what it asks"
        case Stage.INVESTIGATE:
            return "be investigated"
        case Stage.PROVE:
            return "be reproduced"
        case Stage.FIX:
            return "have a fix drafted"
        case Stage.RECHECK:
            return "be checked again on this head"
        case Stage.BELOW | Stage.DRAFTED | Stage.DECIDE | Stage.SETTLED:
            return ""
        case _:
            assert_never(stage)


def whereabouts(state: FindingState, table: Table) -> str:
    """Where a finding is in the cycle."""
    job = state.job
    if not job and isinstance(state.need, JobNeed) and state.facts.pull.watching:
        return "waiting for the group job"
    if job and job.is_claimed:
        return f"{job.role} job with {job.worker}"
    if job and not job.end:
        return f"{job.role} job waiting"
    actions = [action for action in table.owed if state.finding.pk in action.findings]
    if actions:
        is_approved = all(table.is_approved(action) or action.optional for action in actions)
        return "being delivered" if is_approved else "waiting for approval"
    if state.stage is Stage.BELOW and state.trace:
        return f"{'fixed' if state.awaits_its_base else 'taken up'} in #{state.trace.layer}"
    if state.stage is Stage.RECHECK:
        return "to be checked again on this head"
    if state.stage is Stage.DECIDE:
        return "waiting for a decision"
    return "done"


def below(state: FindingState) -> str:
    """The rest of a sentence about a bug that a lower layer has."""
    trace = state.trace
    assert trace
    if state.awaits_its_base:
        return f"is fixed in #{trace.layer}, lower in the stack. This branch has yet to take that in."
    if state.stage is Stage.BELOW:
        return f"also fails in #{trace.layer}, lower in the stack, and is taken up there."
    return f"also failed in #{trace.layer}, lower in the stack."


def _fixed(state: FindingState) -> str:
    assert state.push
    where = f"Fixed in {state.push.commit[:7]}."
    if state.verdict and state.verdict.origin_id and state.proof and state.proof.fault:
        return f"{where} With the fault, the tests that caught it still fail on this head."
    if state.verdict and state.proof and state.proof.fault:
        return f"{where} The project's tests catch the fault on this head."
    if state.verdict:
        return f"{where} Its proof passes on this head."
    if state.is_confirmed:
        return f"{where} It was confirmed by reading, and has no proof."
    if not state.proof:
        return f"{where} It has no proof."
    return where


def _what_ran(state: FindingState) -> str:
    if state.verdict and state.outcome is Outcome.REPRODUCED and not any(map(state.is_about, state.facts.claims)):
        return f"{_verdict(state.verdict)} {WITHDRAWN}"
    if state.verdict and state.outcome is Outcome.REPRODUCED and state.trace and state.trace.layer:
        return f"{_verdict(state.verdict, on_base=False)} It {below(state)}"
    if state.verdict:
        return _verdict(state.verdict)
    if state.proof:
        return state.proof.unable
    return _what_was_read(state)  # a confirmed or requested change that someone else has made


def _what_was_read(state: FindingState) -> str:
    investigation = state.facts.investigation
    return investigation.explanation if investigation else ""


def _verdict(verdict: Verdict, *, on_base: bool = True) -> str:
    text = verdict.reason
    if verdict.outcome == Outcome.NOT_REPRODUCED:
        text = f"Not reproduced under these conditions. {text}"
    if verdict.fixed_by:
        text += f" Commit {verdict.fixed_by[:7]} fixed it."
    if verdict.proof.conditions:
        text += f" Conditions: {sentence(verdict.proof.conditions)}"
    return text + ON_BASE.get(verdict.on_base, "") if on_base else text
