"""Putting claims into findings, and moving them between findings. Call with the pull request locked."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.utils import timezone

from babysit.errors import Problem
from babysit.findings import coverage, grouping
from babysit.findings.models import Claim, ClaimSet, Finding
from babysit.pulls.models import Pull

LONG = 2_000  # characters; a text this long can gain a problem and still resemble what it was


@dataclass(frozen=True, eq=False)
class Arrival:
    claim: Claim  # new, or no longer whole or set aside
    edited: bool = False  # it comes from an edit, so it counts even if it resembles what it replaces
    joins: Finding | None = None  # where the group job says that it belongs
    undivided: bool = False  # it was kept as it came, and so may hold many problems


def place(pull: Pull, arrivals: Sequence[Arrival]) -> None:
    """A whole claim stays alone, so that it changes no ruling before it is known to ask for something."""
    free = [arrival for arrival in arrivals if not arrival.claim.whole and not arrival.joins]
    led = _proposed(pull, [arrival for arrival in free if not arrival.claim.is_reply])
    for arrival in arrivals:
        if arrival.claim.whole:
            found(pull, [arrival.claim])
        elif arrival.joins:
            _join(pull, list(_placed(pull).filter(finding=arrival.joins)), [arrival], arrival.joins)
        elif arrival in led:
            _settle(pull, *led[arrival])
    # Replies go last, since the claim that opened their thread may be arriving with them.
    for arrival in free:
        if arrival.claim.is_reply:
            _follow_up(pull, arrival.claim)


def carry_on_without(claim: Claim, by: object) -> None:
    """A finding that has other claims must not be named or judged by one that was set aside."""
    finding = Finding.objects.get(pk=claim.finding_id)
    staying = finding.claims.live().order_by("pk").first()
    if staying:
        _name_after(finding, staying)
        finding.reopen("One of its claims was set aside.", by)


def split(claims: Sequence[Claim], by: object, *, pin: bool = False) -> Finding:
    """Move claims of one finding into a finding of their own."""
    source = claims[0].finding
    staying = source.claims.live().exclude(pk__in=[claim.pk for claim in claims]).order_by("pk").first()
    if not staying:
        raise Problem("That would leave the finding empty. Keep at least one claim in it.")
    _name_after(source, staying)
    source.pinned = source.pinned or pin
    source.save(update_fields=["pinned"])
    finding = found(source.pull, claims, pinned=pin)
    finding.round = source.round + 1  # so that no draft which moves with the claims passes for one of this round
    finding.save(update_fields=["round"])
    finding.came_from.add(source)
    # Claims that have different causes are no repeats of each other.
    finding.claims.filter(repeats__finding=source).update(repeats=None)
    source.claims.filter(repeats__finding=finding).update(repeats=None)
    coverage.follow(source, finding)
    source.pull.record(f"Split finding {finding.pk} off.", by=by, finding=source.pk)
    source.pull.record(f"Came from finding {source.pk}, by a split.", by=by, finding=finding.pk)
    return finding


def merge(into: Finding, other: Finding, by: object, *, pin: bool = False) -> None:
    if into.pk == other.pk or into.pull_id != other.pull_id:
        raise Problem("Choose another finding of the same pull request.")
    if not other.claims.exists() or not into.claims.exists():
        raise Problem("One of the two has been merged into another finding already. Look at the page again.")
    into.take_as_claimed()
    other.take_as_claimed()
    other.claims.update(finding=into)
    other.proofs.update(finding=into)
    other.fixes.update(finding=into)
    into.came_from.add(other)
    into.round = max(into.round, other.round)
    into.pinned = into.pinned or pin
    into.save(update_fields=["pinned"])
    into.pull.record(f"Merged into finding {into.pk}.", by=by, finding=other.pk)
    into.reopen(f"Finding {other.pk} was merged into it.", by)


def retire(claim: Claim, why: str) -> None:
    if not claim.retired:
        claim.retired_at = timezone.now()
    claim.retired = why
    claim.save(update_fields=["retired", "retired_at"])
    claim.finding.pull.record(f"A claim by {claim.author} is retired. {why}", by="GitHub", finding=claim.finding_id)


def revive(claim: Claim) -> None:
    claim.retired = ""
    claim.save(update_fields=["retired"])
    finding = Finding.objects.get(pk=claim.finding_id)
    finding.pull.record(f"A claim by {claim.author} is back.", by="GitHub", finding=finding.pk)
    if claim.is_live and coverage.was_ruled_without(claim):
        finding.reopen(f"A claim by {claim.author} is back, which the last ruling did not see.")


def found(pull: Pull, claims: Sequence[Claim], *, pinned: bool = False) -> Finding:
    lead = next((claim for claim in claims if claim.path), claims[0])
    finding = pull.findings.create(title=lead.title, path=lead.path, line=lead.line, pinned=pinned)
    for claim in claims:
        claim.finding = finding
        claim.save()
    return finding


def resembling(claims: Sequence[Claim], findings: Sequence[Finding]) -> Finding | None:
    """The first of these findings that one of the claims would join, were they on its pull request."""
    placed = Claim.objects.filter(finding__in=findings, set_aside="", whole=False)
    others = list(placed.select_related("comment").order_by("pk"))
    proposed = _grouped(others, claims)
    joined = {others[min(group)].finding_id for group in proposed if min(group) < len(others) <= max(group)}
    return next((finding for finding in findings if finding.pk in joined), None)


def _name_after(finding: Finding, claim: Claim) -> None:
    finding.title = claim.title
    finding.path = claim.path
    finding.line = claim.line
    finding.save(update_fields=["title", "path", "line"])


def _placed(pull: Pull) -> ClaimSet:
    """Retired claims take part, so that a problem raised again finds its earlier ruling."""
    claims = Claim.objects.filter(finding__pull=pull, set_aside="", whole=False)
    return claims.select_related("comment", "finding").order_by("pk")


def _on_their_own(pull: Pull, claims: Sequence[Claim]) -> Finding:
    """A claim that waited alone keeps its finding, whose id people and scripts may have noted."""
    lead = claims[0]
    has_a_home = len(claims) == 1 and lead.pk and not lead.finding.claims.exclude(pk=lead.pk).exists()
    if not has_a_home:
        return found(pull, claims)
    lead.save()
    return lead.finding


def _proposed(pull: Pull, arrivals: Sequence[Arrival]) -> dict[Arrival, tuple[list[Claim], list[Arrival]]]:
    """Each group's earlier claims and its arrivals, by the first of those."""
    if not arrivals:
        return {}
    claims = list(_placed(pull).exclude(comment__place="reply"))
    first_new = len(claims)
    proposed = {}
    for group in _grouped(claims, [arrival.claim for arrival in arrivals]):
        old = [claims[index] for index in group if index < first_new]
        new = [arrivals[index - first_new] for index in group if index >= first_new]
        if new:
            proposed[new[0]] = (old, new)
    return proposed


def _grouped(placed: Sequence[Claim], new: Sequence[Claim]) -> list[list[int]]:
    """By index, with the placed claims first. Those stay in their findings."""
    groups = defaultdict(list)
    for index, claim in enumerate(placed):
        groups[claim.finding_id].append(index)
    return grouping.propose([_item(claim) for claim in (*placed, *new)], list(groups.values()))


def _settle(pull: Pull, old: Sequence[Claim], new: Sequence[Arrival]) -> None:
    if old:
        _join(pull, old, new, old[0].finding)
        return
    finding = _on_their_own(pull, [arrival.claim for arrival in new])
    pull.record(f"New finding: {finding.label}", by=new[0].claim.author, finding=finding.pk)


def _join(pull: Pull, old: Sequence[Claim], arrivals: Sequence[Arrival], finding: Finding) -> None:
    """Add claims to the finding of the old ones, and reopen it unless they only repeat those."""
    finding.refresh_from_db()
    news = []
    for arrival in arrivals:
        claim = arrival.claim
        claim.finding = finding
        original = None if arrival.edited else _original(arrival, old)
        if original:
            claim.repeats_id = original.repeats_id or original.pk
        claim.save()
        if original:
            pull.record("Raised again; the earlier ruling stands.", by=claim.author, finding=finding.pk)
        else:
            news.append(claim)
    if news:
        finding.reopen(f"A new or changed claim by {news[0].author} joined it.")


def _original(arrival: Arrival, old: Sequence[Claim]) -> Claim | None:
    """The claim that it repeats, if the finding's ruling was reached with that in view."""
    claim = arrival.claim
    if arrival.undivided and len(claim.text) > LONG:
        old = [other for other in old if other.text.split() == claim.text.split()]
    repeated = (other for other in old if grouping.is_repeat(_item(claim), _item(other)))
    return next((other for other in repeated if other.is_live or not coverage.was_ruled_without(other)), None)


def _follow_up(pull: Pull, reply: Claim) -> None:
    """A reply belongs with the claim that opened its thread."""
    assert reply.comment
    in_thread = _placed(pull).filter(comment__thread=reply.comment.thread)
    opening = in_thread.order_by("retired", "pk").first()  # live ones first, since their `retired` is empty
    if not opening:
        _on_their_own(pull, [reply])
        return
    finding = opening.finding
    reply.finding = finding
    reply.save()
    decision = finding.decisions.filter(round=finding.round).order_by("pk").last()
    if reply.comment.is_bot and decision and decision.kind in (decision.Kind.DISMISS, decision.Kind.DEFER):
        pull.record(f"Replied; the decision by {decision.person} stands.", by=reply.author, finding=finding.pk)
    else:
        finding.reopen(f"{reply.author} replied in the thread.")


def _item(claim: Claim) -> grouping.ClaimText:
    return grouping.ClaimText(
        claim.text, claim.author, claim.path, claim.line, claim.end_line, claim.commit, claim.part_of_id
    )
