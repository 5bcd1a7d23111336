"""A review of many findings that takes no sandbox run: each is skipped, or left for a person to decide."""

from tests.support.sample import BOT, BRANCH

SEVERITIES = ("minor", "major", "minor", "critical")


def long_review(babysit, hub, size, to_decide=()):
    """The claim `Sample claim N.` is on mN.py."""
    files = {f"m{number}.py": f"x = {number}\n" for number in range(size)}
    pull = hub.repository("acme/widgets").open_pull("Sample", BRANCH | files)
    for number in range(size):
        pull.thread(BOT, f"m{number}.py", 1, f"Sample claim {number}.")
    babysit.watch(pull)
    for number in range(size):
        judge(babysit, pull, number, "unsure" if number in to_decide else "skip")
    return pull


def judge(babysit, pull, number, verdict="skip", reason=""):
    job = babysit.json("agent", "next", "--finding", babysit.finding(pull, f"claim {number}."))
    babysit.call(job, "read_file", path=f"m{number}.py")
    result = {
        "verdict": verdict,
        "reason": reason or f"It is meant to be {number}.",
        "severity": SEVERITIES[number % len(SEVERITIES)],
        "citations": [{"path": f"m{number}.py", "line": 1, "code": f"x = {number}"}],
    }
    babysit.submit(job, result)
