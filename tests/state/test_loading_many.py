"""Pull requests that are loaded together get the facts that each gets alone, for no more queries."""

from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from babysit.pulls.models import Pull
from babysit.state import loading, sentences, waiting
from tests.support.sample import ADD, BOT, BRANCH, DOUBLE, PERSON


def queries_to_load(pulls):
    with CaptureQueriesContext(connection) as queries:
        loading.overviews_of(pulls)
    return len(queries)


def open_troubled(repo, babysit):
    """With a failed check, and the findings of a bot and a person."""
    pull = repo.open_pull(f"Sample change {len(repo.pulls)}", BRANCH)  # or two could share their commit
    pull.check("lint", "failure", log=f"Sample error {pull.number}.")
    pull.thread(BOT, "calc.py", 2, "A sample claim about adding.")
    pull.thread(PERSON, "calc.py", 21, "Please give `double` a sample name.")
    babysit.watch(pull)


@pytest.mark.both_databases
def test_many_are_loaded_as_each_is_alone(babysit, repo, pull, approver, django_assert_num_queries):
    babysit.settle(pull, ADD, DOUBLE)
    approver.approve(pull)
    babysit.sync()
    open_troubled(repo, babysit)
    few = queries_to_load(Pull.objects.all())

    open_troubled(repo, babysit)
    babysit.submit(babysit.next("diagnose"), {"verdict": "flaky", "reason": "A sample reason."})
    babysit.watch(repo.open_pull("Sample without feedback", BRANCH))
    babysit.run("watch", repo.open_pull("Sample that is not read yet", BRANCH).url)
    assert queries_to_load(Pull.objects.all()) == few

    together = loading.overviews_of(Pull.objects.order_by("-number"))
    with django_assert_num_queries(0):
        names = [str(overview.pull) for overview in together]
        said = [[sentences.summary(state) for state in overview.findings] for overview in together]
        codes = [reason.code for overview in together for reason in waiting.readiness(overview).reasons]
        owners = {state.finding.pull.number for state in together[-1].findings}
    assert names == [f"acme/widgets#{number}" for number in (5, 4, 3, 2, 1)]
    assert ([len(each) for each in said], codes.count("diagnosing"), owners) == ([0, 0, 2, 2, 2], 1, {1})
    assert together[-1].facts.head_before_pushes
    assert sum(len(overview.facts.diagnoses) for overview in together) == 1
    for overview in together:
        alone = loading.load(Pull.objects.get(pk=overview.pull.pk))
        assert replace(alone, now=overview.facts.now) == overview.facts


def test_none_needs_no_query(db, django_assert_num_queries):
    with django_assert_num_queries(0):
        assert loading.overviews_of([]) == []
