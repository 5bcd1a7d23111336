"""What a reviewer's outputs, and the judgment of them, amount to."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from babysit.readiness.reviewers import Output, Reviewer
from babysit.readiness.rule import PATIENCE
from babysit.readiness.values import Code, Move, Reason

State = Literal["not waited for", "finished", "stopped", "unjudged", "outstanding", "missing"]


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
        return bool(self.reviewer.expected and self.reviewer.outputs and not self.verdict)

    @property
    def may_have_finished(self) -> bool:
        return any(output.ended and not output.stopped for output in self.reviewer.outputs)

    @property
    def state(self) -> State:
        who = self.reviewer
        if not who.expected:
            return "not waited for"
        asked_again = who.asked_at and all(output.at and output.at < who.asked_at for output in who.outputs)
        if not asked_again:
            if self.verdict == "finished":
                return "finished"
            if self.verdict == "stopped" or (self.needs_judging and any(output.stopped for output in who.outputs)):
                return "stopped"
            if self.needs_judging and self.may_have_finished:
                return "unjudged"
        return "missing" if self.now >= self.since + PATIENCE else "outstanding"


def reason(review: HeadReview, head: str, *, judge_at_hand: bool) -> Reason | None:
    who, state = review.reviewer, review.state
    waiver = review.waiver(head)
    if state == "stopped":
        text = f"{who.name} stopped without reviewing this head. Ask it again, or waive it."
        return Reason(
            Code.REVIEWER_STOPPED, text, Move.BABYSIT if review.needs_judging and judge_at_hand else Move.YOU, waiver
        )
    if state == "unjudged":
        text = f"Does what {who.name} produced on this head account for its review?"
        return Reason(Code.REVIEWER_UNJUDGED, text, Move.BABYSIT if judge_at_hand else Move.YOU, waiver)
    if state == "missing":
        text = f"The review by {who.name} is missing after 20 minutes. Ask it again, or waive it."
        return Reason(Code.REVIEWER_MISSING, text, Move.YOU, waiver)
    if state == "outstanding":
        text = f"{who.name} has not reviewed this head yet, and {who.expected}."
        return Reason(Code.REVIEWER_OUTSTANDING, text, Move.AUTOMATION, waiver, until=review.since + PATIENCE)
    return None


def objection(verdict: str, cites: Sequence[str], outputs: Sequence[Output]) -> str:
    """All that the engine checks: what is cited exists, is this reviewer's, belongs to this head, and has ended."""
    if verdict != "outstanding" and not cites:
        return f"Cite the item that shows that it has {verdict}."
    for url in cites:
        if not (cited := [output for output in outputs if url in output.urls]):
            return f"{url} is nothing that this reviewer produced on this head. Cite a URL from the brief."
        if verdict != "outstanding" and not any(output.ended for output in cited):
            return f"{url} has not ended. It shows only that a review started."
    accounts = (o.ended and not o.stopped and any(url in o.urls for url in cites) for o in outputs)
    if verdict == "finished" and not any(accounts):
        return "What is cited is a timeout, a skip or a limit notice. That means stopped, never finished."
    return ""
