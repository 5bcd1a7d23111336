"""The feedback log: people's decisions, as they are made or imported."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone
from django.utils.text import slugify

from babysit.findings.models import Claim, Finding, Investigation
from babysit.learning import dates, logfile, recommendations
from babysit.learning.logfile import LogVerdict, Row
from babysit.learning.models import Feedback
from babysit.learning.recommendations import LATEST, Recommendation
from babysit.outcomes import Outcome
from babysit.pulls.models import Repository, Site
from babysit.text import count

MOST_RECOMMENDATIONS = 30
# What approving each outcome's fix or reply says. `unable` and `unsure` have nothing to approve.
PROPOSED: dict[str, LogVerdict] = {
    Outcome.REPRODUCED: LogVerdict.ACCEPT,
    Outcome.CONFIRMED: LogVerdict.ACCEPT,
    Outcome.REQUEST: LogVerdict.ACCEPT,
    Outcome.FIXED: LogVerdict.ACCEPT,
    Outcome.ALREADY_FIXED: LogVerdict.ACCEPT,
    Outcome.NOT_REPRODUCED: LogVerdict.REJECT,
    Outcome.SKIP: LogVerdict.REJECT,
    Outcome.DISAGREE: LogVerdict.DEFER,
}


class Entry(NamedTuple):
    finding: Finding
    verdict: str
    rationale: str


def verdict_for(decision: str, outcome: str) -> LogVerdict:
    """What a decision on a finding with this outcome says. "Unable to check" is never a rejection."""
    if decision == Outcome.DISMISSED:
        is_rejection = outcome in (Outcome.PENDING, Outcome.NOT_REPRODUCED, Outcome.SKIP)
        return LogVerdict.REJECT if is_rejection else LogVerdict.ACKNOWLEDGE
    if decision == Outcome.DEFERRED:
        return LogVerdict.DEFER
    return LogVerdict.ACCEPT


def record(finding: Finding, verdict: str, rationale: str) -> None:
    record_all([Entry(finding, verdict, rationale)])


def record_all(entries: Sequence[Entry]) -> None:
    """One row for each rule behind each finding. A later decision replaces them."""
    findings = [entry.finding.pk for entry in entries]
    latest = {each.finding_id: each for each in Investigation.objects.filter(finding__in=findings).order_by("pk")}
    live = Claim.objects.live().filter(finding__in=findings).exclude(comment__place="reply")
    claims = defaultdict(list)
    for claim in live.select_related("comment").order_by("-pk"):
        claims[claim.finding_id].append(claim)
    Feedback.objects.filter(finding__in=findings).delete()
    Feedback.objects.bulk_create(
        row for entry in entries for row in _feedback(entry, claims[entry.finding.pk], latest.get(entry.finding.pk))
    )


def _feedback(entry: Entry, claims: Sequence[Claim], investigation: Investigation | None) -> Iterator[Feedback]:
    rule = investigation.rule if investigation else ""
    severity = investigation.severity if investigation else ""
    oldest_by_source = {rule or _source(claim): claim for claim in claims}  # newest first, so the oldest stays
    for source, claim in oldest_by_source.items():
        category = claim.category if claim.comment else ""  # Babysit's own claims keep their rule there
        yield Feedback(
            finding=entry.finding,
            repository_id=entry.finding.pull.repository_id,
            date=timezone.now().date(),
            file=logfile.cell(claim.path),
            line=_span(claim),
            rule_source=logfile.cell(source[:300]),
            category=logfile.cell(category.lower()),
            severity=logfile.cell((severity or claim.severity).lower()),
            issue=logfile.cell(claim.title),
            verdict=entry.verdict,
            rationale=logfile.cell(entry.rationale),
        )


def rows(feedback: QuerySet[Feedback]) -> list[Row]:
    return [Row(*values) for values in feedback.order_by("date", "pk").values_list(*Row._fields)]


def recommend(feedback: QuerySet[Feedback]) -> list[Recommendation]:
    """For the rules that are rejected too often, the most rejected first."""
    verdicts = Counter[str]()
    rejected = Counter[str]()
    for rule, verdict, times in feedback.values_list("rule_source", "verdict").annotate(Count("pk")):
        verdicts[rule] += times
        if verdict == LogVerdict.REJECT:
            rejected[rule] += times
    flagged = [rule for rule in verdicts if rule and recommendations.is_flagged(rejected[rule], verdicts[rule])]
    flagged.sort(key=lambda rule: (-rejected[rule], rule))
    rationales = feedback.filter(verdict=LogVerdict.REJECT).order_by("-pk").values_list("rationale", flat=True)
    found = []
    for rule in flagged[:MOST_RECOMMENDATIONS]:
        latest = list(rationales.filter(rule_source=rule)[:LATEST])
        found.append(Recommendation(rule, verdicts[rule], rejected[rule], tuple(reversed(latest))))
    return found


def take_in(content: bytes, order: dates.Order, repository: Repository | None) -> str:
    """Import a file, whole or not at all. Returns what to tell the person."""
    imported = logfile.read(content, order)
    added = _add(imported, repository)
    others = "".join(f" The column {name!r} was left out." for name in logfile.other_columns(content))
    return f"Imported {count(added, 'row')}; the log had {len(imported) - added} already.{others}"


@transaction.atomic
def _add(imported: Sequence[Row], repository: Repository | None) -> int:
    """Add the rows that the log lacks, and return how many. Rows that repeat within a file all count."""
    Site.objects.select_for_update().get(pk=Site.load().pk)  # two imports at once would both find them missing
    present = Counter(rows(Feedback.objects.all()))
    missing = list((Counter(imported) - present).elements())
    Feedback.objects.bulk_create(Feedback(repository=repository, **row._asdict()) for row in missing)
    return len(missing)


def _span(claim: Claim) -> str:
    """Such as 10, or 10-12."""
    ends = dict.fromkeys(str(line) for line in (claim.line, claim.end_line) if line)
    return "-".join(ends)


def _source(claim: Claim) -> str:
    if not claim.comment:
        return claim.category or "babysit/review:general"
    return f"{slugify(claim.comment.bot or claim.author)}/review:{slugify(claim.category) or 'general'}"
