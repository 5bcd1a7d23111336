"""Who may approve for a pull request: someone with write access and, where it is required, not its author."""

from django.contrib.auth.models import User

from babysit.github.values import Level
from babysit.pulls import logins
from babysit.pulls.logins import Logins
from babysit.pulls.models import App, Link, Pull

NOT_LINKED = "Approving needs write access on GitHub. Link your GitHub account on your account's page."


def objection(pull: Pull, person: User) -> str:
    """Why this person may not approve here, and what to do. Empty if they may; their role is not looked at."""
    return for_authorship(pull, person) or for_access(pull, person)


def for_authorship(pull: Pull, person: User) -> str:
    if not pull.repository.needs_another_approver:
        return ""
    return to_author(pull, logins.of(person))


def to_author(pull: Pull, known_as: Logins) -> str:
    if pull.author not in known_as:
        return ""
    rule = f"{pull.repository.name} requires an approver other than the author."
    if pull.author.lower() == known_as.current:
        return f"You wrote this pull request, and {rule} Ask a colleague to approve."
    return (
        f"You have gone by {pull.author}, who wrote this pull request, and {rule} Ask a colleague to approve. "
        "If that login is not yours, an admin can clear it on the Team page."
    )


def for_access(pull: Pull, person: User) -> str:
    """With a personal token, nobody need be linked: that token's owner has let the team use it."""
    link = Link.objects.filter(person=person).first()
    if not link:
        is_the_apps = bool(pull.head) and pull.snapshot.viewer_is_app and App.current()
        return NOT_LINKED if is_the_apps else ""
    right = link.rights.filter(repository=pull.repository_id).first()
    if right and Level(right.level).may_approve:
        return ""
    return f"Approving needs write access to {pull.repository}, which {link.login} lacks. Ask a colleague who has it."
