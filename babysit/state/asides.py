"""People's replies in a thread that the group job took to ask for nothing.

That is an agent's word, and it may have missed an objection. So a thread is resolved over such a reply only by an
approval that showed it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from babysit.findings.models import Claim
from babysit.scope.actions import Action, Reply
from babysit.state.facts import PullFacts
from babysit.text import one_line


def by_thread(facts: PullFacts) -> dict[str, list[Claim]]:
    found = defaultdict(list)
    for claim in (claim for finding in facts.findings for claim in finding.withdrawn):
        comment = claim.comment
        was_set_aside_by_a_job = not claim.retired and not claim.whole  # what a person clears stays whole
        if comment and comment.thread and not comment.is_bot and was_set_aside_by_a_job:
            found[comment.thread].append(claim)
    return dict(found)


def shown_with(action: Action, asides: Mapping[str, Sequence[Claim]]) -> Action:
    terms = action.terms
    if not isinstance(terms, Reply) or not terms.resolve or terms.thread not in asides:
        return action
    claims = asides[terms.thread]
    warnings = [
        f"It resolves the thread over a reply by {claim.author}, which an agent took to ask for nothing: "
        f"“{one_line(claim.text, 300)}”"
        for claim in claims
    ]
    return replace(
        action,
        terms=replace(terms, despite=sorted(claim.pk for claim in claims)),
        routine=False,
        warnings=(*action.warnings, *warnings),
    )


def unseen(facts: PullFacts) -> set[str]:
    """The threads with one that the approval of their last reply did not show."""
    last = {terms.source: terms for terms in (each.terms_of(Reply) for each in facts.ledger.replied)}
    return {
        thread
        for thread, claims in by_thread(facts).items()
        if thread in last and any(claim.pk not in last[thread].despite for claim in claims)
    }
