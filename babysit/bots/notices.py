"""A bot's fixed notices about the review itself: that it has started, or has stopped without reviewing."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from babysit.bots import code
from babysit.bots.known import Bot

Signal = Literal["", "started", "stopped"]

# A review may well discuss rate limits, so each phrase is about the reviewer or stands alone on its line.
ALONE = r"^\W{{0,12}}(?:{})[ *_]*(?:$|[.!:…(,\u2014]|- )"
LIMITED = (
    ALONE.format(r"(?:rate|usage|spend(?:ing)?|quota|review)(?: limit)?[ -](?:limited|exceeded|reached|exhausted)")
    + r"|\breview (?:was |is )?rate.limited|\b(?:you|they)(?:.ve| have) (?:reached|exceeded|hit|used) "
    r"(?:your|their|the|all) [^.\n]{0,60}(?:limit|quota|credits|reviews)"
    r"|\busage limits? (?:have|has) been reached|\b(?:trial|subscription) has (?:ended|expired)"
    r"|^\W{0,12}(?:out of|insufficient) (?:review )?credits|couldn.t run\W+usage limit"
)
TOO_LARGE = (
    r"\b(?:pull request|pr|diff) (?:is|was) (?:too (?:large|big)|larger than the review limit)"
    r"|\btoo (?:large|big) (?:to|for) (?:\w+ ){0,2}review|^\W{0,12}too many files"
)
SKIPPED = (
    ALONE.format(r"(?:(?:auto|code|bugbot) )?(?:reviews? (?:was |is )?)?(?:skipped|paused|cancell?ed|timed out)")
    + r"|^\W{0,12}(?:skipping (?:\w+ ){0,2}review|(?:reviews?|bugbot) (?:was )?(?:skipped|paused|disabled)\b)"
)
FAILED = (
    ALONE.format(r"(?:code )?review (?:failed|error)|something went wrong")
    + r"|(?:unable to|(?:not|n.t) able to|could(?: not|n.t)|failed to) (?:review\b|(?:complete|generate) "
    r"(?:a |the |this |its )?review)"
    r"|^\W{0,12}(?:copilot|claude|bugbot|gemini|codex) (?:encountered an error|couldn.t run)"
    r"|^codex review: something went wrong|^to use codex here"
)
STARTED = (
    ALONE.format(r"(?:(?:code|pr) )?(?:review )?(?:is )?(?:in progress|queued|started|running)|reviewing|analy[sz]ing")
    + r"|^\W{0,12}(?:I.m |I am |currently |[\w ]{1,20} is )?(?:currently )?(?:reviewing|analy[sz]ing|processing) "
    r"(?:your|this|the|new) (?:pr|pull request|changes|code)\b|^\W{0,12}claude (?:code )?is working"
    r"|^\W{0,12}(?:preparing (?:review|suggestions)|check back in a few minutes|looking for bugs\?)"
    r"|\bI.m currently reviewing this pull request"
)
CODERABBIT_STATE = re.compile(r"<!-- This is an auto-generated comment: ([\w ]{1,40}) by coderabbit")
CODEX_STATE = re.compile(r'codex-review-state:v1[^>]{0,600}?"status": ?"(\w+)"')
CODEX_ROW = re.compile(r"\| \W{0,4}\*\*(Running|Queued|Failed|Cancelled)\*\*")
QODO_STATE = re.compile(r"<!-- qodo:([\w-]{1,40}) -->")
SPINNER = re.compile(r'<img [^<>]{0,300}?(?:5ac382c7-e004|spinner|width="14(?:px)?")|\[View job run\]\(')
CLAUDE_ENDED = re.compile(r"(?im)^\W{0,4}claude (?:finished|encountered an error)")  # it may leave the spinner in
REVIEW_PROPER = re.compile(r"(?i)<details|```|walkthrough|pull request overview|actionable comments|badge\]")


@dataclass(frozen=True)
class Sign:
    signal: Signal
    about: str
    wording: str
    states: tuple[str, ...] = ()  # as bots name it in their markers
    openings: Mapping[str, str] = field(default_factory=dict)  # by bot: how a notice that is only its own begins


NOTICES = (
    Sign(
        "stopped",
        "a rate limit or quota was reached",
        LIMITED,
        ("rate limited", "rate_limited", "billing-blocked"),
        {"Greptile": r"\S+ has reached (?:the|its) [^.\n]{0,40}limit", "Cubic": "ai review line limit"},
    ),
    Sign("stopped", "the pull request is too large to review", TOO_LARGE),
    Sign(
        "stopped",
        "the review was skipped",
        SKIPPED,
        ("skip review", "review paused", "skipped", "cancelled"),
        {"Qodo": "qodo reviews are paused", "Cursor Bugbot": "skipping bugbot"},
    ),
    Sign(
        "stopped",
        "the review could not run",
        FAILED,
        ("failure", "failed", "error"),
        {"Kilo": "kilo code review (?:could not run|failed|rate limited)"},
    ),
    Sign(
        "started",
        "a review has started",
        STARTED,
        ("review in progress", "in_progress", "running", "queued"),
        {"Cubic": r"(?:\S+ )?I(?: have|.ve) started (?:the|an?) [\w ]{0,20}review", "Qodo": "qodo is busy working"},
    ),
)


def signal(body: str, bot: Bot | None = None) -> Signal:
    notice = _find(body, bot)
    return notice.signal if notice else ""


def reason(body: str, bot: Bot | None = None) -> str:
    return _reason(_find(body, bot))


def own_reason(body: str, bot: Bot) -> str:
    """Only for a notice in this bot's own fixed words, which is one however long it goes on."""
    return _reason(_own(body, bot))


def is_spinning(body: str) -> bool:
    """Claude's progress comment, which it rewrites when it ends."""
    return bool(SPINNER.search(body)) and not CLAUDE_ENDED.search(body)


def _reason(notice: Sign | None) -> str:
    return f"A notice that {notice.about}." if notice else ""


def _find(body: str, bot: Bot | None) -> Sign | None:
    if bot and bot.is_analyser:
        return None
    states = CODERABBIT_STATE.findall(body) + CODEX_STATE.findall(body) + QODO_STATE.findall(body)
    if "codex-pull-request-review-summary" in body:
        states += [state.lower() for state in CODEX_ROW.findall(body)]
    if bot and bot.name == "Claude" and is_spinning(body):
        states.append("running")
    marked = (notice for notice in NOTICES if any(state in notice.states for state in states))
    head = _head(body)
    worded = (notice for notice in NOTICES if re.search(notice.wording, head, re.I | re.M))
    return next(marked, None) or _own(body, bot) or next(worded, None)


def _own(body: str, bot: Bot | None) -> Sign | None:
    head = _head(body)
    for notice in NOTICES:
        opening = notice.openings.get(bot.name) if bot else None
        if opening and re.search(rf"(?im)^\W{{0,12}}(?:{opening})", head):
            return notice
    return None


def _head(body: str) -> str:
    """A notice comes first, so only the words before any review are read."""
    visible = code.HTML_COMMENT.sub("", body.replace("\r", "")).strip()
    return re.sub(r"<[^<>]*>", "", REVIEW_PROPER.split(visible[:1000], 1)[0])[:400]
