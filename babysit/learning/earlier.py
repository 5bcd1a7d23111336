"""What the team made of the same claim on an earlier pull request. It informs, and decides nothing."""

from dataclasses import dataclass

from django.db.models import Q

from babysit.findings import placing
from babysit.findings.models import Assessment, Decision, Finding
from babysit.outcomes import Outcome
from babysit.scope.models import Write, WriteKind

MOST_FINDINGS = 50  # the latest about the same file


@dataclass(frozen=True, kw_only=True)
class Earlier:
    finding: Finding
    what: str  # such as "sample-admin deferred it"
    reason: str
    issue: str = ""  # its follow-up's address

    @property
    def told(self) -> str:
        follow_up = f" Follow-up: {self.issue}" if self.issue else ""
        return f"On #{self.finding.pull.number}, {self.what}. {self.reason}".strip() + follow_up


def decision_like(finding: Finding) -> Earlier | None:
    was_put_aside = Q(decisions__isnull=False) | Q(investigations__verdict=Assessment.DISAGREE)
    has_an_issue = Q(pull__writes__kind=WriteKind.ISSUE)
    nearby = Finding.objects.filter(pull__repository=finding.pull.repository_id, path=finding.path, pk__lt=finding.pk)
    others = nearby.filter(was_put_aside | has_an_issue).exclude(pull=finding.pull_id).select_related("pull")
    candidates = list(others.distinct().order_by("-pk")[:MOST_FINDINGS])
    if not candidates:
        return None
    claims = list(finding.claims.live().select_related("comment"))
    while alike := placing.resembling(claims, candidates):
        if found := _of(alike):
            return found
        candidates.remove(alike)
    return None


def _of(finding: Finding) -> Earlier | None:
    """None if what was decided no longer stands."""
    opened = Write.issues_of(finding.pull)
    issue = next((write.url for write in opened if finding.pk in write.approval.findings), "")
    decision = finding.decisions.filter(round=finding.round).select_related("person").order_by("pk").last()
    if decision and decision.kind in (Decision.Kind.DISMISS, Decision.Kind.DEFER):
        what = f"{decision.person} {Outcome(decision.kind)} it"
        return Earlier(finding=finding, what=what, reason=decision.reason, issue=issue)
    investigation = finding.investigations.filter(round=finding.round).order_by("pk").last()
    is_overruled = decision is not None and decision.kind == Decision.Kind.FIX
    if investigation and investigation.verdict == Assessment.DISAGREE and not is_overruled:
        what = "an agent held that it was not to be changed there"
        return Earlier(finding=finding, what=what, reason=investigation.explanation, issue=issue)
    return Earlier(finding=finding, what="it got an issue", reason="", issue=issue) if issue else None
