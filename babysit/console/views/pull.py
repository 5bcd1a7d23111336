"""A pull request's page, and what people do there."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.db.models import Sum
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from babysit.agents.models import Spend
from babysit.console.accounts import Request, needs
from babysit.console.views.lookup import back, number, pull_at, typed
from babysit.cycle import refresh, summaries, tasks
from babysit.environments import subjects
from babysit.errors import Problem
from babysit.findings import intake, review
from babysit.github import attempts
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.readiness import judge, reviews
from babysit.readiness.values import READY, Completion, Reason
from babysit.reports import status
from babysit.state import waiting
from babysit.state.outcomes import OUTCOMES
from babysit.state.overview import Overview
from babysit.text import count, digest

SEVERITIES = ("critical", "major", "minor")
EARLIER_COMMITS = 3
FOLDED_PAST = 3  # reasons of one kind


@require_safe
def page(request: Request, owner: str, name: str, number: int) -> HttpResponse:
    overview = Overview(pull_at(owner, name, number))
    pull, context = overview.pull, heading(overview)
    by_code = defaultdict(list)
    for reason in sorted(
        context["readiness"].reasons,
        key=lambda r: (r.move != "you", r.move not in ("you", "the author", "a reviewer", "a maintainer")),
    ):
        by_code[reason.code].append(reason)
    items = sorted(overview.items, key=lambda item: OUTCOMES.index(item.standing.outcome))
    unclaimed = intake.ignored(pull)
    context |= {
        "outside": bool(pull.head) and subjects.is_outside(pull),
        "reasons": [(_headline(each), each[:FOLDED_PAST], each[FOLDED_PAST:]) for each in by_code.values()],
        "findings": [(item, status.sentence(item)) for item in items],
        "held": [(comment, digest(comment.body)) for comment, _ in unclaimed if comment.held],
        "ignored": [(comment, reason) for comment, reason in unclaimed if not comment.held],
        "checks": attempts.newest_checks(pull.snapshot.checks) if pull.head else [],
        "open_jobs": [job for job in overview.jobs.values() if not job.end and not job.finding],
        **_grid(overview),
        "waivers": pull.waivers.select_related("person").order_by("-pk")[:10],
        "spent": Spend.objects.filter(job__pull=pull).aggregate(tokens=Sum("tokens"), cost=Sum("cost")),
    }
    return render(request, "pull.html", context)


@require_safe
def own_review(request: Request, owner: str, name: str, number: int) -> HttpResponse:
    """The report of Babysit's own review."""
    overview = Overview(pull_at(owner, name, number))
    latest = overview.pull.own_reviews.order_by("pk").last()
    remarks = list(latest.remarks.select_related("claim").order_by("path", "line")) if latest else []
    outcomes = {item.finding.pk: item.standing.outcome for item in overview.items}
    claimed = [(remark, outcomes.get(remark.claim.finding_id)) for remark in remarks if remark.claim]
    context = heading(overview) | {
        "review": latest,
        "severities": [(name, [each for each in claimed if each[0].severity == name]) for name in SEVERITIES],
        "questions": [remark for remark in remarks if remark.kind == "question"],
        "dropped": [remark for remark in remarks if remark.kind == "dropped"],
        "jobs": [job for job in overview.jobs.values() if latest and job.about.get("review") == latest.pk],
    }
    return render(request, "review.html", context)


def _headline(alike: list[Reason]) -> str:
    """One line for several reasons that each name a finding."""
    wording, findings = summaries.MANY.get(alike[0].code), sum(bool(reason.waiver) for reason in alike)
    return wording.format(count(findings, "finding")) if wording and findings > 1 else ""


def _grid(overview: Overview) -> dict[str, Any]:
    """Reviewers by commit."""
    pull = overview.pull
    if not overview.reviews:
        return {}
    reviewed = {commit for review in overview.reviews for commit in review.reviewer.reviewed}
    seen = [*pull.heads.order_by("pk").values_list("sha", flat=True), *pull.latest_head.commits]
    order = {commit: place for place, commit in enumerate(seen)}
    earlier = sorted(reviewed - {pull.head, ""}, key=lambda commit: order.get(commit, -1))[-EARLIER_COMMITS:]
    rows = [
        {
            "review": review,
            "cells": [Counter(review.reviewer.reviewed.get(commit, ())).items() for commit in earlier],
            "pace": reviews.pace(review.reviewer.key, pull.repository),
            "waived": review.waiver(pull.head) in overview.waived,
        }
        for review in overview.reviews
    ]
    return {"earlier_commits": earlier, "grid": rows}


def heading(overview: Overview) -> dict[str, Any]:
    """What the top of each of a pull request's pages shows."""
    pull = overview.pull
    asking = [action for action in overview.table.undecided if not action.optional] if pull.head else []
    readiness = waiting.readiness(overview)
    return {"pull": pull, "overview": overview, "readiness": readiness, "asking": len(asking), "ready": READY}


@require_POST
@needs("approver")
def act(request: Request, owner: str, name: str, number: int, action: str) -> HttpResponse:
    if action not in ACTIONS:
        raise Http404
    with changing(pull_at(owner, name, number)) as pull:
        if told := ACTIONS[action](request, pull):
            pull.record(told, by=request.user)
            messages.success(request, told)
    return back(request, pull.get_absolute_url())


def _set(told: str, **fields: bool) -> Callable[[Request, Pull], str]:
    def change(request: Request, pull: Pull) -> str:
        pull.want_read(**fields)
        return told

    return change


def _retry(request: Request, pull: Pull) -> str:
    tasks.hurry(pull.tasks.all(), stuck_too=True)
    pull.want_read()
    return ""


def _constrain(request: Request, pull: Pull) -> str:
    constraints, reopened = typed(request, "constraints"), 0
    if constraints != pull.constraints and pull.head:
        # A proof's outcome is a fact whatever the constraints. Judgments and drafts are not.
        for item in Overview(pull).items:
            standing, job = item.standing, item.job
            if standing.fix and standing.outcome != "fixed":
                standing.fix.sent_back = "The team's constraints changed."
                standing.fix.save(update_fields=["sent_back"])
            elif standing.outcome in ("skip", "disagree", "unsure", "request"):
                item.finding.reopen("The team's constraints changed.", request.user)
            else:
                if job and not job.end:  # its brief is out of date, so `advance` opens another
                    pull.jobs.filter(pk=job.pk).update(end=job.End.WITHDRAWN, ended_at=timezone.now())
                continue
            reopened += 1
    Pull.objects.filter(pk=pull.pk).update(constraints=constraints, protected_paths=typed(request, "protected_paths"))
    return "Saved the constraints." + (f" That reopened {count(reopened, 'finding')}." if reopened else "")


def _admit(request: Request, pull: Pull) -> str:
    comment = get_object_or_404(pull.comments, pk=number(request.POST.get("comment")))
    if digest(comment.body) != request.POST.get("body"):
        raise Problem("That comment was edited after you opened the page. Read it again.")
    comment.admitted = digest(comment.body)
    comment.save(update_fields=["admitted"])
    refresh.take_in(pull)
    return f"Admitted the comment by {comment.author}."


def _waive(request: Request, pull: Pull) -> str:
    key = request.POST.get("waiver")
    reason = next((r for r in waiting.readiness(Overview(pull)).reasons if r.waiver and r.waiver == key), None)
    if not reason:
        raise Problem("That is no longer what the pull request is waiting for. Look at its page again.")
    pull.waivers.create(key=reason.waiver, text=reason.text, reason=typed(request, "reason"), person=request.user)
    return f"Waived: {reason.text} {typed(request, 'reason')}".strip()


def _judge(request: Request, pull: Pull) -> str:
    judged = judge.find(pull, typed(request, "reviewer"), typed(request, "evidence"))
    if (verdict := typed(request, "verdict")) not in ("finished", "stopped", "outstanding"):
        raise Problem("Choose finished, stopped or outstanding.")
    cites = [output.urls[0] for output in judged.reviewer.outputs if output.ended]
    judge.record(pull, judged, Completion(verdict), cites, "", request.user)
    return ""


def _review(request: Request, pull: Pull) -> str:
    if not pull.head or not pull.watching:
        raise Problem("Only a pull request that is watched, and has been read, can be reviewed.")
    if not Overview(pull).reviewing:
        review.request(pull, request.user)
    return "Asked for Babysit's own review."


ACTIONS: dict[str, Callable[[Request, Pull], str]] = {
    "refresh": _retry,
    "pause": _set("Paused.", paused=True),
    "resume": _set("Resumed.", paused=False),
    "unwatch": _set("Stopped watching.", watching=False),
    "watch": _set("Started watching.", watching=True),
    "install-from-head": _set("Allowed installing from this pull request's manifests.", installs_from_head=True),
    "install-from-base": _set("Went back to the base branch's manifests.", installs_from_head=False),
    "constrain": _constrain,
    "admit": _admit,
    "waive": _waive,
    "judge": _judge,
    "review": _review,
}
