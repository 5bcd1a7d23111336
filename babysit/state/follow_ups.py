"""An issue for what is real and is not done in this pull request. Nobody has to take the offer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from babysit.findings.models import Claim
from babysit.outcomes import Outcome
from babysit.proofs.models import Verdict
from babysit.proofs.observing import Says
from babysit.scope import issue_text, plan, privacy
from babysit.scope.actions import Action, ActionKind, Issue
from babysit.scope.ledger import Ledger
from babysit.scope.models import Approval
from babysit.state.facts import latest
from babysit.state.progress import FindingState, Stage

# In the labels that a reviewer or a rule gave it, or in its title.
SECURITY = re.compile(r"(?i)secur|vulnerab|\b(?:cwe|cve|ghsa|xss|csrf|ssrf)\b|injection|traversal")
PUBLIC = "This repository is public, so anyone could read the issue, with its evidence. Consider a private advisory."
NO_ISSUES = "This repository has its issues turned off."


def of(findings: Sequence[FindingState], ledger: Ledger) -> Iterator[Action]:
    for state in findings:
        ruling = next((each for each in state.rulings if _is_put_off(each) or _failure_on_the_base(each)), None)
        claims = _claims(ruling) if ruling else []
        if not ruling or not claims or any(claim.pk in ledger.issues for claim in claims):
            continue
        action = _action(ruling, claims)
        is_open = _is_put_off(ruling) or (ruling.outcome is Outcome.REPRODUCED and ruling.stage is not Stage.RECHECK)
        approval = _standing_approval(ruling, claims, ledger)
        if approval and (is_open or ruling.outcome is Outcome.FIXED):  # a push that was approved with it goes first
            yield replace(action, terms=approval.terms, approved_as=approval.digest)
        elif is_open:
            yield action


def _standing_approval(ruling: FindingState, claims: Sequence[Claim], ledger: Ledger) -> Approval | None:
    """Its words name their commits, so only another decision outdates them. Nothing else would ask for it again."""
    unsent = [each for each in ledger.approvals if each.kind == ActionKind.ISSUE and not each.done_at]
    its_own = [each for each in unsent if set(each.terms_of(Issue).claims) <= {claim.pk for claim in claims}]
    return latest(each for each in its_own if not ruling.decision or each.grant.at >= ruling.decision.at)


def _is_put_off(ruling: FindingState) -> bool:
    return ruling.stage is Stage.SETTLED and ruling.outcome in (Outcome.DEFERRED, Outcome.DISAGREE)


def _failure(ruling: FindingState) -> Verdict | None:
    """The first, so that the words do not change with the head."""
    proofs = (ruling.proof.pk, ruling.proof.amends_id) if ruling.proof else ()
    its_own = (each for each in ruling.facts.verdicts if each.proof_id in proofs)
    return next((each for each in its_own if each.outcome == Outcome.REPRODUCED), None)


def _failure_on_the_base(ruling: FindingState) -> bool:
    failure = _failure(ruling)
    return failure is not None and failure.on_base == Says.FAILS and not ruling.is_taken_up


def _claims(ruling: FindingState) -> list[Claim]:
    """A bug outlasts its claims."""
    facts = ruling.facts
    live = [claim for claim in facts.claims if ruling.is_about(claim)]
    return live or [claim for claim in facts.withdrawn if ruling.proof and claim.pk in ruling.proof.covered]


def _action(ruling: FindingState, claims: Sequence[Claim]) -> Action:
    facts = ruling.facts
    text = issue_text.of(
        pull=facts.pull,
        claims=claims,
        reason=ruling.decision.reason if ruling.decision and ruling.outcome is Outcome.DEFERRED else "",
        investigation=facts.investigation,
        verdict=_failure(ruling) or _first_verdict(ruling),
    )
    return Action(
        key=f"issue:{ruling.finding.pk}",
        title="Open a follow-up issue",
        text=privacy.without_local_paths(text),
        terms=Issue(claims=[claim.pk for claim in claims]),
        findings=(ruling.finding.pk,),
        optional=True,
        warnings=tuple(_warnings(ruling, claims, text)),
        impossible="" if facts.pull.snapshot.has_issues else NO_ISSUES,
    )


def _first_verdict(ruling: FindingState) -> Verdict | None:
    return next((each for each in ruling.facts.verdicts if each.proof == ruling.proof and each.passes), None)


def _warnings(ruling: FindingState, claims: Sequence[Claim], text: str) -> Iterator[str]:
    facts = ruling.facts
    investigation = facts.investigation
    labels = [label for claim in claims for label in (claim.title, claim.category, claim.severity, claim.author)]
    labels += [investigation.rule, investigation.hypothesis] if investigation else []
    ratings = [claim.severity for claim in claims] + ([investigation.severity] if investigation else [])
    if facts.pull.snapshot.is_public and any(map(SECURITY.search, labels)):
        yield f"This looks like a security finding. {PUBLIC}"
    elif facts.pull.snapshot.is_public and any("critical" in rating.lower() for rating in ratings):
        yield f"This is rated critical, and may be about security. {PUBLIC}"
    if privacy.quotes_any(text, facts.private_words):
        yield plan.QUOTES_THE_TEAM
