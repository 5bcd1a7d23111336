"""Reading the rows of many pull requests with one query."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from django.db.models import Max, Model, QuerySet, prefetch_related_objects

from babysit.pulls.models import Head, Pull, Snapshot

Row = TypeVar("Row", bound=Model)


def rows_of(pulls: Sequence[Pull], rows: QuerySet[Row]) -> dict[int, list[Row]]:
    """Each pull request's rows, oldest first. As with a related manager, reading a row's `pull` makes no query."""
    if not pulls:
        return {}
    by_id = {pull.pk: pull for pull in pulls}
    found: dict[int, list[Row]] = {pk: [] for pk in by_id}
    row: Any
    for row in rows.filter(pull__in=list(by_id)).order_by("pk"):
        row.pull = by_id[row.pull_id]
        found[row.pull_id].append(row)
    return found


def fetch_latest(pulls: Sequence[Pull]) -> None:
    """Query each one's repository, snapshot and latest head now, so that reading them later makes no query."""
    prefetch_related_objects(pulls, "repository")
    read = [pull for pull in pulls if pull.head]
    for pull, snapshot in _newest(Snapshot, _lacking("snapshot", read)):
        pull.snapshot = snapshot.value
    for pull, head in _newest(Head, _lacking("latest_head", read)):
        pull.latest_head = head


def _lacking(cached_property: str, pulls: Sequence[Pull]) -> list[Pull]:
    return [pull for pull in pulls if cached_property not in vars(pull)]


def _newest(model: type[Row], pulls: Sequence[Pull]) -> Iterator[tuple[Pull, Row]]:
    if not pulls:
        return
    by_id = {pull.pk: pull for pull in pulls}
    rows = model._default_manager
    newest = rows.filter(pull__in=list(by_id)).values("pull").annotate(newest=Max("pk")).values("newest")
    row: Any
    for row in rows.filter(pk__in=newest):
        row.pull = by_id[row.pull_id]
        yield row.pull, row
