"""What an account may do in a repository."""

from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import quote

from babysit.github import read
from babysit.github.client import Client
from babysit.github.errors import NotFound, Refused, Unavailable, expecting_shape
from babysit.github.parse import GHOST
from babysit.github.values import Access, Level, Permission, Snapshot
from babysit.text import digest

MOST_PER_READ = 10
LEVELS = {"admin": Level.WRITE, "write": Level.WRITE, "read": Level.READ}


@expecting_shape()
def level_of(client: Client, repository: str, login: str, number: int) -> Level:
    try:
        answer = client.rest("GET", _path(repository, login))
    except NotFound:
        client.rest("GET", f"/repos/{repository}")  # which raises if it is Babysit that has no access
        return Level.NONE
    except Refused:
        is_their_token = read.viewer(client).lower() == login.lower()
        may_read = is_their_token or not client.rest("GET", f"/repos/{repository}")["private"]
        return Level.UNTOLD if may_read else Level.NONE
    is_still_theirs = answer["user"]["id"] == number
    return LEVELS.get(answer["permission"], Level.NONE) if is_still_theirs else Level.NONE


def of_outsiders(client: Client, snapshot: Snapshot, earlier: Iterable[Permission]) -> tuple[Permission, ...]:
    """An earlier answer stands until its account comments again. Those left unasked wait for the next read.

    A token that may not list members is not told of private ones, who then only look like outsiders.
    """
    remembered = {each.login: each for each in earlier}
    questions_left = MOST_PER_READ
    found = []
    for login, comments in _outsiders(snapshot).items():
        permission = remembered.get(login, Permission(login=login, access=Access.UNKNOWN))
        asked_for = digest(comments)
        if permission.asked_for != asked_for and questions_left:
            questions_left -= 1
            try:
                access = _ask(client, snapshot.repository, login)
                permission = Permission(login=login, access=access, asked_for=asked_for)
            except Unavailable:
                questions_left = 0
        is_old_denial = permission.asked_for != asked_for and permission.access is not Access.GRANTED
        found.append(Permission(login=login, access=Access.UNKNOWN) if is_old_denial else permission)
    return tuple(found)


def _outsiders(snapshot: Snapshot) -> dict[str, list[str]]:
    """The ids of the comments that would be held, by author."""
    found = defaultdict(list)
    for comment in snapshot.comments:
        author = comment.author
        is_settled = author.is_bot or author.is_insider or author.login in (GHOST, snapshot.author.login)
        is_withdrawn = comment.hidden_as or comment.is_dismissed
        if comment.body.strip() and not is_settled and not is_withdrawn:
            found[author.login].append(comment.id)
    return found


@expecting_shape()
def _ask(client: Client, repository: str, login: str) -> Access:
    try:
        answer = client.rest("GET", _path(repository, login))
    except (NotFound, Refused):
        return Access.REFUSED
    # Everyone may read a public repository, and `permission` gives triage as read.
    has_a_role = answer["permission"] in ("admin", "write") or answer.get("role_name") == "triage"
    return Access.GRANTED if has_a_role else Access.NONE


def _path(repository: str, login: str) -> str:
    return f"/repos/{repository}/collaborators/{quote(login, safe='')}/permission"
