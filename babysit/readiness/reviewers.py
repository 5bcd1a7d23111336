"""Who reviews a pull request, what each has produced on its head, and who is waited for.

There is no "review in progress" state. A 👀 shows that a review started, never that it is still running.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from babysit.bots import commands, commits, known
from babysit.github import attempts
from babysit.github.values import Author, Check, Comment, Snapshot
from babysit.readiness import runs
from babysit.readiness.outputs import Kind, Output
from babysit.text import digest

ACTIONS = "github-actions"  # may comment as a reviewer, but its checks are CI
TOGETHER = timedelta(minutes=1)  # a 👍 this soon after a bot's comment is part of the same result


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
    def answers(self) -> list[Output]:
        """What it has produced since it was last asked. Nothing older can be the review that was asked for."""
        return [each for each in self.outputs if not (self.asked_at and each.at and each.at < self.asked_at)]

    def note_request(self, at: datetime) -> None:
        self.asked_at = max(at, self.asked_at or at)

    @property
    def evidence(self) -> str:
        return digest(sorted(output.mark for output in self.outputs))


@dataclass(frozen=True, kw_only=True)
class Context:
    began_at: datetime  # the head's
    carried: Collection[str] = ()
    commits: Collection[str] = ()  # the pull request's
    listed: Collection[str] = ()  # logins that the repository always expects
    declared: Collection[str] = ()
    finished: Mapping[str, Collection[str]] = field(default_factory=dict)  # heads judged so, by reviewer

    def is_since_head(self, mark: str, at: datetime) -> bool:
        return mark not in self.carried and at >= self.began_at


def key_of(author: Author, bot: known.Bot | None) -> str:
    return f"{bot.logins[0] if bot else known.bare(author.login)}[bot]" if author.is_bot else author.login


def review_checks(snapshot: Snapshot, declared: Collection[str]) -> list[Check]:
    """Those of review bots, which are no CI."""
    hosted = runs.of_bots(snapshot)
    return [check for check in snapshot.checks if check.run in hosted or is_review_check(check, declared)]


def is_review_check(check: Check, declared: Collection[str]) -> bool:
    bot = owner(check, declared)
    if bot is None or bot.is_analyser:
        return False
    return check.name in bot.checks or not bot.checks or "review" in check.name.lower()


def owner(check: Check, declared: Collection[str]) -> known.Bot | None:
    if check.app == ACTIONS:
        return None
    bot = known.identify(Author(login=check.app, is_bot=True), declared)
    if bot or check.app:
        return bot
    return next((each for each in known.BOTS if check.name in each.checks), None)


def gather(snapshot: Snapshot, context: Context) -> list[Reviewer]:
    """Bots first, then people."""
    roll = _Roll(snapshot, context)
    roll.add_reviews()
    roll.add_conversation()
    roll.add_checks()
    roll.add_runs()
    roll.add_reactions()  # after the reviews, which decide whether an old 👀 is spent
    roll.add_requests()
    roll.mark_expected()
    return sorted(roll.found.values(), key=lambda who: (not who.author.is_bot, who.name.lower()))


class _Roll:
    """The reviewers found so far in one snapshot."""

    def __init__(self, snapshot: Snapshot, context: Context) -> None:
        self.snapshot = snapshot
        self.context = context
        self.heard = [*context.declared, *context.listed]
        self.found: dict[str, Reviewer] = {}
        self.commits = {*context.commits, *(review.commit for review in snapshot.reviews)}
        self.late_at: dict[str, datetime] = {}  # by reviewer: its last result that was for another commit

    def add_reviews(self) -> None:
        for kind, comment in _reviews(self.snapshot):
            who = self._reviewer(comment.author)
            who.reviewed[comment.commit].append(kind)
            if comment.commit == self.snapshot.head:
                self._add_comment(who, kind, comment)

    def add_conversation(self) -> None:
        for comment in self.snapshot.conversation:
            if not self.context.is_since_head(comment.mark, comment.edited_at or comment.created_at):
                continue
            bot = known.identify(comment.author, self.heard)
            if bot:
                self._add_comment(self._reviewer(comment.author), Kind.COMMENT, comment)
                continue
            may_ask = self.snapshot.is_insider(comment.author) or comment.author == self.snapshot.author
            for asked in _asked_for(comment, self.snapshot) if may_ask else ():
                self._bot(asked.logins[0]).note_request(comment.created_at)

    def add_checks(self) -> None:
        for check in attempts.newest_checks(self.snapshot):
            bot = owner(check, self.heard)
            if bot:
                output = Output.of_check(check, self.snapshot.url, bot, is_review=is_review_check(check, self.heard))
                self._bot(bot.logins[0]).outputs.append(output)

    def add_runs(self) -> None:
        hosted = runs.of_bots(self.snapshot)
        for run in attempts.newest_runs(self.snapshot):
            # Under its other login, Copilot is the coding agent.
            is_review = any(bot.logins[0] == hosted.get(run.number) for bot in known.BOTS)
            if is_review and run.conclusion != "action_required":
                jobs = [check for check in self.snapshot.checks if check.run == run.number]
                self._bot(hosted[run.number]).outputs.append(Output.of_run(run, jobs))

    def add_reactions(self) -> None:
        for reaction in self.snapshot.reactions:
            if not reaction.author.is_bot or reaction.content not in ("EYES", "THUMBS_UP"):
                continue
            who = self._reviewer(reaction.author)
            late_at = self.late_at.get(who.key)
            if reaction.content == "THUMBS_UP" and late_at and reaction.created_at <= late_at + TOGETHER:
                continue
            # A 👀 stays for ever. An old one is spent once the bot has reviewed some earlier head.
            unspent = reaction.content == "EYES" and not self._earlier_heads(who)
            if unspent or self.context.is_since_head(reaction.mark, reaction.created_at):
                who.outputs.append(Output.of_reaction(reaction, self.snapshot.url))

    def add_requests(self) -> None:
        for author in self.snapshot.requested_reviewers:
            who = self._reviewer(author)
            for request in self.snapshot.review_requests:
                if request.reviewer == author:
                    who.note_request(request.at)
            # A review ends the request for it, so one that is still open came after every review.
            for output in who.outputs:
                if output.kind == Kind.REVIEW and output.at:
                    who.note_request(output.at + timedelta.resolution)

    def mark_expected(self) -> None:
        # Looking these up also adds those that have produced nothing yet.
        requested = {self._reviewer(author).key for author in self.snapshot.requested_reviewers}
        listed = {self._bot(known.bare(login)).key for login in self.context.listed}
        for who in self.found.values():
            earlier = len(self._earlier_heads(who))
            who.expected = _why_expected(who, requested=who.key in requested, listed=who.key in listed, earlier=earlier)

    def _add_comment(self, who: Reviewer, kind: Kind, comment: Comment) -> None:
        output = Output.of_comment(kind, comment, who.bot)
        is_a_bots_result = who.bot and kind != Kind.THREAD and not output.announces
        if is_a_bots_result and commits.is_about_another(comment.body, self.snapshot.head, self.commits):
            at = comment.edited_at or comment.created_at
            self.late_at[who.key] = max(at, self.late_at.get(who.key, at))
        else:
            who.outputs.append(output)

    def _reviewer(self, author: Author) -> Reviewer:
        bot = known.identify(author, self.heard)
        return self.found.setdefault(key_of(author, bot), Reviewer(author=author, bot=bot))

    def _bot(self, login: str) -> Reviewer:
        return self._reviewer(Author(login=login, is_bot=True))

    def _earlier_heads(self, who: Reviewer) -> set[str]:
        judged_finished = self.context.finished.get(who.key, ())
        return {*who.reviewed, *judged_finished} - {self.snapshot.head, ""}


def _why_expected(who: Reviewer, *, requested: bool, listed: bool, earlier: int) -> str:
    if not who.author.is_bot:
        return ""
    if any(output.announces for output in who.outputs):
        return "it announced itself"
    if requested or who.asked_at:
        return "it was asked to review"
    if listed:
        return "it is listed for this repository"
    if earlier >= 2 and not (who.bot and who.bot.is_analyser):
        return f"it reviewed {earlier} earlier heads"
    return ""


def _reviews(snapshot: Snapshot) -> Iterator[tuple[Kind, Comment]]:
    """Reviews, and the comments that open threads, by anyone but the pull request's author."""
    author = snapshot.author.login
    replied = {comment.author.login for thread in snapshot.threads for comment in thread.comments[1:]}
    for review in snapshot.reviews:
        # GitHub wraps each reply in an empty review, which is no review of the head.
        wraps_a_reply = not review.body and review.state == "COMMENTED" and review.author.login in replied
        if not wraps_a_reply and review.author.login != author:
            yield Kind.REVIEW, review
    for thread in snapshot.threads:
        if thread.comments and thread.comments[0].author.login != author:
            yield Kind.THREAD, thread.comments[0]


def _asked_for(comment: Comment, snapshot: Snapshot) -> Iterator[known.Bot]:
    for bot in commands.asked_to_review(comment.body):
        may_mean_another = bot.review_command == "/review"
        if not may_mean_another or any(known.identify(each.author) == bot for each in snapshot.comments):
            yield bot
