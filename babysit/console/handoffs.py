"""Handing a finding to a colleague. Nothing of it reaches GitHub or an agent."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from babysit.console.models import Handoff
from babysit.cycle import activity, lately
from babysit.errors import Problem
from babysit.findings.models import Finding
from babysit.pulls import sight
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull


def of(pulls: Iterable[Pull]) -> dict[int, Handoff]:
    """By finding."""
    handed = Handoff.objects.filter(finding__pull__in=list(pulls)).select_related("to", "by")
    return {handoff.finding_id: handoff for handoff in handed}


def colleagues(person: User) -> QuerySet[User]:
    """Those who could decide or approve it."""
    return User.objects.filter(is_active=True, is_staff=True).exclude(pk=person.pk).order_by("username")


def hand(finding: Finding, person: User, to: int | None, note: str) -> str:
    colleague = colleagues(person).filter(pk=to or 0).first()
    if not colleague:
        raise Problem("Choose a colleague who is an approver.")
    if finding.pull.repository_id in sight.of(colleague).hidden:
        raise Problem(f"{colleague} cannot read {finding.pull.repository} on GitHub. Choose another colleague.")
    with changing(finding.pull) as pull:
        activity.check_watched(pull)
        handed = {"to": colleague, "by": person, "note": note, "at": timezone.now()}
        Handoff.objects.update_or_create(handed, finding=finding)
        pull.record(f"Handed it to {colleague}. {note}".strip(), by=person, finding=finding.pk)
    return f"Handed it to {colleague}."


def end(finding: Finding, person: User) -> str:
    with changing(finding.pull) as pull:
        handoff = Handoff.objects.filter(finding=finding).select_related("to").first()
        if not handoff:
            last = lately.quoted(lately.recorded(pull, finding=finding.pk))
            raise Problem(lately.joined("It is not handed to anyone now.", last))
        handoff.delete()
        pull.record(f"Ended its hand-off to {handoff.to}.", by=person, finding=finding.pk)
    return f"It is no longer with {handoff.to}."


def close(findings: Iterable[int]) -> None:
    """Once someone has decided or approved them, there is nothing left to look after."""
    Handoff.objects.filter(finding__in=list(findings)).delete()
