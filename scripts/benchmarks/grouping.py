"""The engine's proposed groups against labelled ones, and how intake grows with the number of comments."""

import random
import time
from collections import Counter
from itertools import combinations
from pathlib import Path
from typing import Any

from babysit.bots import bodies, known
from babysit.findings import grouping
from scripts.benchmarks import harness
from tests.support.sample import BOT, OTHER_BOT


def run(folder: Path) -> bool:
    right, wrong, missed = score(harness.rows(folder / "summaries.jsonl"), raw=False)
    precision, f1 = right / (right + wrong), 2 * right / (2 * right + wrong + missed)
    met = [
        harness.report("Summaries, pairwise precision", f"{precision:.3f}", precision >= 0.98, "0.98"),
        harness.report("Summaries, pairwise F1", f"{f1:.3f}", f1 >= 0.90, "0.90"),
    ]
    right, wrong, missed = score(harness.rows(folder / "raw_threads.jsonl"), raw=True)
    figure = f"{right} right and {wrong} wrong merges, {missed} missed"
    met.append(harness.report("Raw threads", figure, wrong < 4, "under 4 wrong"))
    with harness.stand_ins() as (babysit, hub):
        _, few, many = (first_sync(babysit, hub, count) for count in (10, 100, 1000))  # the first warms up
    figure = f"{many / few:.1f}x ({many:.1f} s against {few:.1f} s)"
    return all([*met, harness.report("1,000 comments against 100", figure, many <= 12 * few, "12x")])


def score(pulls: list[dict[str, Any]], *, raw: bool) -> tuple[int, int, int]:
    """Group all the comments of each pull request, then count the pairs of labelled ones."""
    pairs: Counter[tuple[bool, bool]] = Counter()
    for pull in pulls:
        comments = pull["comments"]
        groups = grouping.propose([item(comment, raw) for comment in comments])
        group_of = {index: number for number, group in enumerate(groups) for index in group}
        for one, other in combinations([index for index, each in enumerate(comments) if each["label"]], 2):
            pairs[group_of[one] == group_of[other], comments[one]["label"] == comments[other]["label"]] += 1
    return pairs[True, True], pairs[True, False], pairs[False, True]


def item(comment: dict[str, Any], raw: bool) -> grouping.ClaimText:
    text, tool = comment["body"], comment["tool"]
    if raw:
        bot = next((bot for bot in known.BOTS if tool in " ".join([bot.name.lower(), *bot.logins])), None)
        text = "\n".join(claim.text for claim in bodies.read(text, bot, "thread").claims)
    return grouping.ClaimText(text, tool, comment["path"] or "", comment["line"])


def first_sync(babysit: Any, hub: Any, count: int) -> float:
    """Seconds, for random words in one file from two bots: the most pairs that could be alike."""
    chance = random.Random(count)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(2000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    pull = hub.repository(f"sample/comments-{count}").open_pull("Many", {"a.py": "x = 1\n" * count})
    for line in range(1, count + 1):
        pull.thread((BOT, OTHER_BOT)[line % 2], "a.py", line, " ".join(chance.choices(words, weights, k=40)))
    began = time.perf_counter()
    babysit.run("watch", pull.url)
    babysit.run("sync", pull.url)
    return time.perf_counter() - began
