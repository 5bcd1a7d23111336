"""Turning approved fixes, or an approved merge of the base, into commits."""

from collections import defaultdict
from collections.abc import Sequence

from babysit.git import conventions, trees
from babysit.git.mirror import Mirror
from babysit.git.trees import Who
from babysit.merges import resolved
from babysit.pulls import access, logins
from babysit.pulls.models import Secret, Site
from babysit.scope.manner import Signing
from babysit.scope.models import Approval, Delivery


def build(delivery: Delivery, approvals: Sequence[Approval]) -> list[tuple[Approval, str]]:
    """Each approval with its commit, in order. A fix that overlaps an earlier one is left out."""
    merge = delivery.merge
    mirror = resolved.rebuilt(merge) if merge else access.mirror(delivery.pull, delivery.head)
    babysit = Who(delivery.author, logins.private_address(delivery.author))
    signer, key = _signer() if any(each.signing == Signing.KEY for each in approvals) else (None, "")
    built: list[tuple[Approval, str]] = []
    tip = delivery.head
    for together in _by_commit(approvals):
        tree, applied = (merge.tree, together) if merge else _applied(mirror, mirror.tree(tip), together)
        if not applied:
            continue
        first = applied[0]
        author = Who.parse(first.sign_off) if first.sign_off else babysit
        committer = signer or Who(f"{first.grant.person} with Babysit", babysit.email)
        tip = trees.commit(
            mirror,
            tree,
            tip,
            message(applied),
            author=author,
            committer=committer,
            at=delivery.built_at,
            key=key,
            merging=merge.base if merge else "",
        )
        built += [(approval, tip) for approval in applied]
    return built


def message(approvals: Sequence[Approval]) -> str:
    """Of the one commit that they share."""
    first = approvals[0]
    texts = [approval.text for approval in approvals]
    text = "\n\n".join([first.shared_subject, *texts] if len(texts) > 1 else texts)
    return conventions.signed_off(text, first.sign_off) if first.sign_off else text


def _signer() -> tuple[Who, str]:
    """GitHub accepts a signature only if the committer's account has the key."""
    site = Site.load()
    return Who(site.signer_name, site.signer_email), site.secret(Secret.SIGNING_KEY)


def _by_commit(approvals: Sequence[Approval]) -> list[list[Approval]]:
    if any(approval.signing == Signing.GITHUB for approval in approvals):
        return [list(approvals)]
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
