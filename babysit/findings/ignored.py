"""All that is part of no finding: comments, and the paragraphs of others."""

from dataclasses import dataclass

from babysit.findings.models import Claim, Comment
from babysit.pulls.models import Pull


@dataclass(frozen=True)
class Ignored:
    comment: Comment
    reason: str
    claim: Claim | None = None  # where someone judged that it asks for nothing, which a person can undo


def of(pull: Pull) -> list[Ignored]:
    judged = Claim.objects.asking_nothing().filter(comment__pull=pull).select_related("comment").order_by("pk")
    found = [Ignored(claim.comment, claim.set_aside, claim) for claim in judged if claim.comment]
    listed = {each.comment.pk for each in found}
    found += [Ignored(comment, reason) for comment, reason in comments(pull) if comment.pk not in listed]
    return sorted(found, key=lambda each: each.comment.pk)


def comments(pull: Pull) -> list[tuple[Comment, str]]:
    """Each comment that is part of no finding, with the reason."""
    found = []
    for comment in pull.comments.order_by("pk").prefetch_related("claims"):
        claims = comment.claims.all()
        if any(claim.is_live for claim in claims):
            continue
        why = comment.ignored or next(claim.set_aside for claim in claims if claim.set_aside)
        found.append((comment, why))
    return found
