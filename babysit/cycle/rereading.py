"""Whether investigations still stand on a new head, so that no reply describes code that is gone."""

from babysit.findings import citations
from babysit.findings.models import Investigation
from babysit.pulls import access
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.scope import plan
from babysit.state.loading import overview_of
from babysit.state.needs import TaskKind, TaskNeed
from babysit.state.progress import FindingState


def check_citations(pull: Pull) -> None:
    overview = overview_of(pull)
    due = [state for state in overview.findings if state.need == TaskNeed(TaskKind.CHECK_CITATIONS)]
    investigations = {state.facts.investigation: state for state in due if state.facts.investigation}
    answered = overview.ledger.answered
    # An answer that is posted was true then, and stays.
    unanswered = [each for each, state in investigations.items() if not _is_answered(state, each, answered)]
    head = _as_others_left_it(pull)
    outdated = citations.outdated(access.mirror(pull, head), head, unanswered) if unanswered else {}
    with changing(pull) as current:
        Investigation.objects.filter(pk__in=[each.pk for each in investigations]).update(checked_on=pull.head)
        for investigation, path in outdated.items():
            for finding in current.findings.filter(pk=investigation.finding_id, round=investigation.round):
                finding.reopen(f"The code that its investigation cites in {path} has changed.")


def _is_answered(state: FindingState, investigation: Investigation, answered: frozenset[str]) -> bool:
    claims = [claim for claim in state.facts.claims if claim.comment and state.is_about(claim)]
    return bool(claims) and answered.issuperset(plan.part(claim.pk, investigation.verdict) for claim in claims)


def _as_others_left_it(pull: Pull) -> str:
    """The head without Babysit's own last push, since replies that were approved with that are to follow it."""
    last = pull.deliveries.exclude(pushed_at=None).order_by("pushed_at").last()
    return last.head if last and last.tip == pull.head else pull.head
