"""What there is to tell the reviewers about a finding."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import assert_never

from babysit.findings.models import Claim, Comment
from babysit.outcomes import Outcome
from babysit.proofs.models import Verdict
from babysit.scope import wording
from babysit.scope.values import Answer, Source
from babysit.state.facts import FindingFacts
from babysit.state.findings import FindingState
from babysit.state.progress import Stage

SERIOUS = re.compile(r"(?i)critical|major|high|important|\bp[01]\b")


def of(state: FindingState, peoples_threads: Collection[str]) -> list[Answer]:
    """Claims that came after a fix was pushed are answered by their own ruling, not by that fix."""
    facts = state.facts
    if not state.later:
        return list(_answers(state, facts.claims, peoples_threads))
    before = [claim for claim in facts.claims if claim.created_at <= facts.pushed_at]
    after = [claim for claim in facts.claims if claim.created_at > facts.pushed_at]
    return [*_answers(state, before, peoples_threads), *_answers(state.later, after, peoples_threads)]


def _answers(state: FindingState, claims: Sequence[Claim], peoples_threads: Collection[str]) -> Iterator[Answer]:
    by_source = defaultdict(list)
    for claim in claims:
        if claim.comment:  # Babysit's own review is answered nowhere
            by_source[claim.comment.source].append(claim)
    for together in by_source.values():
        yield Answer(
            finding=state.finding.pk,
            title=state.finding.title,
            source=_source([claim.comment for claim in together if claim.comment], peoples_threads),
            claims=tuple(claim.pk for claim in together),
            outcome=state.outcome,
            statement=_statement(state),
            cites_fix=_cited_fix(state),
            awaits_commit=state.stage is Stage.DRAFTED,
            flipped=state.verdict is not None and state.verdict.flipped,
            serious=_is_serious(state.facts, claims),
        )


def _source(comments: Sequence[Comment], peoples_threads: Collection[str]) -> Source:
    last = comments[-1]
    return Source(
        key=last.source,
        is_thread=bool(last.thread),
        author=last.author,
        url=last.url,
        known_bot=last.source not in peoples_threads and all(comment.bot for comment in comments),
    )


def _cited_fix(state: FindingState) -> int:
    pushed = len(state.facts.pushes)
    if state.stage is Stage.DRAFTED:
        return pushed + 1
    return pushed if state.outcome is Outcome.FIXED else 0


def _is_serious(facts: FindingFacts, claims: Sequence[Claim]) -> bool:
    severities = [claim.severity for claim in claims]
    if facts.investigation:
        severities.append(facts.investigation.severity)
    return any(SERIOUS.search(severity) for severity in severities)


def _statement(state: FindingState) -> str:
    """The words must not change with the head, or every push would void the approved replies."""
    if state.stage is Stage.DRAFTED:
        return _fixed(state)
    if state.stage is not Stage.SETTLED:
        return ""
    match state.outcome:
        case Outcome.FIXED:
            return _fixed(state)
        case Outcome.ALREADY_FIXED:
            return _already_fixed(state)
        case Outcome.NOT_REPRODUCED:
            assert state.verdict
            first = _first_alike(state.facts, state.verdict)
            return wording.not_reproduced(first.head, first.proof.command, first.observed, flipped=first.flipped)
        case Outcome.SKIP | Outcome.DISMISSED:
            return wording.no_change(_reason(state.facts))
        case Outcome.DISAGREE:
            return wording.out_of_scope(_reason(state.facts))
        case Outcome.DEFERRED:
            return wording.left_for_later(_reason(state.facts))
        case Outcome.PENDING | Outcome.REPRODUCED | Outcome.REQUEST | Outcome.UNABLE | Outcome.UNSURE:
            return ""  # none of these is ever settled
        case _:
            assert_never(state.outcome)


def _fixed(state: FindingState) -> str:
    assert state.fix
    return wording.fixed(proven=state.fix.proof_id is not None)


def _already_fixed(state: FindingState) -> str:
    if not state.verdict:
        return wording.already_made()
    first = _first_alike(state.facts, state.verdict)
    return wording.already_fixed(state.verdict.fixed_by, first.failed_on, first.head)


def _first_alike(facts: FindingFacts, verdict: Verdict) -> Verdict:
    alike = (verdict.proof_id, verdict.outcome, verdict.flipped)
    return next(each for each in facts.verdicts if (each.proof_id, each.outcome, each.flipped) == alike)


def _reason(facts: FindingFacts) -> str:
    if facts.decision:
        return facts.decision.reason
    assert facts.investigation
    return facts.investigation.explanation
