"""Keeping what each person types and ticks in a pull request's table, as they go."""

import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from django.contrib.auth.models import User
from django.core import signing
from django.http import QueryDict
from django.utils import timezone

from babysit.console.models import Edit
from babysit.console.submission import SHORT, Submission, as_typed, name_of, short, version_of
from babysit.errors import Problem
from babysit.pulls import sight
from babysit.pulls.changes import bookkeeping
from babysit.pulls.models import Pull
from babysit.scope import grants, wording
from babysit.scope.actions import Action
from babysit.state.overview import Overview
from babysit.text import digest

TICKED = "on"
TAB = "babysit.console.tab"  # a salt
FIELD = re.compile(r"(text|as|note|to|logged|verdict|rationale)-[0-9a-f-]{1,45}|reason|subject|confirmed_commits")
ROW = re.compile(r"[0-9a-f-]{1,45}")


def of(pulls: Iterable[Pull]) -> dict[int, list[Edit]]:
    """Everyone's, by pull request."""
    found = defaultdict(list)
    for edit in Edit.objects.filter(pull__in=list(pulls)).select_related("person").order_by("pk"):
        found[edit.pull_id].append(edit)
    return found


def own(edits: Iterable[Edit], person: User) -> dict[str, Edit]:
    """What stands in each of the person's fields, by name."""
    return {edit.name: edit for edit in edits if edit.person_id == person.pk and not edit.overtaken}


def new_tab(person: User) -> str:
    """Names one loaded page, and whose it is."""
    return signing.Signer(salt=TAB).sign(f"{person.pk}-{secrets.token_hex(6)}")


def typist(tab: str) -> int | None:
    try:
        person, _, _ = signing.Signer(salt=TAB).unsign(tab).partition("-")
    except signing.BadSignature:
        return None
    return int(person)


def record(overview: Overview, person: User, data: QueryDict) -> None:
    """Only what the person changed on that page is written, so an old page undoes nothing done in a newer one."""
    pull = overview.pull
    with bookkeeping(pull):
        _forget_sent(overview, person)
        before = own(Edit.objects.filter(pull=pull, person=person), person)
        for edit in changes(overview, person, Submission(pull.pk, data), before):
            _put(edit, before.get(edit.name))


def changes(overview: Overview, person: User, sent: Submission, before: Mapping[str, Edit]) -> list[Edit]:
    """Unsaved. One that is marked `overtaken` replaces words that its page had not shown."""
    actions = {name_of(sent.pull, action): action for action in overview.table.actions}
    tab = digest(sent.data.get("tab") or secrets.token_hex())
    typed = list(_typed(sent, before, tab))
    typed_in = {edit.name.removeprefix("text-") for edit in typed}
    edits = [*typed, *_ticks(sent, before, tab, actions, typed_in)]
    for edit in edits:
        _, _, row = edit.name.partition("-")
        action = actions.get(row)
        if action and edit.version == version_of(action):
            edit.draft = draft_of(action, person)
        edit.pull = overview.pull
        edit.person = person
        edit.tab = tab
    return edits


def _typed(sent: Submission, before: Mapping[str, Edit], tab: str) -> Iterator[Edit]:
    for name, shown in sent.shown.items():
        value = sent.value(name)
        kept = before.get(name)
        if value is None or not FIELD.fullmatch(name) or (kept and kept.value == value):
            continue
        is_from_here = kept is not None and kept.tab == tab
        if sent.is_edited(name) or is_from_here:
            unseen = kept is not None and not is_from_here and digest(kept.value) != shown.value
            yield Edit(name=name, value=value, title=shown.title, version=shown.version[:SHORT], overtaken=unseen)


def _ticks(
    sent: Submission, before: Mapping[str, Edit], tab: str, actions: Mapping[str, Action], typed_in: set[str]
) -> Iterator[Edit]:
    """Also of a row that is out of the plan for now, as while its finding is checked again."""
    ticked_versions = {each[:SHORT] for each in sent.ticked}
    for row, offer in sent.offers.items():
        action = actions.get(row)
        kept = before.get(f"tick-{row}")
        ticked = offer.version in ticked_versions
        value = TICKED if ticked else ""
        present = version_of(action) if action else offer.version
        is_outdated = offer.version != present
        is_kept = kept is not None and (kept.version, kept.value) == (offer.version, value)
        newer_was_seen = is_outdated and kept is not None and kept.version == present
        if is_kept or newer_was_seen or not ROW.fullmatch(row):
            continue
        is_from_here = kept is not None and kept.tab == tab
        # Typing in a changed row makes it current, and must not tick it.
        would_tick_itself = row in typed_in and action is not None and action.ticked and not ticked
        if ticked != offer.ticked or is_from_here or is_outdated or would_tick_itself:
            yield Edit(
                name=f"tick-{row}", value=value, title=action.title if action else "A row", version=offer.version
            )


def tick(pull: Pull, person: User, actions: Sequence[Action], *, on: bool) -> None:
    ticks = [
        Edit(
            pull=pull,
            person=person,
            name=f"tick-{name_of(pull.pk, action)}",
            value=TICKED if on else "",
            title=action.title,
            version=version_of(action),
            draft=draft_of(action, person),
        )
        for action in actions
    ]
    with bookkeeping(pull):
        Edit.objects.filter(pull=pull, person=person, name__in=[each.name for each in ticks]).delete()
        Edit.objects.bulk_create(ticks)


def take(person: User, pk: int | None, seen: str) -> None:
    """Put another wording of a text in place of the person's own. `seen` is `short` of what their page showed."""
    other = (
        sight.of(person)
        .only(Edit.objects.filter(pk=pk or 0, name__startswith="text-"))
        .select_related("pull", "person")
        .first()
    )
    if not other or short(other.value) != seen:
        raise Problem("That wording has been changed, sent or discarded since. Look at the row again.")
    theirs = wording.signed("", other.person).strip()
    mine = wording.signed("", person).strip()
    taken = {
        "value": other.value.replace(theirs, mine),
        "draft": other.draft.replace(theirs, mine),
        "title": other.title,
        "version": other.version,
        "tab": "",
        "at": timezone.now(),
    }
    with bookkeeping(other.pull):
        Edit.objects.update_or_create(taken, pull=other.pull, person=person, name=other.name, overtaken=False)
        Edit.objects.filter(pk=other.pk, person=person, overtaken=True).delete()


def discard(person: User, pk: int | None) -> None:
    Edit.objects.filter(person=person, pk=pk or 0).delete()


def forget(pull: Pull, person: User, *names: str) -> None:
    """Fields that have been used."""
    Edit.objects.filter(pull=pull, person=person, name__in=names, overtaken=False).delete()


def note_approved(
    pull: Pull, person: User, actions: Iterable[Action], typed: Mapping[str, str], granted: Mapping[str, str]
) -> None:
    """The approved wording is kept until it is sent, since the approval can be withdrawn. Texts are by digest."""
    by_name = {name_of(pull.pk, action): action for action in actions}
    for edit in Edit.objects.filter(pull=pull, person=person):
        kind, _, row = edit.name.partition("-")
        action = by_name.get(row)
        if not action or kind == "as":
            continue
        is_text = kind == "text"
        if edit.overtaken or edit.value != (typed[action.digest] if is_text else TICKED):
            edit.delete()
            continue
        edit.value = granted[action.digest] if is_text else TICKED
        edit.version = version_of(action)
        edit.draft = draft_of(action, person)
        edit.save()


def is_sent(edit: Edit, done: Mapping[str, str]) -> bool:
    """`done` is as `sent_texts` gives it."""
    if edit.version not in done:
        return False
    if edit.name.startswith("tick-"):
        return edit.value == TICKED
    return are_alike(edit.value, done[edit.version])


def are_alike(text: str, other: str) -> bool:
    """But for who signed them."""
    return wording.unsigned(text) == wording.unsigned(other)


def sent_texts(overview: Overview) -> dict[str, str]:
    """By version."""
    return {each.digest[:SHORT]: each.text for each in overview.ledger.approvals if each.done_at}


def draft_of(action: Action, person: User) -> str:
    return as_typed(grants.proposed_text(action, person))


def _put(edit: Edit, kept: Edit | None) -> None:
    if kept and edit.overtaken:
        kept.overtaken = True
        kept.save(update_fields=["overtaken"])
        edit.overtaken = False
    elif kept:
        edit.pk = kept.pk
        if kept.version == edit.version:
            edit.draft = kept.draft
    edit.save()


def _forget_sent(overview: Overview, person: User) -> None:
    done = sent_texts(overview)
    spent = [edit.pk for edit in Edit.objects.filter(pull=overview.pull, person=person) if is_sent(edit, done)]
    Edit.objects.filter(pk__in=spent).delete()
