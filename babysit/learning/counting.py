"""Which of a scorecard's columns each claim counts in. Only evidence about that claim decides."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from babysit.bots import known
from babysit.findings.models import Claim, Investigation
from babysit.github.values import Author
from babysit.outcomes import Outcome
from babysit.proofs.models import Verdict
from babysit.readiness import reviewers
from babysit.scope.models import Approval

COLUMN_OF: dict[str, str] = {
    Outcome.REPRODUCED: "reproduced",
    Outcome.ALREADY_FIXED: "reproduced",
    Outcome.CONFIRMED: "confirmed",
    Outcome.NOT_REPRODUCED: "not_reproduced",
    Outcome.SKIP: "skipped",
    Outcome.UNABLE: "unable",
}
OWN_REVIEW = "Babysit's own review"


class Key(NamedTuple):
    """What a row of a pull request's tallies is for."""

    reviewer: str
    day: date
    label: str


@dataclass(frozen=True)
class Counted:
    claim: int
    pull: int
    key: Key
    column: str  # empty where it counts only in the total
    alone: bool  # it stands for a reproduced finding that nobody else raised

    @property
    def columns(self) -> list[str]:
        return ["claims", *([self.column] if self.column else []), *(["alone"] if self.alone else [])]


class _Claim(NamedTuple):
    pk: int
    pull: int
    finding: int
    repeats: int | None
    created_at: datetime
    retired: str
    retired_at: datetime | None
    set_aside: str
    whole: bool
    severity: str
    place: str | None
    login: str | None
    is_bot: bool | None

    @property
    def counts(self) -> bool:
        """It still does once its thread is resolved by hand; one that an edit replaced does not."""
        return not (self.set_aside or self.whole or self.place == "reply" or self.retired == Claim.EDITED_OUT)

    @property
    def key(self) -> Key:
        author = Author(login=self.login or OWN_REVIEW, is_bot=bool(self.is_bot))
        reviewer = reviewers.key_of(author, known.identify(author))
        return Key(reviewer, self.created_at.date(), self.severity.lower()[:40])


class _Proven(NamedTuple):
    round: int
    covers: frozenset[int]
    column: str
    is_pushed: bool


class _Investigated(NamedTuple):
    round: int
    verdict: str
    ended_at: datetime | None


def counted(pulls: Collection[int]) -> list[Counted]:
    """Oldest first. The number of queries is the same for any number of pull requests."""
    claims = _claims(pulls)
    if not claims:
        return []
    proofs = _proofs(pulls)
    investigations = _investigations(pulls)
    by_finding: dict[int, dict[int, _Claim]] = defaultdict(dict)
    for claim in claims:
        by_finding[claim.finding][claim.pk] = claim
    found: list[Counted] = []
    for finding, together in by_finding.items():
        # A proof that also covers another finding's claims counts for neither.
        own = [proof for proof in proofs[finding] if proof.covers <= together.keys()]
        found += _of_finding(together, own, investigations[finding])
    return sorted(found, key=lambda each: each.claim)


def _of_finding(
    claims: dict[int, _Claim], proofs: Sequence[_Proven], investigations: Sequence[_Investigated]
) -> Iterator[Counted]:
    keys = {claim: claim.key for claim in claims.values() if claim.counts}
    has_one_raiser = len({key.reviewer for key in keys.values()}) == 1
    for claim, key in keys.items():
        column = _column(claim, claims.get(claim.repeats or 0, claim), proofs, investigations)
        alone = has_one_raiser and column == "reproduced"
        has_one_raiser = has_one_raiser and not alone  # so that a finding with several claims counts once
        yield Counted(claim.pk, claim.pull, key, column, alone)


def _column(claim: _Claim, original: _Claim, proofs: Sequence[_Proven], investigations: Sequence[_Investigated]) -> str:
    """A proof that once failed stays a real bug, whatever was pushed or said since."""
    covering = [proof for proof in proofs if not proof.covers.isdisjoint((claim.pk, original.pk))]
    if any(proof.is_pushed for proof in covering):
        return "reproduced"
    proof = covering[-1] if covering else None
    investigation = next((each for each in reversed(investigations) if _saw(each, claim, original)), None)
    if not investigation:
        return proof.column if proof else ""
    if proof and (proof.column == "reproduced" or proof.round >= investigation.round):
        return proof.column
    return COLUMN_OF.get(investigation.verdict, "")


def _saw(investigation: _Investigated, claim: _Claim, original: _Claim) -> bool:
    ended_at = investigation.ended_at
    if not ended_at:
        return True
    was_retired = bool(claim.retired) and claim.retired_at is not None and claim.retired_at < ended_at
    return original.created_at <= ended_at and not was_retired


def _claims(pulls: Collection[int]) -> list[_Claim]:
    rows = Claim.objects.filter(finding__pull__in=pulls).order_by("pk")
    own = ("repeats", "created_at", "retired", "retired_at", "set_aside", "whole", "severity")
    of_its_comment = ("comment__place", "comment__author", "comment__is_bot")
    return [_Claim(*row) for row in rows.values_list("pk", "finding__pull", "finding", *own, *of_its_comment)]


def _proofs(pulls: Collection[int]) -> dict[int, list[_Proven]]:
    """By finding, oldest first."""
    verdicts = Verdict.objects.filter(proof__finding__pull__in=pulls, proof__rejected=False).order_by("proof", "pk")
    rows = list(verdicts.values_list("proof", "proof__finding", "proof__round", "proof__covers", "outcome"))
    pushed = set(Approval.objects.filter(pull__in=pulls).exclude(commit="").values_list("fix__proof", flat=True))
    once_failed = {proof for proof, *_, outcome in rows if COLUMN_OF[outcome] == "reproduced"}
    latest = {row[0]: row for row in rows}
    found = defaultdict(list)
    for proof, finding, its_round, covers, outcome in latest.values():
        column = "reproduced" if proof in once_failed else COLUMN_OF[outcome]
        found[finding].append(_Proven(its_round, frozenset(covers), column, proof in pushed))
    return found


def _investigations(pulls: Collection[int]) -> dict[int, list[_Investigated]]:
    """By finding, oldest first."""
    rows = Investigation.objects.filter(finding__pull__in=pulls).order_by("pk")
    found = defaultdict(list)
    for finding, its_round, verdict, ended_at in rows.values_list("finding", "round", "verdict", "job__ended_at"):
        found[finding].append(_Investigated(its_round, verdict, ended_at))
    return found
