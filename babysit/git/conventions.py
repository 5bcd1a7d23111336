"""How a branch's commit messages are written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from babysit.git.mirror import Mirror

LATEST = 20  # commits
CONVENTIONAL = re.compile(r"(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\([^()]+\))?!?: \S")
HAS_A_TYPE = re.compile(r"[a-z]+(\([^()]+\))?!?: \S")  # a project may have types of its own
SIGN_OFF = re.compile(r"(?im)^signed-off-by: .*\n?")


class Kind(StrEnum):
    FIX = auto()
    TEST = auto()
    CHORE = auto()


@dataclass(frozen=True)
class Conventions:
    conventional: bool = False  # Conventional Commits
    signed_off: bool = False


def of(mirror: Mirror, merge_base: str, head: str) -> Conventions:
    """The branch's own commits decide. A log of Conventional Commits also counts for a branch that forgot."""
    own = _messages(mirror, head, f"^{merge_base}")
    return Conventions(
        conventional=_share(own, CONVENTIONAL) >= 1 / 2 or _share(_messages(mirror, head), CONVENTIONAL) >= 2 / 3,
        signed_off=sum(bool(SIGN_OFF.search(message)) for message in own) >= max(1, len(own) / 2),
    )


def styled(message: str, kind: Kind, *, conventional: bool) -> str:
    """For a draft. It loses any sign-off, since only a person can give one."""
    message = SIGN_OFF.sub("", message).strip() or "Apply a fix from review"
    if not conventional or HAS_A_TYPE.match(message):
        return message
    starts_with_a_plain_word = message.split()[0].istitle()
    return f"{kind}: {message[0].lower() if starts_with_a_plain_word else message[0]}{message[1:]}"


def signed_off(message: str, author: str) -> str:
    trailer = f"Signed-off-by: {author}"
    return message if trailer in message.splitlines() else f"{message.strip()}\n\n{trailer}"


def _messages(mirror: Mirror, *revisions: str) -> list[str]:
    log = mirror.git("log", "-z", "--no-merges", "--format=%B", f"-n{LATEST}", *revisions)
    return [message for message in log.decode(errors="replace").split("\0") if message]


def _share(messages: Sequence[str], pattern: re.Pattern[str]) -> float:
    return sum(bool(pattern.match(message)) for message in messages) / max(1, len(messages))
