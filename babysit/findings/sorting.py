"""What becomes of a claim that was read for its meaning: it is kept, set aside, or restated in parts.

Call while changing the pull request.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from django.utils import timezone

from babysit.bots.values import Stated
from babysit.findings import intake, paragraphs, placing
from babysit.findings.models import Claim

RESTATED = "It was restated as separate claims."


def keep(claim: Claim, numbers: Collection[int], by: object) -> Claim:
    """These paragraphs of a whole claim go on as one claim, which is returned."""
    if not _is_all(claim, numbers):
        part = part_of(claim, Stated(text=paragraphs.joined(claim.text, numbers)))
        restate(claim, [placing.Arrival(part, undivided=True)], numbers, by)
        return part
    claim.whole = False
    _place_again(claim)
    claim.finding.pull.record(f"Kept a comment by {claim.author} as a claim.", by=by, finding=claim.finding_id)
    return claim


def set_aside(claim: Claim, numbers: Collection[int], reason: str, by: object) -> None:
    """These paragraphs ask for nothing."""
    if _is_all(claim, numbers):
        _close(claim, reason, by)
    else:
        set_part_aside(claim, numbers, reason, by)


def set_part_aside(claim: Claim, numbers: Collection[int], reason: str, by: object) -> None:
    part = part_of(claim, Stated(text=paragraphs.joined(claim.text, numbers)))
    part.finding = claim.finding
    part.set_aside = reason
    part.save()
    _account_for(claim, numbers, by)


def restate(claim: Claim, parts: Sequence[placing.Arrival], numbers: Collection[int], by: object) -> None:
    """The parts take the place of these paragraphs."""
    _account_for(claim, numbers, by)
    placing.place(claim.finding.pull, parts)


def clear(claim: Claim, by: object) -> None:
    """A person says that a whole claim asks for nothing. It stays whole, so that it waits again if that is undone."""
    claim.set_aside = f"{by} cleared it as asking for nothing."
    claim.save(update_fields=["set_aside"])
    claim.finding.pull.record(f"Cleared a comment by {claim.author}.", by=by, finding=claim.finding_id)


def bring_back(claim: Claim, by: object) -> None:
    claim.set_aside = ""
    if claim.whole:
        claim.save(update_fields=["set_aside"])
    else:
        _place_again(claim)
    claim.finding.pull.record(f"Brought back a comment by {claim.author}.", by=by, finding=claim.finding_id)


def part_of(claim: Claim, stated: Stated, *, with_suggestion: bool = True) -> Claim:
    """What is not stated is as in the claim. A suggested change is for the claim's lines, and so stays there."""
    stays = stated.path in ("", claim.path) and stated.line in (None, claim.line)
    stated = replace(
        stated,
        path=stated.path or claim.path,
        severity=stated.severity or claim.severity,
        category=claim.category,
        suggestion=claim.suggestion if with_suggestion and (stays or not claim.path) else "",
        addressed=claim.addressed,
    )
    if stays:
        lines = {name: getattr(claim, name) for name in ("line", "end_line", "old_line", "old_end_line", "hunk")}
        stated = replace(stated, **lines)
    part = intake.new_claim(stated, claim.comment, claim.commit)
    part.key = claim.key  # so that it is retired with the text that it came from
    part.part_of = claim
    return part


def _is_all(claim: Claim, numbers: Collection[int]) -> bool:
    return len(numbers) == len(paragraphs.numbered(claim.text))


def _account_for(claim: Claim, numbers: Collection[int], by: object) -> None:
    claim.accounted = sorted({*claim.accounted, *numbers})
    claim.save(update_fields=["accounted"])
    if not claim.unsorted and not claim.set_aside:
        _close(claim, RESTATED, by)


def _close(claim: Claim, reason: str, by: object) -> None:
    claim.set_aside = reason
    claim.whole = False
    claim.save(update_fields=["set_aside", "whole"])
    claim.finding.pull.record(f"Set a claim aside: {reason}", by=by, finding=claim.finding_id)
    placing.carry_on_without(claim, by)


def _place_again(claim: Claim) -> None:
    claim.created_at = timezone.now()  # no decision from before now was made with it in view
    edited = claim.comment is not None and claim.comment.claims.filter(retired=Claim.EDITED_OUT).exists()
    placing.place(claim.finding.pull, [placing.Arrival(claim, edited=edited, undivided=True)])
