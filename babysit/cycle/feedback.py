"""What people's decisions and approvals put into the feedback log. It is proposed, so that it costs no click."""

from dataclasses import dataclass, replace

from babysit.findings.models import Decision
from babysit.learning import log
from babysit.learning.logfile import LogVerdict
from babysit.outcomes import Outcome
from babysit.state import sentences
from babysit.state.facts import latest
from babysit.state.progress import FindingState
from babysit.text import one_line


@dataclass(frozen=True, kw_only=True)
class LogLine:
    finding: int
    choices: list[str]
    verdict: str
    rationale: str

    def amended(self, verdict: str | None, rationale: str | None) -> "LogLine":
        """By what the person chose and typed, where they were asked."""
        line = self
        if verdict and verdict in self.choices:
            line = replace(line, verdict=verdict)
        if rationale is not None:
            line = replace(line, rationale=rationale)
        return line


def proposal(state: FindingState) -> LogLine:
    """What approving the finding's fix or reply will log. A decision on it has logged something already."""
    line = LogLine(
        finding=state.finding.pk,
        choices=choices(state),
        verdict=LogVerdict.ACCEPT if state.fix else log.PROPOSED.get(state.outcome, LogVerdict.ACCEPT),
        rationale=one_line(sentences.summary(state), 500),
    )
    decided = state.finding.feedback.first() if state.decision else None
    if decided:
        return replace(line, verdict=decided.verdict, rationale=decided.rationale or line.rationale)
    return line


def choices(state: FindingState) -> list[str]:
    """Being unable to check is never a rejection."""
    verdict = latest(each for each in state.facts.verdicts if each.proof == state.proof)
    proof_was_unable = verdict is not None and verdict.outcome == Outcome.UNABLE
    if state.outcome is Outcome.UNABLE or proof_was_unable:
        return [each for each in LogVerdict if each is not LogVerdict.REJECT]
    return list(LogVerdict)


def log_decision(state: FindingState, kind: Decision.Kind, reason: str, chosen: str) -> None:
    """Only for a dismissal may the person choose how it is logged."""
    if kind is Decision.Kind.DISMISS and chosen in choices(state):
        log.record(state.finding, chosen, reason)
    else:
        log.record(state.finding, log.verdict_for(kind, state.outcome), reason)
