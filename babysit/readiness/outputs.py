"""What a reviewer produces: its comments, reactions and checks, in one form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

from babysit.bots import known, notices
from babysit.github import attempts
from babysit.github.values import Check, Comment, Reaction, WorkflowRun
from babysit.text import digest, one_line

CUT_SHORT = ("timed_out", "skipped", "cancelled", "stale", "startup_failure")
HTML_COMMENT = re.compile(r"(?s)<!--.*?-->")


class Kind(StrEnum):
    REVIEW = auto()
    THREAD = auto()
    COMMENT = auto()
    REACTION = auto()
    CHECK = auto()


@dataclass(frozen=True, kw_only=True)
class Output:
    """Something that a reviewer produced on this head."""

    kind: Kind
    urls: tuple[str, ...]
    text: str
    mark: str  # changes when it does
    at: datetime | None
    ended: bool = True
    stopped: bool = False  # it says that nothing was reviewed
    announces: bool = False

    @property
    def ran_to_its_end(self) -> bool:
        return self.ended and not self.stopped

    @classmethod
    def of_comment(cls, kind: Kind, comment: Comment, bot: known.Bot | None) -> "Output":
        opens_thread = kind == Kind.THREAD
        signal = notices.signal(comment.body, bot) if bot and not opens_thread else ""
        text = one_line(HTML_COMMENT.sub("", comment.body[:20_000]), 400)
        if comment.state:
            state = comment.state.lower().replace("_", " ")
            text = f"{state}: {text}"
        return cls(
            kind=kind,
            urls=(comment.url,),
            text=text,
            mark=comment.id if opens_thread else comment.mark,
            at=comment.edited_at or comment.created_at,
            ended=signal != "started",
            stopped=signal == "stopped",
            announces=bool(signal),
        )

    @classmethod
    def of_reaction(cls, reaction: Reaction, pull_url: str) -> "Output":
        is_eyes = reaction.content == "EYES"
        return cls(
            kind=Kind.REACTION,
            urls=(pull_url,),
            text="👀" if is_eyes else "👍",
            mark=reaction.mark,
            at=reaction.created_at,
            ended=not is_eyes,
            announces=is_eyes,
        )

    @classmethod
    def of_check(cls, check: Check, pull_url: str, bot: known.Bot, *, is_review: bool) -> "Output":
        ended = bool(check.conclusion)
        stopped = check.conclusion in CUT_SHORT or notices.signal(check.summary, bot) == "stopped"
        conclusion = check.conclusion.replace("_", " ") or "running"
        own_urls = tuple(url for url in dict.fromkeys((check.url, check.page)) if url)
        return cls(
            kind=Kind.CHECK,
            urls=own_urls or (pull_url,),
            text=one_line(f"{check.name}: {conclusion}. {check.summary}", 400),
            mark=digest(check.name, check.number, check.conclusion, check.summary),
            at=check.ended_at or check.started_at,
            ended=ended,
            stopped=is_review and stopped and ended,
            announces=is_review and (stopped or check.conclusion not in attempts.PASSED),
        )

    @classmethod
    def of_run(cls, run: WorkflowRun, jobs: Sequence[Check]) -> "Output":
        """A review that GitHub hosts. Findings never fail it, so a failure is a spent quota or the like."""
        conclusion = run.conclusion.replace("_", " ") or "running"
        return cls(
            kind=Kind.CHECK,
            urls=(run.url, *(job.url for job in jobs)),
            text=one_line(f"{run.name}: {conclusion}.", 400),
            mark=digest(run.number, run.conclusion, [job.number for job in jobs]),
            at=max((job.started_at for job in jobs if job.started_at), default=None),
            ended=bool(run.conclusion),
            stopped=run.conclusion not in ("", "success"),
            announces=run.conclusion not in attempts.PASSED,
        )
