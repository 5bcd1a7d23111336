"""Finding text in the history without reading all of it.

Read from the newest event, a common text soon fills a page. A rare one would take the whole table, so its rows are
looked up in a trigram index. Migration 0002 says which columns have one.
"""

from django.db import connection
from django.db.models import Exists, Model, OuterRef, Q

from babysit.findings.models import Claim, Comment
from babysit.pulls.models import Event

RARE = 200  # rows, at most
TRIGRAM = 3  # characters; no index finds less


def by_text(text: str) -> Q:
    """The event's own words, or the title of one of its finding's claims."""
    columns = ("text", "actor")
    own = _holding(text, columns)
    rare = _rare(Event, text, columns)
    return (own if rare is None else own & Q(pk__in=rare)) | _by_claim(text, "title")


def by_file(text: str) -> Q:
    return _by_claim(text, "path")


def by_reviewer(text: str) -> Q:
    holding = _holding(text, ("comment__author", "comment__bot"))
    return _about(holding, "comment__in", _rare(Comment, text, ("author", "bot")))


def _by_claim(text: str, column: str) -> Q:
    return _about(_holding(text, (column,)), "pk__in", _rare(Claim, text, (column,)))


def _about(holding: Q, lookup: str, rare: list[int] | None) -> Q:
    """Events of the findings that have such a claim."""
    claims = Claim.objects.filter(holding)
    if rare is None:
        return Q(Exists(claims.filter(finding=OuterRef("finding"))))
    return Q(finding__in=claims.filter(**{lookup: rare}).values("finding"))


def _holding(text: str, columns: tuple[str, ...]) -> Q:
    return Q(*((f"{column}__icontains", text) for column in columns), _connector=Q.OR)


def _rare(model: type[Model], text: str, columns: tuple[str, ...]) -> list[int] | None:
    """The rows that may hold the text, unless they are many."""
    if len(text) < TRIGRAM:
        return None
    if connection.vendor == "sqlite":
        index = f"search_{model._meta.db_table}"
        phrase = text.replace('"', '""')
        with connection.cursor() as cursor:
            query = f'{{{" ".join(columns)}}}: "{phrase}"'
            cursor.execute(f"SELECT rowid FROM {index} WHERE {index} MATCH %s LIMIT %s", [query, RARE + 1])
            found = [pk for (pk,) in cursor]
    else:  # PostgreSQL picks the index by itself
        found = list(model._base_manager.filter(_holding(text, columns)).values_list("pk", flat=True)[: RARE + 1])
    return found if len(found) <= RARE else None
