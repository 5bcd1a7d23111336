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
