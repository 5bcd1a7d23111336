"""A poll that is not charged: it sees comments, pushes, a base that moves and a workflow that ends.

It cannot see resolved threads, edits, reactions or single checks, so it never confirms a snapshot.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from django.conf import settings

from babysit.github import ci, glances, memory, parts
from babysit.github.client import Client
from babysit.github.parts import Fingerprint
from babysit.pulls import access
from babysit.pulls.models import Pull

MOST_REPOSITORIES = 5  # each takes a request
MOST_BASES = 3
MOST_RUNNING = 5  # heads whose workflows are looked at
MOST_IN_A_ROW = 3
LONGEST_UNCONFIRMED = timedelta(minutes=2)
CLOCKS_DIFFER = timedelta(minutes=1)


def will_do(pulls: Sequence[Pull], now: datetime) -> bool:
    """Whether the fingerprints can wait until the next poll."""
    interval = timedelta(seconds=settings.POLL_SECONDS)
    longest = min(LONGEST_UNCONFIRMED, (MOST_IN_A_ROW + 1) * interval) - interval / 2
    for pull in pulls:
        known = Fingerprint.load(pull.fingerprint)
        is_recent = pull.confirmed_at and timedelta(0) <= now - pull.confirmed_at < longest
        if pull.read_error or not is_recent or not known or not known.is_worked_out:
            return False
    return len({pull.repository_id for pull in pulls}) <= MOST_REPOSITORIES


def glance(pulls: Sequence[Pull]) -> dict[Pull, Fingerprint] | None:
    """Those that have changed, and what is known of how. None if only fingerprints can tell."""
    known = {pull: found for pull in pulls if (found := Fingerprint.load(pull.fingerprint))}
    by_repository: dict[str, dict[Pull, Fingerprint]] = defaultdict(dict)
    for pull in known:
        by_repository[pull.repository.name][pull] = known[pull]
    seen = dict(known)
    with access.github(pulls[0].repository.name) as client:
        for repository, its_own in by_repository.items():
            latest = glances.latest_pulls(client, repository)
            if not latest or not _reaches_back(latest, its_own):
                return None
            if _has_a_base_moved(client, repository, latest[0].pushed_at, its_own.values()):
                return None
            listed = {each.number: each for each in latest}
            seen |= {pull: _with(known[pull], listed[pull.number]) for pull in its_own if pull.number in listed}
        running = [pull for pull in known if known[pull].is_running and seen[pull].head == pull.head]
        for pull in running[:MOST_RUNNING]:
            if _has_a_workflow_changed(client, pull):
                seen[pull] = replace(seen[pull], checks=parts.CHANGED)
    return {pull: seen[pull] for pull in known if seen[pull] != known[pull]}


def _with(known: Fingerprint, listed: glances.Listed) -> Fingerprint:
    if listed.head != known.head:
        return replace(known, head=listed.head, feedback=parts.CHANGED, checks=parts.CHANGED)
    if listed.updated_at > known.updated_at:
        return replace(known, updated_at=listed.updated_at, feedback=parts.CHANGED)
    return known


def _reaches_back(latest: Sequence[glances.Listed], known: Mapping[Pull, Fingerprint]) -> bool:
    """Whether all that has changed is on this one page."""
    if len(latest) < glances.PAGE:
        return True
    confirmed_at = min(pull.confirmed_at for pull in known if pull.confirmed_at)
    as_confirmed = {(pull.number, each.updated_at) for pull, each in known.items()}
    has_an_unchanged_one = any((each.number, each.updated_at) in as_confirmed for each in latest)
    return has_an_unchanged_one or latest[-1].time < confirmed_at - CLOCKS_DIFFER


def _has_a_base_moved(client: Client, repository: str, pushed_at: str, known: Iterable[Fingerprint]) -> bool:
    """Asked only after a push to the repository. The very first glance leaves it to the fingerprints."""
    earlier = client.memory.recall("push", repository)
    if earlier == pushed_at:
        return False
    bases = {(each.base_branch, each.base) for each in known} if earlier else set()
    client.memory.note("push", repository, pushed_at, memory.ANSWER_SECONDS)
    return len(bases) > MOST_BASES or any(glances.tip(client, repository, branch) != tip for branch, tip in bases)


def _has_a_workflow_changed(client: Client, pull: Pull) -> bool:
    runs = pull.snapshot.workflow_runs
    is_under_way = not all(run.conclusion for run in runs)
    return is_under_way and ci.workflow_runs(client, pull.repository.name, pull.head) != runs
