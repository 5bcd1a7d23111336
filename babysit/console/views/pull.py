"""A pull request's page, and the report of Babysit's own review."""

from collections import Counter, defaultdict
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from babysit.agents.budgets import Spent
from babysit.agents.models import Job
from babysit.agents.questions import RoleName, ToReview
from babysit.console import forms, handoffs, rows, visits
from babysit.console.accounts import Request
from babysit.console.listing import Listing
from babysit.console.scope_form import ScopeForm
from babysit.console.tables import Sheet
from babysit.console.views.lookup import pull_at
from babysit.cycle import steering, summaries
from babysit.environments import subjects
from babysit.findings import ignored, paragraphs
from babysit.findings.models import Remark, Review
from babysit.github import attempts
from babysit.readiness import reviews
from babysit.readiness.values import READY, Move, Readiness, Reason
from babysit.state import waiting
from babysit.state.loading import overview_of
from babysit.state.overview import Overview
from babysit.state.progress import Stage
from babysit.text import digest

SEVERITIES = ("critical", "major", "minor")
EARLIER_COMMITS = 3
FOLDED_PAST = 3  # reasons of one kind
MOST_REASONS = 20  # of a kind that names findings, which the table lists anyway


@require_safe
def page(request: Request, owner: str, name: str, number: int) -> HttpResponse:
    pull = pull_at(owner, name, number)
    overview = overview_of(pull)
    context = heading(overview)
    visit = visits.note(pull, request.user)
    form = ScopeForm.with_edits(overview, request.user)
    every = rows.of_findings(form, handoffs.of([pull]), visit.last_time)
    unclaimed = ignored.of(pull)
    held = [each.comment for each in unclaimed if each.comment.held]
    context |= {
        "outside": bool(pull.head) and subjects.is_outside(pull),
        "reasons": _by_kind(context["readiness"]),
        "sheet": Sheet(form=form, rows=every, listing=Listing.asked(request.GET), editing=False),
        "constraints_seen": steering.constraints_digest(pull),
        "reason": form.value("reason") or "",
        "all_selected": request.GET.get("selected") == "all",
        "selected": {forms.number(pk) for pk in request.GET.getlist("selected")},
        "unopened": {need.finding for need in overview.held if need.key not in overview.facts.jobs},
        "held": [(comment, digest(comment.body)) for comment in held],
        "unknown_bots": Counter(comment.author for comment in held if comment.is_bot).most_common(),
        "ignored": [each for each in unclaimed if not each.comment.held],
        **_unsorted(request, overview),
        "checks": attempts.newest_checks(pull.snapshot) if pull.head else [],
        "open_jobs": [job for job in overview.facts.jobs.values() if not job.end and not job.finding],
        **_grid(overview),
        "waivers": pull.waivers.select_related("person").order_by("-pk")[:10],
        "spent": Spent.of(job__pull=pull),
    }
    return render(request, "pull.html", context)


@require_safe
def own_review(request: Request, owner: str, name: str, number: int) -> HttpResponse:
    overview = overview_of(pull_at(owner, name, number))
    context = heading(overview)
    review = overview.facts.own_review
    if review:
        remarks = list(review.remarks.select_related("claim").order_by("path", "line"))
        outcomes = {state.finding.pk: state.outcome for state in overview.findings}
        claimed = defaultdict(list)
        for remark in remarks:
            if remark.claim:
                claimed[remark.severity].append((remark, outcomes.get(remark.claim.finding_id)))
        context |= {
            "review": review,
            "severities": [(severity, claimed[severity]) for severity in SEVERITIES],
            "questions": [remark for remark in remarks if remark.kind == Remark.Kind.QUESTION],
            "dropped": [remark for remark in remarks if remark.kind == Remark.Kind.DROPPED],
            "jobs": [job for job in overview.facts.jobs.values() if _is_part_of(review, job)],
        }
    return render(request, "review.html", context)


def heading(overview: Overview) -> dict[str, Any]:
    """What the top of each of a pull request's pages shows."""
    return {
        "pull": overview.pull,
        "overview": overview,
        "readiness": waiting.readiness(overview),
        "asking": len(overview.table.asking),
        "ready": READY,
    }


def _unsorted(request: Request, overview: Overview) -> dict[str, Any]:
    """The whole claims, each with what is left of its text."""
    waiting = [state for state in overview.findings if state.stage is Stage.GROUP]
    claims = [claim for state in waiting for claim in state.facts.claims]
    return {
        "unsorted": [(claim, paragraphs.joined(claim.text, claim.unsorted)) for claim in claims],
        "grouping": waiting[0].job if waiting else None,
        "ticked": [forms.number(pk) for pk in request.GET.getlist("ticked")],
    }


def _is_part_of(review: Review, job: Job) -> bool:
    return job.role == RoleName.REVIEW and job.asked(ToReview).review == review.pk


def _by_kind(readiness: Readiness) -> list[tuple[str, list[Reason], list[Reason], int]]:
    """Each kind's headline, the reasons that are shown, those that are folded, and how many are left out.

    The reader's own come first.
    """
    by_code = defaultdict(list)
    for reason in sorted(readiness.reasons, key=lambda each: (each.move != Move.YOU, not each.move.needs_a_person)):
        by_code[reason.code].append(reason)
    kinds = []
    for alike in by_code.values():
        headline = summaries.headline(alike)
        listed = alike[:MOST_REASONS] if headline else alike
        kinds.append((headline, listed[:FOLDED_PAST], listed[FOLDED_PAST:], len(alike) - len(listed)))
    return kinds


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
            "waived": review.waiver(pull.head) in overview.facts.waived,
        }
        for review in overview.reviews
    ]
    return {"earlier_commits": earlier, "grid": rows}
