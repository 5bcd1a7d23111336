"""Turning approved fixes into commits."""

from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import urlsplit

from django.conf import settings

from babysit.git import trees
from babysit.git.mirror import Mirror
from babysit.pulls import access
from babysit.scope.models import Approval, Delivery


def build(delivery: Delivery, approvals: Sequence[Approval]) -> list[tuple[Approval, str]]:
    """Each approval with its commit, in order. A fix that overlaps an earlier one is left out."""
    mirror = access.mirror(delivery.pull, delivery.head)
    email = f"{delivery.author}@users.noreply.{urlsplit(settings.GITHUB_SERVER_URL).hostname}"
    built: list[tuple[Approval, str]] = []
    tip = delivery.head
    for together in _by_commit(approvals):
        tree, applied = _applied(mirror, mirror.tree(tip), together)
        if not applied:
            continue
        committer = f"{applied[0].grant.person} with Babysit"
        tip = trees.commit(
            mirror, tree, tip, _message(applied),
            author=delivery.author, email=email, committer=committer, at=delivery.built_at,
        )  # fmt: skip
        built += [(approval, tip) for approval in applied]
    return built


def _by_commit(approvals: Sequence[Approval]) -> list[list[Approval]]:
    grouped: dict[object, list[Approval]] = defaultdict(list)
    for approval in approvals:
        grouped[approval.grant if approval.shared_subject else approval].append(approval)
    return list(grouped.values())


def _applied(mirror: Mirror, tree: str, approvals: Sequence[Approval]) -> tuple[str, list[Approval]]:
    applied = []
    for approval in approvals:
        assert approval.fix
        try:
            changed = trees.merged(mirror, tree, approval.fix.patch)
        except trees.DoesNotApply:
            continue
        if changed != tree:
            tree = changed
            applied.append(approval)
    return tree, applied


def _message(approvals: Sequence[Approval]) -> str:
    if len(approvals) == 1:
        return approvals[0].text
    return "\n\n".join([approvals[0].shared_subject, *(approval.text for approval in approvals)])
