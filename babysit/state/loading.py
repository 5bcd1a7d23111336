"""The one loader: every query behind pull requests' state. Their number grows with neither these nor their findings.

Each step takes the facts so far, and returns those that it adds to. It asks nothing if none of them can have rows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from django.conf import settings
from django.db.models import OuterRef, Q, Subquery
from django.utils import timezone

from babysit.agents import choice, pauses
from babysit.agents.models import Job
from babysit.agents.questions import RoleName
from babysit.checks.models import Diagnosis, JobLog
from babysit.environments.models import Proposal, Tryout
from babysit.findings.models import Claim, Comment, Decision, Finding, Hint, Investigation, Review
from babysit.github import attempts
from babysit.github.values import Access
from babysit.merges.models import Guidance, Merge, Resolution
from babysit.proofs.models import Fix, FixCheck, Proof, Trace, Verdict
from babysit.proofs.observing import Says
from babysit.pulls.batches import fetch_latest, rows_of
from babysit.pulls.models import Head, Pull, Site
from babysit.readiness.models import Judgment, Waiver
from babysit.scope.ledger import Ledger
from babysit.scope.models import Approval, Release
from babysit.state import overview
from babysit.state.facts import FindingFacts, PullFacts, Trouble, latest
from babysit.state.needs import TaskKind

T = TypeVar("T")


def overview_of(pull: Pull, site: Site | None = None) -> overview.Overview:
    return overview.derive(load(pull, site))


def overviews_of(pulls: Iterable[Pull], site: Site | None = None) -> list[overview.Overview]:
    """In the order given. Give each pull request once."""
    return [overview.derive(facts) for facts in load_all(pulls, site)]


def load(pull: Pull, site: Site | None = None) -> PullFacts:
    return load_all([pull], site)[0]


def load_all(pulls: Iterable[Pull], site: Site | None = None) -> list[PullFacts]:
    pulls = list(pulls)
    if not pulls:
        return []
    loaded = {facts.pull.pk: facts for facts in _basics(pulls, site or Site.load())}
    steps = (_with_work, _with_doubts, _with_findings, _with_proposals, _with_logs, _with_resolutions, _with_brake)
    for step in steps:
        read = [facts for facts in loaded.values() if facts.pull.head]
        loaded |= {facts.pull.pk: facts for facts in step(read)}
    return [loaded[pull.pk] for pull in pulls]


def _basics(pulls: Sequence[Pull], site: Site) -> Iterator[PullFacts]:
    now = timezone.now()
    troubles = _troubles(pulls)
    fetch_latest(pulls)
    for pull in pulls:
        yield PullFacts(
            pull=pull,
            now=now,
            all_paused=site.paused,
            has_agent=bool(choice.chosen(site)),
            roles_with_agent=settings.ROLE_AGENTS.keys(),
            declared_bots=site.known_bots.split(),
            signer=f"{site.signer_name} <{site.signer_email}>" if site.signing_key else "",
            signing_fault=site.signing_fault,
            troubles=troubles[pull.pk],
        )


def _troubles(pulls: Sequence[Pull]) -> dict[int, list[Trouble]]:
    tasks = pulls[0].tasks.model.objects  # `cycle` has the model, and may not be imported here
    # A read that will be tried again has told its error already, as the pull request's `read_error`.
    failed = rows_of(pulls, tasks.exclude(error="").exclude(kind=TaskKind.READ, stuck=False))
    refusals = {pause.text for pause in pauses.refusals()} if any(failed.values()) else set()
    return {
        pk: [Trouble(task.error, task.stuck, task.error in refusals) for task in its_own]
        for pk, its_own in failed.items()
    }


def _with_work(every: Sequence[PullFacts]) -> Iterator[PullFacts]:
    pulls = _pulls(every)
    jobs = rows_of(pulls, Job.objects.exclude(end=Job.End.WITHDRAWN).without_texts())
    ledgers = Ledger.load_all(pulls)
    judgments = rows_of(pulls, Judgment.objects.all())
    waivers = rows_of(pulls, Waiver.objects.all())
    reviews = rows_of(pulls, Review.objects.all())
    is_open = Q(ended_at=None) | Q(calls_for_recipe=True)
    tryouts = rows_of(pulls, Tryout.objects.filter(is_open).select_related("obstacle"))
    for facts in every:
        pk = facts.pull.pk
        yield replace(
            facts,
            jobs={job.key: job for job in jobs[pk]},
            ledger=ledgers[pk],
            judgments=judgments[pk],
            waived={waiver.key for waiver in waivers[pk]},
            own_review=latest(reviews[pk]),
            tryouts=tryouts[pk],
        )


def _with_doubts(every: Sequence[PullFacts]) -> Iterator[PullFacts]:
    doubting = [facts for facts in every if _logins_in_doubt(facts.pull)]
    if not doubting:
        return
    held = rows_of(_pulls(doubting), Comment.objects.filter(held=True, is_bot=False))
    for facts in doubting:
        logins = _logins_in_doubt(facts.pull)
        yield replace(facts, held_in_doubt=[comment for comment in held[facts.pull.pk] if comment.author in logins])


def _logins_in_doubt(pull: Pull) -> set[str]:
    return {each.login for each in pull.snapshot.permissions if each.access in (Access.REFUSED, Access.UNKNOWN)}


def _with_findings(every: Sequence[PullFacts]) -> Iterator[PullFacts]:
    findings = rows_of(_pulls(every), Finding.objects.all())
    could_have_fixes = [facts for facts in every if findings[facts.pull.pk] or _failed_checks(facts.pull)]
    with_fixes = list(_with_fixes(could_have_fixes))
    yield from (facts for facts in with_fixes if not findings[facts.pull.pk])
    yield from _with_evidence([facts for facts in with_fixes if findings[facts.pull.pk]], findings)


def _with_fixes(every: Sequence[PullFacts]) -> Iterator[PullFacts]:
    if not every:
        return
    without_briefs = Fix.objects.select_related("job", "proof").defer("job__brief", "job__rest_of_brief")
    fixes = rows_of(_pulls(every), without_briefs)
    checks = _grouped(_checks([facts.pull for facts in every if fixes[facts.pull.pk]]), lambda check: check.fix.pull_id)
    for facts in every:
        pull = facts.pull
        on_its_head = [check for check in checks[pull.pk] if check.head == pull.head]
        yield replace(facts, fixes=fixes[pull.pk], checks=on_its_head)


def _checks(pulls: Sequence[Pull]) -> list[FixCheck]:
    if not pulls:
        return []
    on_a_head = FixCheck.objects.filter(fix__pull__in=pulls, head__in=[pull.head for pull in pulls])
    return list(on_a_head.select_related("fix", "obstacle").order_by("pk"))


def _with_evidence(every: Sequence[PullFacts], findings: dict[int, list[Finding]]) -> Iterator[PullFacts]:
    if not every:
        return
    pulls = _pulls(every)
    here = Q(finding__pull__in=pulls)
    claims = _by_finding(Claim.objects.filter(here).select_related("comment").order_by("pk"))
    investigations = _by_finding(_investigations(every))
    decisions = _by_finding(Decision.objects.filter(here).select_related("person").order_by("pk"))
    hints = _by_finding(Hint.objects.filter(here).order_by("pk"))
    proofs = _by_finding(Proof.objects.filter(here).select_related("obstacle").order_by("pk"))
    verdicts = _grouped(_verdicts(pulls) if proofs else [], lambda verdict: verdict.proof.finding_id)
    traces = _grouped(_traces(pulls) if _any_failed_on_a_base(verdicts) else [], lambda trace: trace.proof.finding_id)
    dropped = _dropped({pk for its_own in traces.values() for trace in its_own if (pk := trace.taken_up_as_id)})
    peoples_threads = _peoples_threads(pulls)
    for facts in every:
        pull = facts.pull
        fixes = _by_finding(facts.fixes)
        checks = _grouped(facts.checks, lambda check: check.fix.finding_id)
        pushes = _pushes(facts)
        its_own = [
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
                traces=traces[finding.pk],
                dropped_below=dropped,
                fixes=fixes[finding.pk],
                checks=checks[finding.pk],
                pushes=pushes[finding.pk],
            )
            for finding in findings[pull.pk]
        ]
        yield replace(facts, findings=its_own, peoples_threads=peoples_threads[pull.pk])


def _investigations(every: Sequence[PullFacts]) -> list[Investigation]:
    jobs = (job for facts in every for job in facts.jobs.values())
    if not any(job.role == RoleName.INVESTIGATE and job.end for job in jobs):
        return []  # each comes of such a job
    their_own = Investigation.objects.filter(finding__pull__in=_pulls(every))
    return list(their_own.select_related("job").defer("job__brief").order_by("pk"))


def _verdicts(pulls: Sequence[Pull]) -> list[Verdict]:
    their_own = Verdict.objects.filter(proof__finding__pull__in=pulls)
    return list(their_own.select_related("proof", "obstacle").order_by("pk"))


def _any_failed_on_a_base(verdicts: dict[int | None, list[Verdict]]) -> bool:
    return any(verdict.on_base == Says.FAILS for its_own in verdicts.values() for verdict in its_own)


def _traces(pulls: Sequence[Pull]) -> list[Trace]:
    return list(Trace.objects.filter(proof__finding__pull__in=pulls).select_related("proof").order_by("pk"))


def _dropped(findings: set[int]) -> set[int]:
    """Those that a person has put aside, or whose pull request is open and no longer watched."""
    if not findings:
        return set()
    decisions = Decision.objects.filter(finding=OuterRef("pk"), round=OuterRef("round")).order_by("-pk")
    decided = Finding.objects.filter(pk__in=findings).annotate(kind=Subquery(decisions.values("kind")[:1]))
    is_put_aside = Q(kind__in=(Decision.Kind.DISMISS, Decision.Kind.DEFER))
    return set(decided.filter(is_put_aside | Q(pull__watching=False, pull__state="open")).values_list("pk", flat=True))


def _peoples_threads(pulls: Sequence[Pull]) -> dict[int, set[str]]:
    opened_by_a_person = Q(place="thread", bot="")
    comments = Comment.objects.filter(opened_by_a_person | Q(held=True), pull__in=pulls)
    threads = defaultdict(set)
    for pk, thread in comments.values_list("pull", "thread"):
        threads[pk].add(thread)
    return threads


def _pushes(facts: PullFacts) -> dict[int | None, list[Approval]]:
    fixed_finding: dict[int | None, int | None] = {fix.pk: fix.finding_id for fix in facts.fixes}
    return _grouped(facts.ledger.pushed, lambda push: fixed_finding[push.fix_id])


def _with_proposals(every: Sequence[PullFacts]) -> Iterator[PullFacts]:
    hindered = [facts for facts in every if _met_an_obstacle(facts)]
    if not hindered:
        return
    repositories = [facts.pull.repository_id for facts in hindered]
    proposals = Proposal.objects.filter(repository__in=repositories, state=Proposal.State.OPEN)
    proposed_for = set(proposals.values_list("repository", flat=True))
    for facts in hindered:
        yield replace(facts, recipe_proposed=facts.pull.repository_id in proposed_for)


def _met_an_obstacle(facts: PullFacts) -> bool:
    if not facts.findings:
        return False
    evidence: list[Proof | Verdict | FixCheck] = [*facts.checks]
    for finding in facts.findings:
        evidence += [*finding.proofs, *finding.verdicts]
    return any(row.obstacle for row in evidence)


def _with_logs(every: Sequence[PullFacts]) -> Iterator[PullFacts]:
    failing = [facts for facts in every if _failed_checks(facts.pull)]
    if not failing:
        return
    pulls = _pulls(failing)
    numbers = [number for pull in pulls for number in _failed_checks(pull)]
    logs = rows_of(pulls, JobLog.objects.filter(number__in=numbers).defer("text"))
    diagnoses = rows_of(pulls, Diagnosis.objects.filter(head__in=[pull.head for pull in pulls]))
    for facts in failing:
        pull = facts.pull
        failed = _failed_checks(pull)
        yield replace(
            facts,
            job_logs=[log for log in logs[pull.pk] if log.number in failed],
            diagnoses=[diagnosis for diagnosis in diagnoses[pull.pk] if diagnosis.head == pull.head],
        )


def _failed_checks(pull: Pull) -> list[int]:
    return [check.number for check in pull.snapshot.checks if check.conclusion in attempts.FAILED]


def _with_resolutions(every: Sequence[PullFacts]) -> Iterator[PullFacts]:
    conflicted = [facts for facts in every if facts.pull.latest_head.conflicts]
    pulls = _pulls(conflicted)
    without_texts = Resolution.objects.select_related("job").defer("patch", "job__brief", "job__rest_of_brief")
    resolutions = rows_of(pulls, without_texts)
    on_a_base = Merge.objects.filter(base__in=[pull.snapshot.base for pull in pulls])
    merges = rows_of(pulls, on_a_base.select_related("resolution"))
    guidance = rows_of(pulls, Guidance.objects.select_related("person"))
    for facts in conflicted:
        pull = facts.pull
        current = [each for each in merges[pull.pk] if (each.head, each.base) == (pull.head, pull.snapshot.base)]
        yield replace(facts, resolutions=resolutions[pull.pk], merges=current, guidance=guidance[pull.pk])


def _with_brake(every: Sequence[PullFacts]) -> Iterator[PullFacts]:
    pushed = [facts for facts in every if _first_pushed_onto(facts)]
    if not pushed:
        return
    releases = rows_of(_pulls(pushed), Release.objects.all())
    never_released = [facts for facts in pushed if not releases[facts.pull.pk]]
    commits = [_first_pushed_onto(facts) for facts in never_released]
    heads = rows_of(_pulls(never_released), Head.objects.filter(sha__in=commits))
    for facts in pushed:
        pk = facts.pull.pk
        if releases[pk]:
            yield replace(facts, release=releases[pk][-1])
        else:
            before = (head for head in heads[pk] if head.sha == _first_pushed_onto(facts))
            yield replace(facts, head_before_pushes=next(before, None))


def _first_pushed_onto(facts: PullFacts) -> str:
    """The head before Babysit's first push; empty until there is one."""
    return next((delivery.head for delivery in facts.ledger.deliveries if delivery.pushed_at), "")


def _pulls(every: Sequence[PullFacts]) -> list[Pull]:
    return [facts.pull for facts in every]


Row = TypeVar("Row", Claim, Investigation, Decision, Hint, Proof, Fix)


def _by_finding(rows: Iterable[Row]) -> dict[int | None, list[Row]]:
    return _grouped(rows, lambda row: row.finding_id)


def _grouped(rows: Iterable[T], owner_of: Callable[[T], int | None]) -> dict[int | None, list[T]]:
    """An owner that has no rows gets an empty list."""
    grouped = defaultdict(list)
    for row in rows:
        grouped[owner_of(row)].append(row)
    return grouped
