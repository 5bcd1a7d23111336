"""Which job someone outside Babysit gets next, and why there is none."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Count, Max, Q, QuerySet
from django.utils import timezone

from babysit.agents import jobs
from babysit.agents.models import Job
from babysit.agents.questions import RoleName
from babysit.cycle import openings
from babysit.errors import Problem
from babysit.findings.models import Finding
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.state.loading import overview_of
from babysit.state.needs import JobNeed

MOST_LISTED = 20


@dataclass(frozen=True)
class Wish:
    pull: Pull | None = None
    role: str = ""
    finding: int | None = None

    @classmethod
    def of(cls, pull: Pull | None, role: str = "", finding: int | None = None) -> "Wish":
        if finding is None:
            return cls(pull, role)
        findings = pull.findings.all() if pull else Finding.objects.all()
        found = findings.filter(pk=finding).first()
        if not found:
            raise Problem(f"There is no finding {finding}{f' in {pull}' if pull else ''}. `status` lists them.")
        return cls(found.pull, role, finding)

    @property
    def is_specific(self) -> bool:
        """Whoever names a role or a finding gets such a job, even though a group job may replace it."""
        return bool(self.role) or self.finding is not None

    def is_met_by(self, need: JobNeed) -> bool:
        return self.role in ("", need.question.role) and self.finding in (None, need.finding)


def best(wish: Wish) -> Job | None:
    waiting = _within(jobs.unclaimed(), wish).select_related("pull__repository").order_by("rank", "pk")
    if wish.role:
        waiting = waiting.filter(role=wish.role)
    if wish.finding:
        waiting = waiting.filter(finding=wish.finding)
    if not wish.is_specific:
        waiting = waiting.filter(held=False)
    unopened = _unopened(wish) if wish.is_specific else []
    pulls = {*waiting.order_by().values_list("pull", flat=True).distinct(), *(each.pull.pk for each in unopened)}
    for in_turn in _in_turns(pulls):  # past the first only if someone else has just taken its last job
        job = _most_urgent(waiting.filter(pull__in=in_turn), [each for each in unopened if each.pull.pk in in_turn])
        if job:
            return job
    return None


def why_held(wish: Wish) -> str:
    """For when there is no job: whether a group job is the cause."""
    grouping = _group_jobs(wish).first()
    if not grouping:
        return ""
    if wish.finding:
        is_whole = Finding.objects.get(pk=wish.finding).claims.live().filter(whole=True).exists()
        return f"Finding {wish.finding} waits for the group job, which is job {grouping.pk}." if is_whole else ""
    if grouping.is_claimed:
        return f"Other jobs wait for group job {grouping.pk}, which {grouping.worker} has. Ask again when it is done."
    return f"Comments wait for group job {grouping.pk}. Ask for the role `group` first."


def claimed(wish: Wish) -> str:
    """The open jobs that someone has, in words."""
    taken = _within(Job.objects.filter(end="", claimed_until__gt=timezone.now()), wish).order_by("pk")
    named = [f"job {pk} ({role})" for pk, role in taken.values_list("pk", "role")]
    if len(named) > MOST_LISTED:
        named[MOST_LISTED:] = [f"and {len(named) - MOST_LISTED} more"]
    return ", ".join(named)


@dataclass(frozen=True)
class _Unopened:
    rank: int
    pull: Pull
    need: JobNeed


def _in_turns(pulls: Collection[int]) -> list[list[int]]:
    """First those with the fewest jobs in someone's hands, then those longest without one. Equals go together."""
    in_hand = Count("jobs", filter=Q(jobs__end="", jobs__claimed_until__gt=timezone.now()))
    served = Pull.objects.filter(pk__in=pulls).values_list("pk").annotate(in_hand=in_hand, last=Max("jobs__claimed_at"))
    places = defaultdict(list)
    for pk, taken, last in served:
        places[taken, last.timestamp() if last else 0].append(pk)
    return [places[place] for place in sorted(places)]


def _most_urgent(waiting: QuerySet[Job], unopened: Collection[_Unopened]) -> Job | None:
    job = waiting.first()
    rival = min(unopened, key=lambda each: each.rank, default=None)
    if rival and (not job or rival.rank < job.rank):
        _open(rival)
        return waiting.first()
    return job


def _unopened(wish: Wish) -> list[_Unopened]:
    found = []
    for pk in _group_jobs(wish).values_list("pull", flat=True):
        overview = overview_of(Pull.current(pk))
        needs = [need for need in overview.held if wish.is_met_by(need) and need.key not in overview.facts.jobs]
        found += [_Unopened(overview.rank(need), overview.pull, need) for need in needs]
    return found


def _open(unopened: _Unopened) -> None:
    with changing(unopened.pull) as pull:
        overview = overview_of(pull)
        if overview.holds(unopened.need):
            openings.open_held(overview, unopened.need)


def _group_jobs(wish: Wish) -> QuerySet[Job]:
    return _within(Job.objects.filter(role=RoleName.GROUP, end=""), wish).order_by("pk")


def _within(among: QuerySet[Job], wish: Wish) -> QuerySet[Job]:
    return among.filter(pull=wish.pull) if wish.pull else among
