"""What a reviewer's outputs, and the judgment of them, amount to."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from typing import assert_never

from babysit.readiness.outputs import Output
from babysit.readiness.reviewers import Reviewer
from babysit.readiness.rule import PATIENCE
from babysit.readiness.values import Code, Completion, Move, Reason


class ReviewState(StrEnum):
    NOT_WAITED_FOR = "not waited for"
    FINISHED = auto()
    STOPPED = auto()  # it ended without reviewing
    UNJUDGED = auto()  # something of its own has ended, which may or may not be its review
    OUTSTANDING = auto()
    MISSING = auto()  # outstanding for too long


@dataclass(frozen=True)
class HeadReview:
    """One reviewer on the head."""

    reviewer: Reviewer
    verdict: str  # of the judgment that fits the present evidence, if there is one
    since: datetime  # when the wait began
    now: datetime

    def waiver(self, head: str) -> str:
        return f"reviewer:{self.reviewer.key}:{head}"

    @property
    def needs_judging(self) -> bool:
        return bool(self.reviewer.expected and self.reviewer.answers and not self.verdict)

    @property
    def may_have_finished(self) -> bool:
        return any(output.ran_to_its_end for output in self.reviewer.answers)

    @property
    def state(self) -> ReviewState:
        if not self.reviewer.expected:
            return ReviewState.NOT_WAITED_FOR
        if self.reviewer.answers:
            if self.verdict == Completion.FINISHED:
                return ReviewState.FINISHED
            if self.verdict == Completion.STOPPED:
                return ReviewState.STOPPED
            if self.needs_judging and any(output.stopped for output in self.reviewer.answers):
                return ReviewState.STOPPED
            if self.needs_judging and self.may_have_finished:
                return ReviewState.UNJUDGED
        is_overdue = self.now >= self.since + PATIENCE
        return ReviewState.MISSING if is_overdue else ReviewState.OUTSTANDING


def reason(review: HeadReview, head: str, *, judge_at_hand: bool) -> Reason | None:
    who = review.reviewer
    waiver = review.waiver(head)
    match review.state:
        case ReviewState.NOT_WAITED_FOR | ReviewState.FINISHED:
            return None
        case ReviewState.STOPPED:
            text = f"{who.name} stopped without reviewing this head. Ask it again, or waive it."
            move = Move.BABYSIT if review.needs_judging and judge_at_hand else Move.YOU
            return Reason(Code.REVIEWER_STOPPED, text, move, waiver)
        case ReviewState.UNJUDGED:
            text = f"Does what {who.name} produced on this head account for its review?"
            move = Move.BABYSIT if judge_at_hand else Move.YOU
            return Reason(Code.REVIEWER_UNJUDGED, text, move, waiver)
        case ReviewState.MISSING:
            text = f"The review by {who.name} is missing after 20 minutes. Ask it again, or waive it."
            return Reason(Code.REVIEWER_MISSING, text, Move.YOU, waiver)
        case ReviewState.OUTSTANDING:
            text = f"{who.name} has not reviewed this head yet, and {who.expected}."
            return Reason(Code.REVIEWER_OUTSTANDING, text, Move.AUTOMATION, waiver, until=review.since + PATIENCE)
        case _:
            assert_never(review.state)


def objection(verdict: str, cites: Sequence[str], who: Reviewer) -> str:
    """All that the engine checks: what is cited exists, is this reviewer's, belongs to this head, and has ended."""
    says_it_ended = verdict != Completion.OUTSTANDING
    if says_it_ended and not cites:
        return f"Cite the item that shows that it has {verdict}."
    all_cited: list[Output] = []
    for url in cites:
        cited = [output for output in who.answers if url in output.urls]
        if not cited and any(url in output.urls for output in who.outputs):
            return f"{url} is from before this reviewer was asked again. Cite a URL from the brief."
        if not cited:
            return f"{url} is nothing that this reviewer produced on this head. Cite a URL from the brief."
        if says_it_ended and not any(output.ended for output in cited):
            return f"{url} has not ended. It shows only that a review started."
        all_cited += cited
    if verdict == Completion.FINISHED and not any(output.ran_to_its_end for output in all_cited):
        return "What is cited is a timeout, a skip or a limit notice. That means stopped, never finished."
    return ""
