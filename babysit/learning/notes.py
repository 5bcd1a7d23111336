"""Notes for a repository's later briefs. Each function returns what to tell the person."""

from django.contrib.auth.models import User
from django.utils import timezone

from babysit.errors import Problem
from babysit.learning.models import Note
from babysit.pulls.models import Event, Repository
from babysit.text import one_line


def add(repository: Repository | None, rule: str, text: str, person: User) -> str:
    """In place of any that the rule has."""
    rule = rule[:300]
    text = one_line(text, 2_000)
    if not repository or not text:
        raise Problem("A note needs a text and a repository. Watch one of the repository's pull requests first.")
    repository.notes.update_or_create(rule_source=rule, undone_at=None, defaults={"text": text, "person": person})
    return Event.tell(f"Added a note on {rule} to the later briefs of {repository.name}.", person)


def undo(note: Note, person: User) -> str:
    note.undone_at = timezone.now()
    note.save()
    return Event.tell(f"Took the note on {note.rule_source} out of the briefs of {note.repository.name}.", person)
