"""A repository's rule that nobody approves for their own pull request."""

from django.contrib.auth.models import User

from babysit.pulls import logins
from babysit.pulls.logins import Logins
from babysit.pulls.models import Pull


def objection(pull: Pull, person: User) -> str:
    """Why this person may not approve here, and what to do. Empty if they may; their role is not looked at."""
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
