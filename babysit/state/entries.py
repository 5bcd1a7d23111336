"""From a finding's facts to what the plan needs to know of it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from babysit.scope import wording
from babysit.scope.values import Draft, Entry, Source
from babysit.state.facts import Facts
from babysit.state.outcomes import Standing

SERIOUS = re.compile(r"(?i)critical|major|high|important|\bp[01]\b")


def of(facts: Facts, standing: Standing, peoples_threads: Collection[str]) -> list[Entry]:
    """Claims that came after a fix was pushed are answered by their own ruling, not by that fix."""
    if not standing.later:
        return [_entry(facts, standing, peoples_threads)]
    after = [claim for claim in facts.claims if claim.created_at > facts.pushed_at]
    before = [claim for claim in facts.claims if claim not in after]
    parts = ((before, standing), (after, standing.later))
    return [_entry(replace(facts, claims=claims), ruling, peoples_threads) for claims, ruling in parts]


def _entry(facts: Facts, standing: Standing, peoples_threads: Collection[str]) -> Entry:
    investigation, verdict = facts.investigation, standing.verdict
    severities = [investigation.severity if investigation else "", *(claim.severity for claim in facts.claims)]
    return Entry(
        finding=facts.finding.pk,
        title=facts.finding.title,
        outcome=standing.outcome,
        sources=tuple(_sources(facts, peoples_threads)),
        statement=_statement(facts, standing),
        flipped=bool(verdict and verdict.flipped),
        serious=any(SERIOUS.search(severity) for severity in severities),
        draft=draft(standing, nth=len(facts.pushes) + 1, drafts=len(facts.fixes)),
        pushes=len(facts.pushes),
    )


def draft(standing: Standing, *, nth: int = 1, drafts: int = 1) -> Draft | None:
    fix, check = standing.fix, standing.check
    if standing.stage != "drafted" or not fix or not check:
        return None
    proven, undoes = bool(fix.proof_id), tuple(check.undoes)
    return Draft(fix=fix.pk, message=fix.message, patch=fix.patch, proven=proven, nth=nth, drafts=drafts, undoes=undoes)


def _sources(facts: Facts, peoples_threads: Collection[str]) -> Iterator[Source]:
    grouped = defaultdict(list)
    for claim in facts.claims:
        if claim.comment:  # Babysit's own review is answered nowhere
            grouped[claim.comment.thread or claim.comment.node_id].append((claim.pk, claim.comment))
    for key, members in grouped.items():
        last = members[-1][1]
        yield Source(
            key=key,
            is_thread=bool(last.thread),
            author=last.author,
            url=last.url,
            known_bot=key not in peoples_threads and all(comment.bot for _, comment in members),
            claims=tuple(pk for pk, _ in members),
        )


def _statement(facts: Facts, standing: Standing) -> str:
    """The words must not change with the head, or every push would void the approved replies."""
    if standing.stage not in ("drafted", "settled"):
        return ""
    if standing.fix and (standing.stage == "drafted" or standing.outcome == "fixed"):
        return wording.fixed(proven=bool(standing.fix.proof_id))
    if verdict := standing.verdict:
        alike = (verdict.proof_id, verdict.outcome, verdict.flipped)
        first = next(v for v in facts.verdicts if (v.proof_id, v.outcome, v.flipped) == alike)
        if verdict.outcome == "already_fixed":
            return wording.already_fixed(verdict.fixed_by, first.failed_on, first.head)
        return wording.not_reproduced(first.head, first.proof.command, first.observed, flipped=first.flipped)
    if standing.outcome == "already_fixed":
        return wording.already_made()
    if facts.decision:
        return wording.explained(standing.outcome, facts.decision.reason)
    assert facts.investigation
    return wording.explained(standing.outcome, facts.investigation.reason or facts.investigation.hypothesis)
