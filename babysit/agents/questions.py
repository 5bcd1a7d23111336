"""The roles, and what a job of each is asked about. `Job.about` stores a question's fields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, ClassVar, assert_never


class RoleName(StrEnum):
    GROUP = "group"
    INVESTIGATE = "investigate"
    PROVE = "prove"
    FIX = "fix"
    DIAGNOSE = "diagnose"
    JUDGE = "judge"
    REVIEW = "review"
    SETUP = "setup"
    RESOLVE = "resolve"


@dataclass(frozen=True, kw_only=True)
class Question:
    """A job is asked again when any field changes, so some are here for no other purpose."""

    role: ClassVar[RoleName]

    def stored(self) -> dict[str, Any]:
        """An optional field is left out while it is unset, so that adding one changes no stored job's key."""
        optional = {field.name for field in fields(self) if field.default is None}
        return {name: value for name, value in vars(self).items() if value is not None or name not in optional}


@dataclass(frozen=True, kw_only=True)
class AboutFinding(Question):
    round: int
    path: str
    hint: int | None  # a person's latest, for this role


@dataclass(frozen=True, kw_only=True)
class ForDraft(Question):
    role = RoleName.FIX
    replaces: int | None = None  # an earlier draft
    because: str | None = None  # what was wrong with that


@dataclass(frozen=True, kw_only=True)
class ToGroup(Question):
    role = RoleName.GROUP
    up_to: int  # the newest claim
    claims: Sequence[int] | None = None  # without it, all up to that
    paragraphs: Sequence[int] | None = None  # where it is given only a part of one claim
    after: int | None = None  # the group job before it

    def is_about(self, claim: int) -> bool:
        return claim <= self.up_to if self.claims is None else claim in self.claims


@dataclass(frozen=True, kw_only=True)
class ToInvestigate(AboutFinding):
    role = RoleName.INVESTIGATE


@dataclass(frozen=True, kw_only=True)
class ToProve(AboutFinding):
    role = RoleName.PROVE
    after: int  # the newest proof that no longer counts, or 0


@dataclass(frozen=True, kw_only=True)
class ToFixFinding(AboutFinding, ForDraft):
    proof: int | None = None
    files: Mapping[str, str] | None = None  # the proof's
    covers: Sequence[int] | None = None  # with no proof, and for only some of the claims


@dataclass(frozen=True, kw_only=True)
class ToFixFailure(ForDraft):
    cause: str


@dataclass(frozen=True, kw_only=True)
class ToDiagnose(Question):
    role = RoleName.DIAGNOSE
    cause: str


@dataclass(frozen=True, kw_only=True)
class ToJudge(Question):
    role = RoleName.JUDGE
    reviewer: str
    evidence: str


@dataclass(frozen=True, kw_only=True)
class ToReview(Question):
    role = RoleName.REVIEW
    review: int
    paths: list[str]


@dataclass(frozen=True, kw_only=True)
class ToSetUp(Question):
    role = RoleName.SETUP
    tryout: int


@dataclass(frozen=True, kw_only=True)
class ToResolve(ForDraft):
    role = RoleName.RESOLVE
    base: str
    paths: list[str]  # that conflict
    guidance: int | None = None  # a person's latest
    after: int | None = None  # the last resolution that was pushed


def read(role: RoleName, stored: Mapping[str, Any]) -> Question:
    match role:
        case RoleName.GROUP:
            return ToGroup(**stored)
        case RoleName.INVESTIGATE:
            return ToInvestigate(**stored)
        case RoleName.PROVE:
            return ToProve(**stored)
        case RoleName.FIX:
            return ToFixFailure(**stored) if "cause" in stored else ToFixFinding(**stored)
        case RoleName.DIAGNOSE:
            return ToDiagnose(**stored)
        case RoleName.JUDGE:
            return ToJudge(**stored)
        case RoleName.REVIEW:
            return ToReview(**stored)
        case RoleName.SETUP:
            return ToSetUp(**stored)
        case RoleName.RESOLVE:
            return ToResolve(**stored)
        case _:
            assert_never(role)
