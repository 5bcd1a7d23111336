"""What there is to tell the reviewers about a finding."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import assert_never

from babysit.agents.questions import AboutFinding
from babysit.findings.models import Assessment, Claim, Comment, Decision
from babysit.outcomes import Outcome
from babysit.proofs.models import Verdict
from babysit.scope import privacy, statements, wording
from babysit.scope.models import Approval
from babysit.scope.values import Answer, Source
from babysit.state.facts import FindingFacts
from babysit.state.progress import FindingState, Stage

SERIOUS = re.compile(r"(?i)critical|major|high|important|\bp[01]\b")


def of(state: FindingState, peoples_threads: Collection[str]) -> list[Answer]:
    """Each claim is answered by the ruling that covers it, and by no other."""
    waiting = FindingState(facts=state.facts, outcome=Outcome.PENDING, stage=Stage.INVESTIGATE)
    left = list(state.facts.claims)
    found: list[Answer] = []
    for ruling in (*state.rulings, waiting):
        covered = [claim for claim in left if ruling.is_about(claim)]
        left = [claim for claim in left if claim not in covered]
        found += _answers(ruling, covered, peoples_threads, state)
    return found


def _answers(
    ruling: FindingState, claims: Sequence[Claim], peoples_threads: Collection[str], whole: FindingState
) -> Iterator[Answer]:
    by_source = defaultdict(list)
    for claim in claims:
        if claim.comment:  # Babysit's own review is answered nowhere
            by_source[claim.comment.source].append(claim)
    for together in by_source.values():
        # While any of its claims is in question, nothing is said of the others.
        may_speak = whole.stage in (Stage.SETTLED, Stage.DRAFTED, Stage.BELOW)
        statement = privacy.without_local_paths(_statement(ruling)) if may_speak else ""
        if ruling.push and not is_newest(ruling.push, whole):
            statement = wording.with_commits(statement, {ruling.finding.pk: ruling.push.commit})
        yield Answer(
            finding=ruling.finding.pk,
            title=together[0].title if whole.parts else ruling.finding.title,
            source=_source([claim.comment for claim in together if claim.comment], peoples_threads),
            claims=tuple(claim.pk for claim in together),
            # The same once this branch has the fix, so that it is told once.
            outcome=Outcome.ALREADY_FIXED if ruling.awaits_its_base else ruling.outcome,
            statement=statement,
            cites_fix=_cited_fix(ruling),
            redraft=_redraft(ruling),
            awaits_commit=ruling.stage is Stage.DRAFTED and whole.stage is Stage.DRAFTED,
            awaits_base=ruling.awaits_its_base,
            flipped=ruling.verdict is not None and ruling.verdict.flipped,
            serious=_is_serious(ruling.facts, claims),
            quotes_the_team=_quotes_the_team(statement, ruling),
        )


def is_newest(push: Approval, state: FindingState) -> bool:
    """`{commit}` stands for the finding's newest commit, so an answer that cites another spells it out."""
    return push == state.facts.pushes[-1] and state.stage is not Stage.DRAFTED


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
    pushes = state.facts.pushes
    if state.stage is Stage.DRAFTED:
        return len(pushes) + 1
    return pushes.index(state.push) + 1 if state.push else 0


def _redraft(state: FindingState) -> int | None:
    is_cited = state.stage is Stage.DRAFTED or state.push is not None
    if not is_cited or not state.fix:
        return None
    # In a later round, its claims may have had a draft in another finding.
    is_first = state.fix == state.facts.fixes[0] and state.fix.job.asked(AboutFinding).round == 1
    return None if is_first else state.fix.pk


def _is_serious(facts: FindingFacts, claims: Sequence[Claim]) -> bool:
    severities = [claim.severity for claim in claims]
    if facts.investigation:
        severities.append(facts.investigation.severity)
    return any(SERIOUS.search(severity) for severity in severities)


def _quotes_the_team(statement: str, state: FindingState) -> bool:
    """An agent is told things that were not written for the reviewers. A person's own reason is."""
    private = state.facts.private_words
    is_a_persons_reason = state.decision is not None and state.decision.kind != Decision.Kind.FIX
    return bool(private) and not is_a_persons_reason and privacy.quotes_any(statement, private)


def _statement(state: FindingState) -> str:
    """The words must not change with the head, or every push would void the approved replies."""
    if state.stage is Stage.DRAFTED:
        return _fixed(state)
    if state.awaits_its_base:
        return _already_fixed(state)
    if state.stage is not Stage.SETTLED:
        return ""
    match state.outcome:
        case Outcome.FIXED:
            return _fixed(state)
        case Outcome.ALREADY_FIXED:
            return _already_fixed(state)
        case Outcome.NOT_REPRODUCED:
            assert state.verdict
            return statements.not_reproduced(_first_alike(state.facts, state.verdict))
        case Outcome.SKIP | Outcome.DISMISSED:
            return statements.no_change(_reason(state))
        case Outcome.DISAGREE:
            return statements.out_of_scope(_reason(state))
        case Outcome.DEFERRED:
            return statements.left_for_later(_reason(state))
        case Outcome.PENDING | Outcome.UNABLE | Outcome.UNSURE:
            return ""  # none of these is ever settled
        case Outcome.REPRODUCED | Outcome.CONFIRMED | Outcome.REQUEST:
            return ""  # these end in a fix
        case _:
            assert_never(state.outcome)


def _fixed(state: FindingState) -> str:
    fix = state.fix
    assert fix
    if fix.proof:
        its_own = [each for each in state.facts.verdicts if each.proof_id == fix.proof_id]
        before = next((each.observed for each in its_own if each.outcome == Outcome.REPRODUCED), "")
        return statements.fixed(fix, fix.proof, before)
    investigation = state.basis
    if investigation and state.is_confirmed:
        return statements.fixed_as_confirmed(fix, investigation)
    requested = investigation is not None and investigation.verdict == Assessment.REQUEST
    return statements.fixed_without_evidence(fix, requested=requested)


def _already_fixed(state: FindingState) -> str:
    if not state.verdict:
        return statements.already_made()
    if state.trace and state.trace.passes_on:
        return statements.fixed_below(state.trace)
    return statements.already_fixed(_first_alike(state.facts, state.verdict), state.verdict.fixed_by)


def _first_alike(facts: FindingFacts, verdict: Verdict) -> Verdict:
    alike = (verdict.proof_id, verdict.outcome, verdict.flipped)
    return next(each for each in facts.verdicts if (each.proof_id, each.outcome, each.flipped) == alike)


def _reason(state: FindingState) -> str:
    if state.decision:
        return state.decision.reason
    assert state.facts.investigation
    return state.facts.investigation.explanation
