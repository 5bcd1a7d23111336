"""Recorded comments from review bots, read into claims and compared with the claims expected of them."""

import hashlib
from collections import Counter
from pathlib import Path
from typing import Any

from babysit.bots import bodies, known
from babysit.bots.values import Stated
from scripts.benchmarks import harness

PLACES = {"thread": "thread", "review_body": "review", "issue_comment": "conversation"}

Row = dict[str, Any]


def run(folder: Path) -> bool:
    totals: Counter[str] = Counter()
    for sample in harness.rows(folder / "samples.jsonl"):
        counts = score(sample, read(sample))
        if faults := [name for name in ("misplaced", "lost", "invented") if counts[name]]:
            print(f"{sample['id']}: {', '.join(faults)}")
        totals += counts
    found, kept = totals["located"] - totals["misplaced"], totals["unlocated"] - totals["lost"]
    met = [
        harness.report("At the right path and line", f"{found} of {totals['located']}", not totals["misplaced"], "all"),
        harness.report("Other claims kept", f"{kept} of {totals['unlocated']}", not totals["lost"], "all"),
        harness.report(
            "Findings from bodies with none", f"{totals['invented']} of {totals['empty']}", not totals["invented"], "0"
        ),
    ]
    print(f"Bodies kept whole: {totals['whole']}\nExtra claims: {totals['extra']}")
    print(f"Judged by line alone, as the recorded hash is of a path since anonymised: {totals['unhashable']}")
    return all(met)


def read(sample: Row) -> tuple[Stated, ...]:
    bot = next((bot for bot in known.BOTS if known.bare(sample["login"]) in bot.logins), None)
    paths = tuple({each["path"] for each in sample["expected"]["findings"] if each["path"]})
    return bodies.read(sample["body"], bot, PLACES[sample["surface"]], paths).claims


def score(sample: Row, claims: tuple[Stated, ...]) -> Counter[str]:
    """Each claim answers for one expected finding at most. Those with no place are matched by number alone."""
    expected = sample["expected"]["findings"]
    located = [each for each in expected if each["path"] and each["line"]]
    spare, whole = [claim for claim in claims if not claim.whole], any(claim.whole for claim in claims)
    counts = Counter(located=len(located), unlocated=len(expected) - len(located), whole=int(whole))
    for finding in located:
        counts["unhashable"] += is_unhashable(finding, sample)
        if match := next((claim for claim in spare if is_at(claim, finding, sample)), None):
            spare.remove(match)
        else:
            counts["misplaced"] += 1
    counts["lost"] = 0 if whole else max(counts["unlocated"] - len(spare), 0)
    counts["extra"] = max(len(spare) - counts["unlocated"], 0)
    counts["empty"], counts["invented"] = int(not expected), int(bool(claims) and not expected)
    return counts


def is_at(claim: Stated, finding: Row, sample: Row) -> bool:
    if is_unhashable(finding, sample):
        return claim.line == finding["line"]
    if not (claim.path and claim.line):
        return (sample["path"], sample["line"]) == (finding["path"], finding["line"])
    # GitHub gives a thread on a range the number of its last line.
    lines = (claim.line, claim.end_line) if sample["line"] == finding["line"] else (claim.line,)
    return claim.path == finding["path"] and finding["line"] in lines


def is_unhashable(finding: Row, sample: Row) -> bool:
    digest = hashlib.sha256(finding["path"].encode()).hexdigest()
    return bool(finding.get("path_only_as_hash")) and digest not in sample["body"]
