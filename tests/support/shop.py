"""A small project with tests, whose branch and base are easily made to conflict."""

PRICES = """\
def total(prices):
    return sum(prices)


# These gaps keep the functions' conflicts apart.
#
#
#
#
#
def label(name):
    return name
"""
TESTS = """\
import unittest

import prices


class Prices(unittest.TestCase):
    def test_total(self):
        self.assertEqual(prices.total([1, 2]), 3)
"""
MAIN = {
    ".babysit.toml": 'verify = ["python3 -S -m unittest -v"]\n',
    "prices.py": PRICES,
    "test_prices.py": TESTS,
}
SUM = "sum(prices)"
ROUNDED = "round(sum(prices), 2)"
FLOORED = "max(0, sum(prices))"
BOTH = "max(0, round(sum(prices), 2))"


def checking(name, prices, total):
    test = f"    def test_{name}(self):\n        self.assertEqual(prices.total({prices}), {total})\n"
    return f"{TESTS.partition('    def')[0]}{test}"


ROUNDING = {"prices.py": PRICES.replace(SUM, ROUNDED), "test_rounding.py": checking("rounds", [0.1, 0.2], 0.3)}
FLOORING = {"prices.py": PRICES.replace(SUM, FLOORED), "test_floor.py": checking("floor", [1, -2], 0)}
RESOLVED = PRICES.replace(SUM, BOTH)


def diverge(hub, branch=ROUNDING, base=FLOORING, main=MAIN, **options):
    """A pull request whose base has moved since."""
    repo = hub.repository("acme/shop", main)
    pull = repo.open_pull("Round totals", branch, **options)
    pull.check("test")
    pull.on_push = lambda pull: pull.check("test")
    repo.commit(base, "Never charge less than nothing")
    return pull


def resolve(babysit, files=None, **result):
    """Work the resolve job. By default it keeps what both sides did to the total."""
    job = babysit.next("resolve")
    for path, text in ({"prices.py": RESOLVED} if files is None else files).items():
        babysit.call(job, "write_file", path=path, text=text)
    return babysit.submit(job, {"message": "Merge main", **result})


def parents(pull):
    return pull.repository.bare.git("log", "-1", "--format=%P", pull.head).split()
