"""The one loader: every query behind a pull request's state. Their number does not grow with its findings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from django.db.models import Q
from django.utils import timezone

from babysit.agents import choice
from babysit.agents.models import Job
from babysit.agents.questions import RoleName
from babysit.environments import proposals
from babysit.findings.models import Claim, Comment, Decision, Finding, Hint, Investigation
from babysit.github import attempts
from babysit.github.values import Access
from babysit.proofs.models import Fix, FixCheck, Proof, Verdict
from babysit.pulls.models import Pull, Site
from babysit.scope.ledger import Ledger
from babysit.state import overview
from babysit.state.facts import FindingFacts, PullFacts, Trouble
from babysit.state.needs import TaskKind

T = TypeVar("T")


def overview_of(pull: Pull, site: Site | None = None) -> overview.Overview:
    """A caller that wants many can load the site once."""
    return overview.derive(load(pull, site))


def load(pull: Pull, site: Site | None = None) -> PullFacts:
    site = site or Site.load()
    facts = PullFacts(
        pull=pull,
        now=timezone.now(),
        all_paused=site.paused,
        has_agent=bool(choice.chosen(site)),
        declared_bots=site.known_bots.split(),
        troubles=_troubles(pull),
    )
    if not pull.head:
        return facts
    pull.fetch_latest()
    jobs = pull.jobs.exclude(end=Job.End.WITHDRAWN).defer("brief", "rest_of_brief", "edits")
    facts = replace(
        facts,
        jobs={job.key: job for job in jobs},
        ledger=Ledger.load(pull),
        held_in_doubt=_held_in_doubt(pull),
        judgments=list(pull.judgments.order_by("pk")),
        waived=set(pull.waivers.values_list("key", flat=True)),
        own_review=pull.own_reviews.order_by("pk").last(),
        tryouts=list(pull.tryouts.filter(Q(ended_at=None) | Q(calls_for_recipe=True)).select_related("obstacle")),
    )
    findings = list(pull.findings.order_by("pk"))
    failed = [check.number for check in pull.snapshot.checks if check.conclusion in attempts.FAILED]
    if findings or failed:
        facts = _with_fixes(facts)
    if findings:
        facts = _with_findings(facts, findings)
    if failed:
        facts = _with_logs(facts, failed)
    return _with_brake(facts)


def _troubles(pull: Pull) -> list[Trouble]:
    # A read that will be tried again has told its error already, as the pull request's `read_error`.
    failed = pull.tasks.exclude(error="").exclude(kind=TaskKind.READ, stuck=False).order_by("pk")
    return [Trouble(error, stuck) for error, stuck in failed.values_list("error", "stuck")]


def _held_in_doubt(pull: Pull) -> list[Comment]:
    logins = [each.login for each in pull.snapshot.permissions if each.access in (Access.REFUSED, Access.UNKNOWN)]
    if not logins:
        return []
    return list(pull.comments.filter(held=True, is_bot=False, author__in=logins).order_by("pk"))


def _with_fixes(facts: PullFacts) -> PullFacts:
    pull = facts.pull
    fixes = list(pull.fixes.select_related("job", "proof").defer("job__brief", "job__rest_of_brief").order_by("pk"))
    if not fixes:
        return facts
    checks = FixCheck.objects.filter(fix__pull=pull, head=pull.head).select_related("fix", "obstacle")
    return replace(facts, fixes=fixes, checks=list(checks.order_by("pk")))


def _with_findings(facts: PullFacts, findings: Sequence[Finding]) -> PullFacts:
    pull = facts.pull
    here = Q(finding__pull=pull)
    claims = _by_finding(Claim.objects.filter(here).select_related("comment").order_by("pk"))
    investigations = _by_finding(_investigations(facts))
    decisions = _by_finding(Decision.objects.filter(here).select_related("person").order_by("pk"))
    hints = _by_finding(Hint.objects.filter(here).order_by("pk"))
    every_proof = list(Proof.objects.filter(here).select_related("obstacle").order_by("pk"))
    every_verdict = _verdicts(pull) if every_proof else []
    proofs = _by_finding(every_proof)
    verdicts = _grouped(every_verdict, lambda verdict: verdict.proof.finding_id)
    fixes = _by_finding(facts.fixes)
    checks = _grouped(facts.checks, lambda check: check.fix.finding_id)
    fixed_finding: dict[int | None, int | None] = {fix.pk: fix.finding_id for fix in facts.fixes}
    pushes = _grouped(facts.ledger.pushed, lambda push: fixed_finding[push.fix_id])
    every = [
        FindingFacts(
            finding=finding,
            pull=pull,
            claims=[claim for claim in claims[finding.pk] if claim.is_live],
            withdrawn=[claim for claim in claims[finding.pk] if not claim.is_live],
            investigations=investigations[finding.pk],
            decisions=decisions[finding.pk],
            hints=hints[finding.pk],
            proofs=proofs[finding.pk],
            verdicts=verdicts[finding.pk],
            fixes=fixes[finding.pk],
            checks=checks[finding.pk],
            pushes=pushes[finding.pk],
        )
        for finding in findings
    ]
    evidence: list[Proof | Verdict | FixCheck] = [*every_proof, *every_verdict, *facts.checks]
    opened_by_a_person = Q(place="thread", bot="")
    met_an_obstacle = any(row.obstacle for row in evidence)
    return replace(
        facts,
        findings=every,
        peoples_threads=set(pull.comments.filter(opened_by_a_person | Q(held=True)).values_list("thread", flat=True)),
        recipe_proposed=met_an_obstacle and proposals.of(pull.repository, proposals.State.OPEN).exists(),
    )


def _investigations(facts: PullFacts) -> list[Investigation]:
    if not any(job.role == RoleName.INVESTIGATE and job.end for job in facts.jobs.values()):
        return []  # each comes of such a job
    its_own = Investigation.objects.filter(finding__pull=facts.pull)
    return list(its_own.select_related("job").defer("job__brief").order_by("pk"))


def _verdicts(pull: Pull) -> list[Verdict]:
    return list(Verdict.objects.filter(proof__finding__pull=pull).select_related("proof", "obstacle").order_by("pk"))


def _with_logs(facts: PullFacts, failed: Sequence[int]) -> PullFacts:
    pull = facts.pull
    return replace(
        facts,
        job_logs=list(pull.job_logs.filter(number__in=failed).defer("text")),
        diagnoses=list(pull.diagnoses.filter(head=pull.head).order_by("pk")),
    )


def _with_brake(facts: PullFacts) -> PullFacts:
    first_push = next((delivery for delivery in facts.ledger.deliveries if delivery.pushed_at), None)
    if not first_push:
        return facts
    release = facts.pull.releases.last()
    if release:
        return replace(facts, release=release)
    return replace(facts, head_before_pushes=facts.pull.heads.filter(sha=first_push.head).first())


Row = TypeVar("Row", Claim, Investigation, Decision, Hint, Proof, Fix)


def _by_finding(rows: Iterable[Row]) -> dict[int | None, list[Row]]:
    return _grouped(rows, lambda row: row.finding_id)


def _grouped(rows: Iterable[T], finding_of: Callable[[T], int | None]) -> dict[int | None, list[T]]:
    """A finding that has no rows gets an empty list."""
    grouped = defaultdict(list)
    for row in rows:
        grouped[finding_of(row)].append(row)
    return grouped
