"""From a snapshot's comments to claims. Every comment ends up with claims, or with a reason for none."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from babysit.bots import bodies, known, leaks
from babysit.bots.values import Content, Stated
from babysit.findings import placing
from babysit.findings.models import Claim, Comment, Finding
from babysit.github import values as github
from babysit.pulls.models import Pull, Site
from babysit.text import digest, one_line

OWN_MARKER = re.compile(r"(?m)^<!-- babysit:[0-9a-f]+ -->\s*\Z")
RESOLVED = "Its thread was resolved on GitHub."
OWN_REPLY = "Babysit's own reply."
CONTEXT = "The author's reply in a resolved thread is context."
DISMISSED = "Its review was dismissed on GitHub."
DELETED = "It was deleted on GitHub."
HELD = "Held: its author is no member, collaborator or known bot. Admit it in the console to have it checked."


@dataclass(frozen=True)
class Sighting:
    comment: github.Comment
    place: bodies.Place
    thread: github.Thread | None = None


@dataclass(frozen=True, kw_only=True)
class Taken:
    """A comment that is new or has changed, and what it states now."""

    row: Comment
    stated: list[Stated]
    is_new: bool
    edited: bool


def marker(token: str) -> str:
    """Ends each comment that Babysit posts, which tells it from what the same account writes by hand."""
    return f"<!-- babysit:{token} -->"


def take_in(
    pull: Pull, resolved_by_babysit: Collection[str], own_urls: Collection[str], senders: Collection[str] = ()
) -> bool:
    """Call with the pull request locked. Returns whether any comment was new or had changed.

    `senders` are the accounts that Babysit has written as here, besides its present one.
    """
    snapshot = pull.snapshot
    own_logins = {known.bare(login) for login in (snapshot.viewer, *senders)}
    declared = Site.load().known_bots.split()
    paths = tuple(pull.latest_head.paths)
    unseen = {row.node_id: row for row in pull.comments.all()}
    resolved_threads = {row.thread for row in unseen.values() if row.ignored == RESOLVED}
    changed: list[Taken] = []
    for sighting in _sightings(snapshot):
        comment = sighting.comment
        row = unseen.pop(comment.id, None) or _new_row(pull, sighting, resolved_threads)
        bot = known.identify(comment.author, declared)
        if _is_own(comment, own_logins, own_urls):
            silenced = OWN_REPLY
        elif comment.body == leaks.CONCEALED:
            silenced = leaks.CONCEALED
        elif _is_context(sighting, snapshot, row):
            silenced = CONTEXT
        elif _is_resolved_by_others(sighting.thread, resolved_by_babysit) and not row.late:
            silenced = RESOLVED
        elif comment.is_dismissed:
            silenced = DISMISSED
        elif comment.hidden_as:
            silenced = f"It was hidden on GitHub as {comment.hidden_as}."
        elif bot or _is_heard(comment.author, snapshot) or row.admitted == digest(comment.body):
            silenced = ""
        else:
            silenced = HELD if comment.body.strip() else ""  # GitHub wraps threads in reviews with no text
        # A bot that was declared before Babysit came to know it keeps the name that its claims were made under.
        was_declared = bot is not None and row.bot == known.bare(comment.author.login)
        name = bot.name if bot else None
        if row.taken_as == _taken_as(sighting, silenced, row.bot if was_declared else name):
            continue
        row.taken_as = _taken_as(sighting, silenced, name)
        row.held = silenced == HELD
        content = Content(ignored=silenced) if silenced else bodies.read(comment.body, bot, sighting.place, paths)
        changed.append(_fill(row, sighting, bot, content))
    _insert(pull, [taken.row for taken in changed if taken.is_new])
    arrivals = [arrival for taken in changed for arrival in _store(taken, pull.head)]
    deleted = [row for row in unseen.values() if row.taken_as]
    for row in deleted:
        _mark_deleted(row, pull.head)
    placing.place(pull, arrivals)
    return bool(changed or deleted)


def new_claim(stated: Stated, comment: Comment | None, commit: str) -> Claim:
    return Claim(
        comment=comment,
        key=_key(stated),
        title=one_line(stated.title or _opening(stated.text)),
        text=stated.text,
        path=stated.path,
        line=_plausible(stated.line),
        end_line=_plausible(stated.end_line),
        old_line=_plausible(stated.old_line),
        old_end_line=_plausible(stated.old_end_line),
        hunk=stated.hunk,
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


def _taken_as(sighting: Sighting, silenced: str, bot: str | None) -> str:
    parts = [sighting.comment.body, sighting.comment.url, silenced, bot]
    if sighting.thread and sighting.thread.hunk:
        parts.append(sighting.thread.hunk)
    return digest(*parts)


def _new_row(pull: Pull, sighting: Sighting, resolved_threads: Collection[str]) -> Comment:
    comment = sighting.comment
    late = sighting.thread is not None and sighting.thread.id in resolved_threads
    return Comment(pull=pull, node_id=comment.id, commit=comment.commit or pull.head, late=late)


def _is_heard(author: github.Author, snapshot: github.Snapshot) -> bool:
    return _opened_it(author, snapshot) or snapshot.is_insider(author)


def _opened_it(author: github.Author, snapshot: github.Snapshot) -> bool:
    same_account = author.login == snapshot.author.login and author.is_bot == snapshot.author.is_bot
    return same_account and author.login != "ghost"  # GitHub's name for every deleted account


def _is_context(sighting: Sighting, snapshot: github.Snapshot, row: Comment) -> bool:
    """Not a reply that was taken in before its thread was resolved, and has not changed since."""
    in_resolved_thread = sighting.place == "reply" and sighting.thread is not None and sighting.thread.resolved
    was_taken_in = bool(row.taken_as) and row.body == sighting.comment.body and row.ignored != CONTEXT
    return in_resolved_thread and not was_taken_in and _opened_it(sighting.comment.author, snapshot)


def _is_own(comment: github.Comment, own_logins: Collection[str], own_urls: Collection[str]) -> bool:
    if not OWN_MARKER.search(comment.body):
        return False
    # Anyone can type the marker, so it is not enough alone.
    return known.bare(comment.author.login) in own_logins or comment.url in own_urls


def _is_resolved_by_others(thread: github.Thread | None, resolved_by_babysit: Collection[str]) -> bool:
    return thread is not None and thread.resolved and thread.id not in resolved_by_babysit


def _fill(row: Comment, sighting: Sighting, bot: known.Bot | None, content: Content) -> Taken:
    comment = sighting.comment
    edited = bool(row.pk) and row.body != comment.body
    row.place = sighting.place
    row.thread = sighting.thread.id if sighting.thread else ""
    row.url = comment.url
    row.author = comment.author.login
    row.is_bot = comment.author.is_bot
    row.bot = bot.name if bot else ""
    row.body = comment.body
    row.created_at = comment.created_at
    row.ignored = content.ignored
    alone = len(content.claims) == 1
    stated = [_located(claim, sighting.thread, alone=alone) for claim in content.claims]
    return Taken(row=row, stated=stated, is_new=not row.pk, edited=edited)


def _insert(pull: Pull, rows: list[Comment]) -> None:
    Comment.objects.bulk_create(rows)
    if any(row.pk is None for row in rows):  # SQLite returns the ids only from 3.35
        ids = dict(pull.comments.values_list("node_id", "pk"))
        for row in rows:
            row.pk = ids[row.node_id]


def _store(taken: Taken, head: str) -> list[placing.Arrival]:
    """Returns the new claims. A new row has been saved with the others."""
    row = taken.row
    existing = []
    if not taken.is_new:
        row.save()
        _correct_side(row, taken.stated)
        existing = _claims_of(row)
    commit = head if taken.edited else row.commit
    return [placing.Arrival(claim, edited=taken.edited) for claim in _reconcile(row, existing, taken.stated, commit)]


def _mark_deleted(row: Comment, head: str) -> None:
    row.ignored = DELETED
    row.held = False
    row.taken_as = ""
    row.save()
    _reconcile(row, _claims_of(row), [], head)


def _claims_of(row: Comment) -> list[Claim]:
    return list(row.claims.select_related("finding"))


def _located(stated: Stated, thread: github.Thread | None, *, alone: bool) -> Stated:
    """A thread's place follows the branch, so it is preferred to the one in its text."""
    if not thread:
        return stated
    names_its_place = bool(stated.path and stated.line)
    thread_places_it = alone and bool(thread.line)
    first_line = thread.start_line or thread.line
    repeats_old_place = thread.on_old_side and stated.path == thread.path and stated.line in (first_line, thread.line)
    if names_its_place and not thread_places_it and not repeats_old_place:
        return stated
    placed = replace(stated, path=thread.path, hunk=thread.hunk)
    if thread.on_old_side:
        return replace(placed, line=None, end_line=None, old_line=first_line, old_end_line=thread.line)
    return replace(placed, line=first_line, end_line=thread.line)


def _correct_side(comment: Comment, stated: list[Stated]) -> None:
    """Earlier releases took the old side's line numbers for the new file's."""
    for right in (each for each in stated if each.hunk):
        for claim in comment.claims.filter(key=_key(right), hunk=""):
            Finding.objects.filter(pk=claim.finding_id, path=claim.path, line=claim.line).update(line=right.line)
            place = {name: getattr(right, name) for name in ("line", "end_line", "old_line", "old_end_line", "hunk")}
            Claim.objects.filter(pk=claim.pk).update(**place)


def _reconcile(comment: Comment, existing: list[Claim], stated: list[Stated], commit: str) -> list[Claim]:
    """Retire the claims that the comment no longer makes, revive those it makes again, and return the new."""
    wanted = {_key(claim): claim for claim in stated}
    why_gone = comment.ignored or Claim.EDITED_OUT
    for claim in existing:
        retired = "" if claim.key in wanted else why_gone
        if retired and retired != claim.retired:
            placing.retire(claim, retired)
        elif claim.retired and not retired:
            placing.revive(claim)
    addressed = [claim.pk for claim in existing if claim.key in wanted and wanted[claim.key].addressed]
    if addressed:
        Claim.objects.filter(pk__in=addressed).update(addressed=True)
    known_keys = {claim.key for claim in existing}
    return [new_claim(claim, comment, commit) for key, claim in wanted.items() if key not in known_keys]


def _key(stated: Stated) -> str:
    # Without the line, which moves with every push.
    return digest(stated.text.split(), stated.path, stated.suggestion.split())


def _opening(text: str) -> str:
    """The first sentence, without Markdown's emphasis."""
    first = next((line for line in text.splitlines() if re.search(r"\w", line)), text)
    unmarked = re.sub(r"\*\*|^[#>\s]+|`", "", first)
    sentence = re.split(r"(?<=\w\w[.?!])\s", unmarked, maxsplit=1)[0]
    return sentence.removesuffix(".")


def _plausible(line: int | None) -> int | None:
    return line if line and 0 < line < 2**31 else None
