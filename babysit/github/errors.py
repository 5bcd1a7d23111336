"""The ways a call to GitHub fails, sorted by what the caller should do next."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from babysit.errors import Problem


class GitHubError(Problem):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Unauthorized(GitHubError):
    """The token is missing or was rejected."""


class NotFound(GitHubError):
    """It does not exist, or the token may not see it. GitHub does not say which."""


class RateLimited(GitHubError):
    def __init__(self, until: datetime, status: int | None = None) -> None:
        when = f"{until.astimezone(UTC):%H:%M:%S} UTC"
        super().__init__(f"GitHub's rate limit for this account was reached. Try again after {when}.", status)
        self.until = until


class Unavailable(GitHubError):
    """No usable answer came. A write may or may not have taken effect."""


class Refused(GitHubError):
    """GitHub understood and said no. Nothing was written."""


class DraftReviewOpen(Refused):
    """The sender has an unsubmitted review, and GitHub takes no reply until that is gone."""


class StaleHead(Refused):
    """The branch is no longer at the commit that the write was for."""


class StillRunning(Refused):
    """A workflow cannot be run again until all its jobs have ended."""


@contextmanager
def expecting_shape() -> Iterator[None]:
    """Around code that picks an answer apart: one of the wrong shape is a failed call like any other."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise Unavailable(
            "GitHub's answer was not in the expected form. Try again; if it lasts, check GITHUB_SERVER_URL."
        ) from error
