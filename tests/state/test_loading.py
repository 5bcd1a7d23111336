"""The loader makes every query, and their number does not grow with the findings."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from babysit.cycle.overview import Overview
from babysit.pulls.models import Pull
from babysit.state import loading, overview, sentences, waiting
from tests.support.sample import ADD, BOT, DOUBLE, HALF


def queries_to_load():
    with CaptureQueriesContext(connection) as queries:
        loading.load(Pull.objects.get())
    return len(queries)


@pytest.mark.both_databases
def test_what_is_derived_makes_no_query(babysit, pull, approver, django_assert_num_queries):
    babysit.settle(pull, ADD, DOUBLE)
    approver.approve(pull)
    babysit.sync()
    babysit.settle(pull, HALF)
    approver.scope(pull).press("Grant routine work")
    approver.finding(babysit.finding(pull, "negative")).press("Defer")
    pull.check("lint", "failure", log="It broke.")
    approver.pull(pull).press("Pause")
    babysit.sync()
    few = queries_to_load()

    facts = loading.load(Pull.objects.get())
    with django_assert_num_queries(0):
        derived = overview.derive(facts)
        said = [sentences.summary(state) for state in derived.findings]
        codes = {reason.code for reason in waiting.readiness(derived).reasons}
    assert [sentence.split()[0] for sentence in said] == ["Fixed", "Deferred", "The"]
    assert {"paused", "diagnosing", "delivering"} <= codes

    for number in range(5):
        pull.thread(BOT, f"file{number}.py", 1, f"Sample claim {number}.")
    babysit.sync()
    assert (len(Overview(Pull.objects.get()).findings), queries_to_load()) == (8, few)
