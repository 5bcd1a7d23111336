"""What the demo's database starts with."""

from babysit.cycle.advance import advance
from babysit.demo.scenario import SCENARIO
from babysit.pulls import watching


def seed() -> None:
    advance(watching.watch(f"{SCENARIO['repository']}#1", "the demo"))
