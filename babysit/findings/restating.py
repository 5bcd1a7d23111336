"""A group job's restatement of one claim, and the check that it accounts for every paragraph."""

from collections.abc import Collection, Mapping
from typing import Self

from pydantic import Field, model_validator

from babysit.agents.roles import Refusal, Shape
from babysit.bots.values import Stated
from babysit.findings import paragraphs, placing, sorting
from babysit.findings.models import Claim, Finding

LEFT_OUT = "The group job listed the comment's problems, and this is in none of them."


class Part(Shape):
    title: str = Field(min_length=1)
    paragraphs: list[int] = []
    text: str = Field("", description="The reviewer's own words, where a paragraph states more than this problem.")
    path: str = ""
    line: int | None = Field(None, ge=1)
    severity: str = Field("", max_length=40, description="The reviewer's own label.")
    same_as: int | None = Field(None, description="A finding that has the same cause.")
    suggestion: bool = Field(False, description="Whether the claim's suggested change is for this problem.")

    @model_validator(mode="after")
    def _has_words(self) -> Self:
        if not self.paragraphs and not self.text.strip():
            raise ValueError("Each problem needs its `paragraphs`, or a `text`.")
        return self


class Restatement(Shape):
    claim: int
    problems: list[Part] = Field([], max_length=200)
    asks_nothing: list[int] = Field([], description="The paragraphs that are in no problem.")
    reason: str = ""

    @property
    def named(self) -> set[int]:
        return {*self.asks_nothing, *(number for problem in self.problems for number in problem.paragraphs)}


def apply(
    claim: Claim, restatement: Restatement, due: Collection[int], findings: Mapping[int, Finding], by: str
) -> list[Claim]:
    """`due` are the paragraphs to account for, and `findings` those that `same_as` names. Returns the new claims."""
    stated = _stated(claim, restatement, due)
    left = set(due) - stated - set(restatement.asks_nothing)
    _check(claim, restatement, left)
    is_in_parts = len(due) < len(paragraphs.numbered(claim.text))
    parts = [_arrival(claim, problem, restatement, findings) for problem in restatement.problems]
    idle = set(restatement.asks_nothing).intersection(due) - stated
    reason = restatement.reason.strip()
    if reason or not is_in_parts:
        idle |= left
    if not parts:
        sorting.set_aside(claim, idle, reason, by)
        return []
    if idle:
        sorting.set_part_aside(claim, idle, reason or LEFT_OUT, by)
    elif left and left == set(due):  # otherwise what is left comes again with the next part
        sorting.keep(claim, left, by)
    sorting.restate(claim, parts, stated, by)
    return [part.claim for part in parts]


def _stated(claim: Claim, restatement: Restatement, due: Collection[int]) -> set[int]:
    found: set[int] = set()
    for problem in restatement.problems:
        quotation = f"{problem.title} {problem.text}"
        found.update(problem.paragraphs or paragraphs.quoted_in(quotation, claim.text, due))
    return found


def _check(claim: Claim, restatement: Restatement, left: Collection[int]) -> None:
    """A result that names no paragraph is not refused for what it leaves out, since releases took such."""
    every = paragraphs.numbered(claim.text)
    unknown = restatement.named - every.keys()
    if unknown:
        raise Refusal(f"Claim {claim.pk} has paragraphs 1 to {len(every)}, so none numbered {min(unknown)}.")
    if restatement.named and left:
        raise Refusal(
            f"These paragraphs of claim {claim.pk} are not accounted for: {paragraphs.in_words(left)}. "
            "Put each in a problem, or in `asks_nothing`."
        )
    if claim.kept and not restatement.problems:
        raise Refusal(f"A person has taken claim {claim.pk} for a claim. Leave it as it is.")
    needs_a_reason = restatement.asks_nothing or not restatement.problems
    if needs_a_reason and not restatement.reason.strip():
        raise Refusal(f"Give the reason why claim {claim.pk}, or that part of it, states no problem.")


def _arrival(claim: Claim, problem: Part, restatement: Restatement, findings: Mapping[int, Finding]) -> placing.Arrival:
    stated = Stated(
        title=problem.title,
        text=_words(claim, problem),
        path=problem.path,
        line=problem.line,
        severity=problem.severity,
    )
    is_assigned = any(each.suggestion for each in restatement.problems)
    could_be_for_it = bool(claim.path) or len(restatement.problems) == 1
    part = sorting.part_of(claim, stated, with_suggestion=problem.suggestion if is_assigned else could_be_for_it)
    return placing.Arrival(part, joins=findings[problem.same_as] if problem.same_as else None)


def _words(claim: Claim, problem: Part) -> str:
    """Its `text` stands only for the paragraphs that it is from, so that none of the others is lost."""
    own = problem.text.strip()
    quoted = paragraphs.quoted_in(own, claim.text, problem.paragraphs) if own else set()
    rest = paragraphs.joined(claim.text, set(problem.paragraphs) - quoted)
    return f"{own}\n\n{rest}".strip()
