"""From a snapshot's comments to claims. Every comment ends up with claims, or with a reason for none."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from babysit.bots import bodies, known
from babysit.bots.values import Content, Stated
from babysit.findings import placing
from babysit.findings.models import Claim, Comment
from babysit.github import values as github
from babysit.pulls.models import Pull, Site
from babysit.text import digest, one_line

OWN_MARKER = re.compile(r"(?m)^<!-- babysit:[0-9a-f]+ -->\s*\Z")
RESOLVED = "Its thread was resolved on GitHub."
HELD = "Held: its author is no member, collaborator or known bot. Admit it in the console to have it checked."


@dataclass(frozen=True)
class Sighting:
    comment: github.Comment
    place: bodies.Place
    thread: github.Thread | None = None


def marker(token: str) -> str:
    """Ends each comment that Babysit posts, which tells it from what the same account writes by hand."""
    return f"<!-- babysit:{token} -->"


def take_in(pull: Pull, resolved_by_babysit: Collection[str], own_urls: Collection[str]) -> bool:
    """Call with the pull request locked. Returns whether any comment was new or had changed."""
    snapshot, declared = pull.snapshot, Site.load().known_bots.split()
    paths = tuple(pull.latest_head.paths)
    rows = {row.node_id: row for row in pull.comments.all()}
    closed = {row.thread for row in rows.values() if row.ignored == RESOLVED}
    arrivals: list[placing.Arrival] = []
    changed = False
    for sighting in _sightings(snapshot):
        comment, thread = sighting.comment, sighting.thread
        row = rows.pop(comment.id, None) or Comment(pull=pull, node_id=comment.id, commit=comment.commit or pull.head)
        row.late = row.late or bool(not row.pk and thread and thread.id in closed)
        bot = known.identify(comment.author, declared)
        held = not (bot or _is_heard(comment.author, snapshot) or row.admitted == digest(comment.body))
        if _is_own(comment, snapshot.viewer, own_urls):
            held, silenced = False, "Babysit's own reply."
        elif thread and thread.resolved and thread.id not in resolved_by_babysit and not row.late:
            held, silenced = False, RESOLVED
        else:
            silenced = HELD if held else ""
        taken_as = digest(comment.body, comment.url, silenced, bot and bot.name)
        if taken_as == row.taken_as:
            continue
        changed = True
        content = Content(ignored=silenced) if silenced else bodies.read(comment.body, bot, sighting.place, paths)
        edited = bool(row.pk) and row.body != comment.body
        row.place, row.thread, row.url = sighting.place, thread.id if thread else "", comment.url
        row.author, row.is_bot, row.bot = comment.author.login, comment.author.is_bot, bot.name if bot else ""
        row.body, row.created_at = comment.body, comment.created_at
        row.ignored, row.held, row.taken_as = content.ignored, held, taken_as
        row.save()
        stated = [_located(claim, thread, alone=len(content.claims) == 1) for claim in content.claims]
        commit = pull.head if edited else row.commit
        arrivals += [placing.Arrival(claim, edited) for claim in _reconcile(row, stated, commit)]
    for row in rows.values():
        if row.taken_as:
            changed = True
            row.ignored, row.held, row.taken_as = "It was deleted on GitHub.", False, ""
            row.save()
            _reconcile(row, [], pull.head)
    placing.place(pull, arrivals)
    return changed


def ignored(pull: Pull) -> list[tuple[Comment, str]]:
    """Each comment that is part of no finding, with the reason."""
    comments = pull.comments.order_by("pk").prefetch_related("claims")
    return [
        (comment, comment.ignored or next(c.set_aside for c in comment.claims.all() if c.set_aside))
        for comment in comments
        if not any(claim.is_live for claim in comment.claims.all())
    ]


def new_claim(stated: Stated, comment: Comment | None, commit: str) -> Claim:
    return Claim(
        comment=comment,
        key=_key(stated),
        title=one_line(stated.title or _opening(stated.text)),
        text=stated.text,
        path=stated.path,
        line=_plausible(stated.line),
        end_line=_plausible(stated.end_line),
        commit=commit,
        severity=stated.severity,
        category=stated.category,
        suggestion=stated.suggestion,
        addressed=stated.addressed,
        whole=stated.whole,
    )


def _sightings(snapshot: github.Snapshot) -> Iterator[Sighting]:
    for thread in snapshot.threads:
        for index, comment in enumerate(thread.comments):
            yield Sighting(comment, "reply" if index else "thread", thread)
    yield from (Sighting(comment, "review") for comment in snapshot.reviews)
    yield from (Sighting(comment, "conversation") for comment in snapshot.conversation)


def _is_heard(author: github.Author, snapshot: github.Snapshot) -> bool:
    same_account = (author.login, author.is_bot) == (snapshot.author.login, snapshot.author.is_bot)
    return (same_account and author.login != "ghost") or (not author.is_bot and author.is_insider)


def _is_own(comment: github.Comment, viewer: str, own_urls: Collection[str]) -> bool:
    found = OWN_MARKER.search(comment.body)
    return bool(found and (known.bare(comment.author.login) == known.bare(viewer) or comment.url in own_urls))


def _located(stated: Stated, thread: github.Thread | None, *, alone: bool) -> Stated:
    """A thread's place follows the branch, so it is preferred to the one in its text."""
    if not thread or (stated.path and stated.line and not (alone and thread.line)):
        return stated
    return replace(stated, path=thread.path, line=thread.start_line or thread.line, end_line=thread.line)


def _reconcile(comment: Comment, stated: list[Stated], commit: str) -> list[Claim]:
    """Retire the claims that the comment no longer makes, revive those it makes again, and return the new."""
    wanted = {_key(claim): claim for claim in stated}
    existing = list(comment.claims.select_related("finding"))
    for claim in existing:
        retired = "" if claim.key in wanted else comment.ignored or Claim.EDITED_OUT
        if retired != claim.retired:
            claim.retired = retired
            claim.save(update_fields=["retired"])
            news = f"retired. {retired}" if retired else "back."
            comment.pull.record(f"A claim by {comment.author} is {news}", by="GitHub", finding=claim.finding_id)
    addressed = [claim.pk for claim in existing if claim.key in wanted and wanted[claim.key].addressed]
    Claim.objects.filter(pk__in=addressed).update(addressed=True)
    known_keys = {claim.key for claim in existing}
    return [new_claim(claim, comment, commit) for key, claim in wanted.items() if key not in known_keys]


def _key(stated: Stated) -> str:
    # Without the line, which moves with every push.
    return digest(stated.text.split(), stated.path, stated.suggestion.split())


def _opening(text: str) -> str:
    """The first sentence, without Markdown's emphasis."""
    first = next((line for line in text.splitlines() if re.search(r"\w", line)), text)
    return re.split(r"(?<=\w\w[.?!])\s", re.sub(r"\*\*|^[#>\s]+|`", "", first), maxsplit=1)[0].removesuffix(".")


def _plausible(line: int | None) -> int | None:
    return line if line and 0 < line < 2**31 else None
