from datetime import datetime


class Problem(Exception):
    """Something a person can put right. The message names the cause and the remedy."""


class Later(Problem):
    """Nothing is wrong with the work; it cannot be done yet."""

    def __init__(self, message: str, until: datetime) -> None:
        super().__init__(message)
        self.until = until


class Stuck(Problem):
    """Trying again will not help until a person has acted."""


FULL_DISK = (
    "The disk is full. Nothing that was recorded is lost. Free some space, for instance by deleting the "
    "`cache` folder in the data folder, and work goes on."
)


def is_full_disk(error: BaseException) -> bool:
    """The system, git, SQLite and PostgreSQL each say it in their own words."""
    said = str(error).lower()
    return any(words in said for words in ("no space left on device", "disk is full", "disk quota exceeded"))
