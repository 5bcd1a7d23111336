"""Pull requests that a release leaves half done, for a later one to finish."""

from datetime import UTC, datetime
from typing import NamedTuple

import time_machine

from babysit.demo.github import Pull
from tests.support import sample, shop

THEN = datetime(2026, 1, 5, tzinfo=UTC)


class Pulls(NamedTuple):
    approved: Pull  # and not delivered
    drafted: Pull
    uninvestigated: Pull
    conflicted: Pull


def open_pulls(hub):
    """With the same commits and ids each time, since a recording names them."""
    with time_machine.travel(THEN, tick=False):
        repository = hub.repository("acme/widgets", sample.MAIN)
        pulls = [repository.open_pull(f"Add arithmetic {number}", sample.BRANCH) for number in range(3)]
        for pull in pulls:
            sample.ADD.raise_on(pull)
            pull.check("test")
            pull.on_push = lambda pull: pull.check("test")
        return Pulls(*pulls, shop.diverge(hub))


def leave_half_done(babysit, pulls):
    for pull in (pulls.approved, pulls.drafted):
        babysit.watch(pull)
        babysit.prove(babysit.finding(pull, sample.ADD.comment), sample.ADD.proof)
        babysit.submit(babysit.next("fix"), {"message": sample.ADD.message, "patch": sample.ADD.patch})
    babysit.watch(pulls.uninvestigated)
    babysit.watch(pulls.conflicted)
    babysit.approve(pulls.approved)
