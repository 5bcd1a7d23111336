"""Who reviews a pull request, what each has produced on its head, and who is waited for.

There is no "review in progress" state. A 👀 shows that a review started, never that it is still running.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from babysit.bots import known, notices
from babysit.github import attempts
from babysit.github.values import Author, Check, Comment, Reaction, Snapshot
from babysit.text import digest, one_line

CUT_SHORT = ("timed_out", "skipped", "cancelled", "stale", "startup_failure")
ACTIONS = "github-actions"  # may comment as a reviewer, but its checks are CI


@dataclass(frozen=True, kw_only=True)
class Output:
    """Something that a reviewer produced on this head."""

    kind: str  # review, thread, comment, reaction or check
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


@dataclass(kw_only=True)
class Reviewer:
    author: Author
    bot: known.Bot | None
    outputs: list[Output] = field(default_factory=list)
    reviewed: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # kinds, by commit
    asked_at: datetime | None = None
    expected: str = ""  # why it is waited for

    @property
    def key(self) -> str:
        return key_of(self.author, self.bot)

    @property
    def name(self) -> str:
        return self.bot.name if self.bot else self.author.login

    @property
    def evidence(self) -> str:
        return digest(sorted(output.mark for output in self.outputs))


@dataclass(frozen=True, kw_only=True)
class Context:
    began_at: datetime  # the head's
    carried: Collection[str] = ()
    listed: Collection[str] = ()  # logins that the repository always expects
    declared: Collection[str] = ()
    finished: Mapping[str, Collection[str]] = field(default_factory=dict)  # heads judged so, by reviewer

    def is_since_head(self, mark: str, at: datetime) -> bool:
        return mark not in self.carried and at >= self.began_at


def key_of(author: Author, bot: known.Bot | None) -> str:
    return f"{bot.logins[0] if bot else known.bare(author.login)}[bot]" if author.is_bot else author.login


def is_review_check(check: Check, declared: Collection[str]) -> bool:
    bot = owner(check, declared)
    return bot is not None and (check.name in bot.checks or not bot.checks or "review" in check.name.lower())


def owner(check: Check, declared: Collection[str]) -> known.Bot | None:
    if check.app == ACTIONS:
        return None
    by_name = (bot for bot in known.BOTS if check.name in bot.checks and not check.app)
    return known.identify(Author(login=check.app, is_bot=True), declared) or next(by_name, None)


def gather(snapshot: Snapshot, context: Context) -> list[Reviewer]:
    found: dict[str, Reviewer] = {}
    heard = [*context.declared, *context.listed]

    def reviewer(author: Author) -> Reviewer:
        bot = known.identify(author, heard)
        return found.setdefault(key_of(author, bot), Reviewer(author=author, bot=bot))

    for kind, comment in _reviews(snapshot):
        (who := reviewer(comment.author)).reviewed[comment.commit].append(kind)
        who.outputs += [_written(kind, comment, who.bot)] if comment.commit == snapshot.head else []
    for comment in snapshot.conversation:
        if context.is_since_head(comment.mark, comment.edited_at or comment.created_at):
            if bot := known.identify(comment.author, heard):
                reviewer(comment.author).outputs.append(_written("comment", comment, bot))
            elif (asked := _asked_for(comment)) and (comment.author.is_insider or comment.author == snapshot.author):
                reviewer(Author(login=asked.logins[0], is_bot=True)).asked_at = comment.created_at
    for check in attempts.newest_checks(snapshot.checks):
        if bot := owner(check, heard):
            output = _checked(check, is_review_check(check, heard), snapshot.url)
            reviewer(Author(login=bot.logins[0], is_bot=True)).outputs.append(output)
    for reaction in (r for r in snapshot.reactions if r.author.is_bot and r.content in ("EYES", "THUMBS_UP")):
        who = reviewer(reaction.author)
        # A 👀 stays for ever. An old one is spent once the bot has reviewed some earlier head.
        unspent = reaction.content == "EYES" and not _earlier(who, snapshot, context)
        if unspent or context.is_since_head(reaction.mark, reaction.created_at):
            who.outputs.append(_reacted(reaction, snapshot.url))
    requested = {reviewer(author).key for author in snapshot.requested_reviewers}
    listed = {reviewer(Author(login=known.bare(login), is_bot=True)).key for login in context.listed}
    for who in found.values():
        earlier = len(_earlier(who, snapshot, context))
        who.expected = _why_expected(who, who.key in requested, who.key in listed, earlier)
    return sorted(found.values(), key=lambda who: (not who.author.is_bot, who.name.lower()))


def _why_expected(who: Reviewer, requested: bool, listed: bool, earlier: int) -> str:
    reasons = {
        "it announced itself": any(output.announces for output in who.outputs),
        "it was asked to review": requested or who.asked_at,
        "it is listed for this repository": listed,
        f"it reviewed {earlier} earlier heads": earlier >= 2,
    }
    return next((reason for reason, holds in reasons.items() if holds and who.author.is_bot), "")


def _earlier(who: Reviewer, snapshot: Snapshot, context: Context) -> set[str]:
    return {*who.reviewed, *context.finished.get(who.key, ())} - {snapshot.head, ""}


def _reviews(snapshot: Snapshot) -> Iterator[tuple[str, Comment]]:
    replied = {comment.author.login for thread in snapshot.threads for comment in thread.comments[1:]}
    # GitHub wraps each reply in an empty review, which is no review of the head.
    reviews = (r for r in snapshot.reviews if r.body or r.state != "COMMENTED" or r.author.login not in replied)
    found = [*(("review", r) for r in reviews), *(("thread", t.comments[0]) for t in snapshot.threads if t.comments)]
    return ((kind, comment) for kind, comment in found if comment.author.login != snapshot.author.login)


def _written(kind: str, comment: Comment, bot: known.Bot | None) -> Output:
    signal = notices.signal(comment.body) if bot and kind != "thread" else ""
    words = one_line(re.sub(r"(?s)<!--.*?-->", "", comment.body[:20_000]), 400)
    return Output(
        kind=kind,
        urls=(comment.url,),
        text=f"{comment.state.lower().replace('_', ' ')}: {words}" if comment.state else words,
        mark=comment.mark if kind != "thread" else comment.id,
        at=comment.edited_at or comment.created_at,
        ended=signal != "started",
        stopped=signal == "stopped",
        announces=bool(signal),
    )


def _reacted(reaction: Reaction, url: str) -> Output:
    eyes, at = reaction.content == "EYES", reaction.created_at
    text = "👀" if eyes else "👍"
    return Output(kind="reaction", urls=(url,), text=text, mark=reaction.mark, at=at, ended=not eyes, announces=eyes)


def _checked(check: Check, is_review: bool, otherwise: str) -> Output:
    stopped = check.conclusion in CUT_SHORT or notices.signal(check.summary) == "stopped"
    return Output(
        kind="check",
        urls=tuple(filter(None, dict.fromkeys((check.url, check.page)))) or (otherwise,),
        text=one_line(f"{check.name}: {check.conclusion.replace('_', ' ') or 'running'}. {check.summary}", 400),
        mark=digest(check.name, check.number, check.conclusion, check.summary),
        at=check.ended_at or check.started_at,
        ended=bool(check.conclusion),
        stopped=stopped and is_review and bool(check.conclusion),
        announces=is_review and (stopped or check.conclusion not in attempts.PASSED),
    )


def _asked_for(comment: Comment) -> known.Bot | None:
    """The bot that a comment's first line tells to review. Qodo's bare /review may be meant for another."""
    first = comment.body.strip().partition("\n")[0].strip().lower()
    return next((bot for bot in known.BOTS if first == bot.review_command not in ("", "/review")), None)
