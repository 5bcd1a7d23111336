"""Turning approved fixes into commits."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from django.conf import settings

from babysit.git import trees
from babysit.pulls import access
from babysit.scope.models import Approval, Delivery


def build(delivery: Delivery, approvals: Sequence[Approval]) -> list[tuple[Approval, str]]:
    """One commit each, in order. A fix that overlaps an earlier one is left out."""
    mirror = access.mirror(delivery.pull, delivery.head)
    email = f"{delivery.author}@users.noreply.{urlsplit(settings.GITHUB_SERVER_URL).hostname}"
    built = []
    tip = delivery.head
    for approval in approvals:
        assert approval.fix
        try:
            tree = trees.patched(mirror, tip, approval.fix.patch)
        except trees.DoesNotApply:
            continue
        committer = f"{approval.grant.person} with Babysit"
        tip = trees.commit(
            mirror, tree, tip, approval.text,
            author=delivery.author, email=email, committer=committer, at=delivery.built_at,
        )  # fmt: skip
        built.append((approval, tip))
    return built
