"""The working day, as sample data. All of it is drawn before it starts, so both sides meet the same."""

import random
from collections.abc import Callable, Sequence
from functools import partial

from scripts.benchmarks.busy_project import NOUNS, TAX, TOPICS, Topic
from scripts.benchmarks.busy_stage import Stage
from scripts.benchmarks.busy_team import Change
from tests.support.sample import BOT, PERSON

MINUTE = 60
HOUR = 60 * MINUTE
LENGTH = 8 * HOUR
LAST_OPENING = 4 * HOUR
LAST_PUSH = 7 * HOUR
APPROVALS = (150 * MINUTE, 330 * MINUTE)  # each of about half the pull requests
LAST_APPROVAL = 450 * MINUTE  # of all
MERGES = 8
SEED = 0


def plan(stage: Stage, pulls: int) -> list[Change]:
    """Put the day on the stage's agenda. A day with fewer pull requests is a part of the whole one."""
    chance = random.Random(SEED)
    for number in range(MERGES):
        files = {f"shop/merged_{number}.py": f"NUMBER = {number}\n"}
        stage.after(chance.randrange(LAST_PUSH), partial(stage.repository.commit, files, f"Merge change {number}"))
    changes = [Change(stage, noun) for noun in NOUNS[:pulls]]
    for number, change in enumerate(changes):
        _plan_change(change, chance, mends_a_bug=number == 0)
    return changes


def _plan_change(change: Change, chance: random.Random, *, mends_a_bug: bool) -> None:
    at = change.stage.after
    opened = 0 if mends_a_bug else chance.randrange(LAST_OPENING)
    at(opened, change.open)

    topics = chance.sample(TOPICS, chance.randint(2, 5))
    by_the_bot = chance.randint(2, len(topics))
    reviewed = opened + chance.randint(3 * MINUTE, 8 * MINUTE)
    for topic in topics[:by_the_bot]:
        at(reviewed, partial(change.comment, topic, BOT))
    read_by_a_person = opened + chance.randint(HOUR // 2, 2 * HOUR)
    for number, topic in enumerate(topics[by_the_bot:]):
        at(read_by_a_person + 45 * number, partial(change.comment, topic, PERSON))
    if mends_a_bug:
        at(reviewed, partial(change.comment, TAX, BOT))
        at(reviewed + HOUR, change.mend_the_tax_rate)

    sittings = [chance.randint(reviewed, LAST_PUSH) for _ in range(chance.randint(3, 5))]
    if chance.random() < 1 / 3:  # the author is still at work when the review comes
        sittings[0] = reviewed + chance.randint(MINUTE, 5 * MINUTE)
    for moment in sittings:
        for number in range(chance.randint(1, 4)):
            at(moment, _a_push(change, chance, topics, is_first=number == 0))
            moment += chance.randint(10, 60)

    for moment in APPROVALS:
        if chance.random() < 1 / 2 and moment > opened + MINUTE:
            at(moment, change.approve)
    at(LAST_APPROVAL, change.approve)


def _a_push(change: Change, chance: random.Random, topics: Sequence[Topic], *, is_first: bool) -> Callable[[], None]:
    weights = {
        change.edit_docs: 4,
        change.edit_another_file: 6,
        change.edit_the_file: 4,
        partial(change.edit_the_function, chance.choice(topics)): 1,
        change.rebase if is_first else change.reword: 5,
    }
    return chance.choices(list(weights), list(weights.values()))[0]
