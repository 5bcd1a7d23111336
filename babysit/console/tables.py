"""A pull request's table as a page shows it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from babysit.console import leftovers, listing, row_details, scope_form, submission
from babysit.console.leftovers import Leftover
from babysit.console.listing import Listing, Sort
from babysit.console.row_details import Details
from babysit.console.rows import Row
from babysit.console.scope_form import Field, ScopeForm
from babysit.scope.actions import Action
from babysit.text import count

OPEN_UP_TO = 15  # rows; a longer table starts closed


@dataclass(frozen=True, kw_only=True)
class Line:
    row: Row
    details: Details | None  # while it is open
    file: str | None  # for the first row of each file, in the view by file


@dataclass(frozen=True, kw_only=True)
class Sheet:
    form: ScopeForm
    rows: Sequence[Row]  # before any filter
    listing: Listing
    editing: bool  # its rows have their writes, as against a checkbox that selects them
    all_open: bool = False
    most: int | None = None

    @cached_property
    def shown(self) -> list[Row]:
        return self.listing.arrange(self.rows)[: self.most]

    @cached_property
    def lines(self) -> list[Line]:
        lines = []
        last_file = None
        for row in self.shown:
            file = (row.path or "No file") if self.listing.sort is Sort.FILE else None
            is_open = self.all_open or self.listing.opens(row)
            details = row_details.of(row, self.form, editing=self.editing) if is_open else None
            lines.append(Line(row=row, details=details, file=None if file == last_file else file))
            last_file = file
        return lines

    @property
    def is_short(self) -> bool:
        return len(self.rows) <= OPEN_UP_TO

    @property
    def fields(self) -> list[Field]:
        return [field for row in self.shown for field in row.fields]

    @property
    def offered(self) -> str:
        return " ".join(submission.offer(field.name, field.action, ticked=field.ticked) for field in self.fields)

    @property
    def choices(self) -> dict[str, list[str]]:
        return listing.choices(self.rows)

    @property
    def needing_me(self) -> int:
        return sum(row.needs_me for row in self.rows)

    @property
    def confirmed_commits(self) -> int:
        return sum(field.action.may_share_a_commit for field in self.fields)

    @cached_property
    def leftovers(self) -> list[Leftover]:
        return leftovers.of(self.form)


def bar(sheets: Sequence[Sheet]) -> dict[str, str]:
    """What Approve will write, and the words with which the browser keeps that up to date."""
    ticked: list[Action] = []
    written: list[Action] = []
    commits_saved = 0
    for sheet in sheets:
        actions = [field.action for field in sheet.fields if field.ticked]
        ticked += actions
        approvable = sheet.form.overview.table.approvable(actions)
        written += approvable
        commits_saved += sheet.form.commits_saved(approvable)
    left_out = len(ticked) - len(written)
    return {
        "summary": scope_form.summary(written, commits_saved=commits_saved),
        "left_out": f"Left out: {count(left_out, 'reply', 'replies')} whose commit is not ticked." if left_out else "",
        "verbs": json.dumps(scope_form.WORDS),
    }
