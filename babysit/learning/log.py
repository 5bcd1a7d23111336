"""The feedback log: people's decisions, as they are made or imported."""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone
from django.utils.text import slugify

from babysit.findings.models import Claim, Finding
from babysit.learning import dates, logfile, recommendations
from babysit.learning.logfile import Row
from babysit.learning.models import Feedback
from babysit.learning.recommendations import LATEST, Recommendation
from babysit.pulls.models import Repository, Site
from babysit.text import count

MOST_RECOMMENDATIONS = 30
# What approving each outcome's fix or reply says. `unable` and `unsure` have nothing to approve.
PROPOSED = {
    "reproduced": "ACCEPT",
    "request": "ACCEPT",
    "fixed": "ACCEPT",
    "already_fixed": "ACCEPT",
    "not_reproduced": "REJECT",
    "skip": "REJECT",
    "disagree": "DEFER",
}


def verdict_for(decision: str, outcome: str) -> str:
    """What a decision on a finding with this outcome says. "Unable to check" is never a rejection."""
    if decision == "dismissed":
        return "REJECT" if outcome in ("pending", "not_reproduced", "skip") else "ACKNOWLEDGE"
    return "DEFER" if decision == "deferred" else "ACCEPT"


def record(finding: Finding, verdict: str, rationale: str) -> None:
    """One row for each rule behind the finding. A later decision replaces them."""
    investigation = finding.investigations.order_by("pk").last()
    rule, severity = (investigation.rule, investigation.severity) if investigation else ("", "")
    claims = finding.claims.live().exclude(comment__place="reply").select_related("comment").order_by("-pk")
    finding.feedback.all().delete()
    for source, claim in {rule or _source(claim): claim for claim in claims}.items():
        span = dict.fromkeys(filter(None, (claim.line, claim.end_line)))
        texts = {
            "file": claim.path,
            "rule_source": source[:300],
            "category": (claim.category if claim.comment else "").lower(),
            "severity": (severity or claim.severity).lower(),
            "issue": claim.title,
            "rationale": rationale,
        }
        finding.feedback.create(
            repository=finding.pull.repository,
            date=timezone.now().date(),
            line="-".join(map(str, span)),
            verdict=verdict,
            **{name: logfile.cell(text) for name, text in texts.items()},
        )


def rows(feedback: QuerySet[Feedback]) -> list[Row]:
    return [Row(*values) for values in feedback.order_by("date", "pk").values_list(*Row._fields)]


def recommend(feedback: QuerySet[Feedback]) -> list[Recommendation]:
    """For the rules that are rejected too often, the most rejected first."""
    verdicts, rejected = Counter[str](), Counter[str]()
    for rule, verdict, times in feedback.values_list("rule_source", "verdict").annotate(Count("pk")):
        verdicts[rule] += times
        rejected[rule] += times if verdict == "REJECT" else 0
    flagged = [rule for rule in verdicts if rule and recommendations.is_flagged(rejected[rule], verdicts[rule])]
    latest = feedback.filter(verdict="REJECT").order_by("-pk").values_list("rationale", flat=True)
    return [
        Recommendation(rule, verdicts[rule], rejected[rule], tuple(latest.filter(rule_source=rule)[:LATEST])[::-1])
        for rule in sorted(flagged, key=lambda rule: (-rejected[rule], rule))[:MOST_RECOMMENDATIONS]
    ]


def take_in(content: bytes, order: dates.Order, repository: Repository | None) -> str:
    """Import a file, whole or not at all. Returns what to tell the person."""
    added = _add(imported := logfile.read(content, order), repository)
    others = "".join(f" The column {name!r} was left out." for name in logfile.other_columns(content))
    return f"Imported {count(added, 'row')}; the log had {len(imported) - added} already.{others}"


@transaction.atomic
def _add(imported: Sequence[Row], repository: Repository | None) -> int:
    """Add the rows that the log lacks, and return how many. Rows that repeat within a file all count."""
    Site.objects.select_for_update().get(pk=Site.load().pk)  # two imports at once would both find them missing
    missing = list((Counter(imported) - Counter(rows(Feedback.objects.all()))).elements())
    Feedback.objects.bulk_create(Feedback(repository=repository, **row._asdict()) for row in missing)
    return len(missing)


def _source(claim: Claim) -> str:
    if not claim.comment:
        return claim.category or "babysit/review:general"
    return f"{slugify(claim.comment.bot or claim.author)}/review:{slugify(claim.category) or 'general'}"
