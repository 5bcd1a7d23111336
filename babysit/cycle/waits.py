"""Since when a pull request has had each kind of reason, also while another was leading."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import TypedDict

from babysit.readiness.values import Move, Readiness, Reason


class Wait(TypedDict):
    """As `Summary.waits` stores it."""

    since: str
    asking: int  # how many such reasons wait for the team


def key(reason: Reason) -> str:
    return f"{reason.code}:{reason.move.name}"


def carried_on(before: Mapping[str, Wait], keys: Iterable[str], readiness: Readiness, now: datetime) -> dict[str, Wait]:
    asking = Counter(key(reason) for reason in readiness.reasons if reason.move is Move.YOU)
    return {
        each: Wait(since=before[each]["since"] if each in before else now.isoformat(), asking=asking[each])
        for each in keys
    }


def asks_more(before: Mapping[str, Wait], after: Mapping[str, Wait]) -> bool:
    asked = Counter({each: wait["asking"] for each, wait in before.items()})
    return any(wait["asking"] > asked[each] for each, wait in after.items())
