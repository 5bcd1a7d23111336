"""Asking GitHub what the team's linked people may do in each repository."""

from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from babysit.errors import Problem
from babysit.github import permissions
from babysit.github.errors import NotFound, Unavailable
from babysit.github.values import Level
from babysit.pulls import access
from babysit.pulls.changes import changing_all
from babysit.pulls.models import Link, Repository, Right
from babysit.scope import grants
from babysit.scope.models import Grant

BELIEVED_FOR = timedelta(minutes=5)
MOST_AT_ONCE = 50


def before_approving(person: User, repository: Repository) -> None:
    """Call outside a transaction. `scope.approvers` then reads the answer."""
    link = Link.objects.filter(person=person).first()
    if not link:
        return
    try:
        renew(link, repository)
    except Problem as problem:
        raise Problem(f"Nothing was approved, since your access to {repository} is not known. {problem}") from None


def before_watching(person: User, repository: str) -> None:
    link = Link.objects.filter(person=person).first()
    if not link:
        return
    with suppress(NotFound):  # other words would tell which private repositories exist
        if _ask(link, repository).may_see:
            return
    raise Problem(f"{link.login} cannot read {repository} on GitHub, or Babysit cannot find it. Check the address.")


def before_showing(person: User, repository: Repository) -> None:
    """For one that they have just begun to watch."""
    for link in Link.objects.filter(person=person):
        renew(link, repository)


def keep_fresh(person: User | None = None) -> None:
    """The new and the oldest few. While GitHub cannot be asked, its last answer stands."""
    links = Link.objects.filter(person=person) if person else Link.objects.filter(person__is_active=True)
    never = timezone.now() - timedelta(days=365)
    for link in links:
        unasked = Repository.objects.exclude(rights__link=link)
        rows = [Right(link=link, repository=each, level=Level.UNKNOWN, asked_at=never) for each in unasked]
        Right.objects.bulk_create(rows, ignore_conflicts=True)
    due = Right.objects.filter(link__in=links, asked_at__lt=timezone.now() - BELIEVED_FOR)
    for right in due.select_related("link", "repository").order_by("asked_at")[:MOST_AT_ONCE]:
        Right.objects.filter(pk=right.pk).update(asked_at=timezone.now())
        try:
            renew(right.link, right.repository)
        except Unavailable:
            return
        except Problem:
            continue  # the repository's pull requests tell of it


def renew(link: Link, repository: Repository) -> None:
    level = _ask(link, repository.name)
    Right.objects.update_or_create({"level": level, "asked_at": timezone.now()}, link=link, repository=repository)
    if not level.may_approve:
        _end_standing_grants(link, repository)


def _ask(link: Link, repository: str) -> Level:
    with access.github(repository) as client:
        return permissions.level_of(client, repository, link.login, link.number)


def _end_standing_grants(link: Link, repository: Repository) -> None:
    """Such a grant would go on approving in their name."""
    theirs = Grant.objects.filter(person=link.person_id, pull__repository=repository)
    standing = theirs.filter(passes__isnull=False, revoked_at=None)
    if not standing.exists():
        return
    with changing_all(repository.pulls.filter(pk__in=standing.values("pull"))) as pulls:
        for pull in pulls:
            pull.record(f"{link.login} no longer has write access to {repository}.", by="GitHub")
        grants.revoke(standing, "Babysit")
