"""A finding's page."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from babysit.console import row_details
from babysit.console.accounts import Request
from babysit.console.views.pull import heading
from babysit.environments.models import Run
from babysit.findings.models import Finding
from babysit.learning import earlier
from babysit.proofs import shared
from babysit.proofs.models import Trace, Verdict
from babysit.pulls.models import Pull
from babysit.state import messages, sentences
from babysit.state.facts import latest
from babysit.state.loading import overview_of
from babysit.state.overview import Overview
from babysit.state.progress import FindingState
from babysit.text import clip

RUN_ORDER = (
    *("head", "head, fault", "head, no fault", "new test, fault", "new test, no fault", "control", "error", "base"),
    *("reviewed", "reviewed, fault", "flip", "fixed", "fixed, fault", "fixed, no fault", "test, head", "test, fixed"),
)
LONGEST_NOTE = 1_000
PICTURED = {"reviewed": "When it was reviewed", "head": "On the head", "fixed": "With the fix", "flip": "With the flip"}


@require_safe
def page(request: Request, pk: int) -> HttpResponse:
    finding = get_object_or_404(Finding, pk=pk)
    pull = Pull.current(finding.pull_id)
    overview = overview_of(pull)
    state = overview.finding(pk)
    verdicts = Verdict.objects.filter(proof__finding=finding).select_related("proof").order_by("-pk")
    if state and state.verdict:
        verdicts = verdicts.exclude(pk=state.verdict.pk)
    shown, check = row_details.evidence(state) if state else (None, None)
    runs = [run for record in (shown, check) if record for run in record.runs.order_by("pk")]
    worked = pull.jobs.filter(finding=pk).exclude(claimed_at=None)
    context = heading(overview) | {
        "finding": finding,
        "state": state,
        "sentence": sentences.summary(state) if state else "None of its claims stands any more.",
        "claims": finding.claims.select_related("comment").order_by("pk"),
        "investigation": finding.investigations.select_related("job").order_by("pk").last(),
        "runs": _side_by_side(runs),
        "pictured": _pictured(runs),
        "verdict": shown,
        "is_outdated": any(record.head != pull.head for record in (shown, check) if record),
        "running": pull.runs.filter(finding=pk, seconds=None).last(),
        "earlier": [(each, each.runs.defer("output", "files", "patch").order_by("pk")) for each in verdicts],
        "jobs": worked.prefetch_related("calls", "spends").order_by("pk"),
        "events": pull.events.filter(finding=pk).order_by("pk"),
        "others": [other.finding for other in overview.findings if other is not state],
    }
    if state:
        context |= {
            "message": messages.of(state, overview.ledger),
            "sent_back": _sent_back(state),
            "held": _held(overview, pk),
            "before": earlier.decision_like(finding),
            "issue": overview.follow_up_of(state),
            "trace_runs": _one_for_each_commit(state.trace) if state.trace else [],
            "raised_above": Finding.objects.filter(proofs__traces__taken_up_as=finding)
            .select_related("pull")
            .distinct(),
        }
    return render(request, "finding.html", context | _relatives(finding, overview))


def _one_for_each_commit(trace: Trace) -> list[Run]:
    runs = trace.runs.filter(patch="").defer("output", "files").order_by("pk")
    return list({run.commit: run for run in runs}.values())


def _sent_back(state: FindingState) -> str:
    """Why the latest draft, or the one that it replaces, was sent back."""
    why = latest(fix.sent_back for fix in state.facts.fixes[-2:] if fix.sent_back) or ""
    return clip(why, LONGEST_NOTE)


def _held(overview: Overview, finding: int) -> list[str]:
    """Why what was approved for it is not delivered."""
    table = overview.table
    approved = [(action, approval) for action, approval in table.approved if finding in action.findings]
    found = [table.why_held(action) for action, _ in approved]
    found += [approval.held for approval in overview.ledger.replied if finding in approval.findings]
    batch = overview.schedule.batch
    if batch and not batch.may_push and any(approval.pk in batch.members for _, approval in approved):
        found.append(f"Verification: {batch.get_result_display().lower()}.")
    return [f"Its delivery is held. {why}" for why in dict.fromkeys(found) if why]


def _relatives(finding: Finding, overview: Overview) -> dict[str, Any]:
    """What splits and merges have left."""
    relatives = Finding.objects.filter(Q(went_to=finding) | Q(came_from=finding)).distinct().order_by("pk")
    if not relatives:
        return {}
    fixes = shared.fixes(finding)
    for fix in fixes:  # only to be shown
        fix.message = messages.of_fix(fix, overview.ledger.pushed)
    return {
        "came_from": finding.came_from.order_by("pk"),
        "went_to": finding.went_to.order_by("pk"),
        "shared_proofs": shared.proofs(finding),
        "shared_fixes": fixes,
    }


def _side_by_side(runs: Sequence[Run]) -> list[tuple[Run, list[Run]]]:
    """The last run of each kind, with the others. One that ran tests counts as later than one that did not."""
    ordered = sorted(runs, key=lambda run: run.has_tests)
    kinds = ([run for run in ordered if run.label == label] for label in RUN_ORDER)
    return [(alike[-1], alike[:-1]) for alike in kinds if alike]


def _pictured(runs: Sequence[Run]) -> list[tuple[str, Run]]:
    """Before and after. The flip stands in for a fix until there is one."""
    last = {run.label: run for run in runs}
    if "fixed" in last:
        last.pop("flip", None)
    return [(caption, last[label]) for label, caption in PICTURED.items() if label in last and last[label].pictures]
