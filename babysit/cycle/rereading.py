"""Whether investigations still stand on a new head, so that no reply describes code that is gone."""

from babysit.findings import citations
from babysit.findings.models import Investigation
from babysit.pulls import access
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.scope import plan
from babysit.state.loading import overview_of
from babysit.state.needs import TaskKind, TaskNeed
from babysit.state.overview import Overview


def check_citations(pull: Pull) -> None:
    overview = overview_of(pull)
    due = [state.facts for state in overview.findings if state.need == TaskNeed(TaskKind.CHECK_CITATIONS)]
    investigations = [facts.investigation for facts in due if facts.investigation]
    outdated = _outdated(overview, investigations)
    with changing(pull) as current:
        Investigation.objects.filter(pk__in=[each.pk for each in investigations]).update(checked_on=pull.head)
        for investigation, path in outdated.items():
            for finding in current.findings.filter(pk=investigation.finding_id, round=investigation.round):
                finding.reopen(f"The code that its investigation cites in {path} has changed.")


def _outdated(overview: Overview, investigations: list[Investigation]) -> dict[Investigation, str]:
    """Each with a file in which what it cites has changed. An answer that is posted was true then, and stays."""
    pull = overview.pull
    answered = overview.ledger.answered
    if pull.head in overview.ledger.own_commits:  # replies that were approved with the push are to follow it
        return {}
    claims = {facts.finding.pk: facts.claims for facts in overview.facts.findings}
    unanswered = []
    for investigation in investigations:
        owed = [plan.part(each.pk, investigation.verdict) for each in claims[investigation.finding_id] if each.comment]
        if not answered.issuperset(owed):
            unanswered.append(investigation)
    return citations.outdated(access.mirror(pull, pull.head), pull.head, unanswered) if unanswered else {}
