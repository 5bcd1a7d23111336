"""All that is part of no finding: comments, and the paragraphs of others."""

from dataclasses import dataclass

from babysit.findings import intake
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
    found += [Ignored(comment, reason) for comment, reason in intake.ignored(pull) if comment.pk not in listed]
    return sorted(found, key=lambda each: each.comment.pk)
