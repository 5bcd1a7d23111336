"""Whole claims that a release stored."""

from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from babysit.findings.models import Claim
from babysit.pulls.models import Repository

migration = import_module("babysit.findings.migrations.0006_stored_whole_claims")
pytestmark = pytest.mark.both_databases

SINCE = {
    "nothing": (lambda f: None, True),
    "a job that nobody took": (lambda f: f.pull.jobs.create(role="investigate", finding=f.pk), True),
    "an investigation": (lambda f: f.investigations.create(round=1, job=f.pull.jobs.create()), False),
    "a proof": (lambda f: f.proofs.create(round=1), False),
    "a group job": (lambda f: f.pull.jobs.create(role="group", end="accepted", ended_at=timezone.now()), False),
    "another claim joined it": (lambda f: f.claims.create(), False),
}


@pytest.fixture
def claim(db):
    pull = Repository.objects.create(name="acme/widgets").pulls.create(number=1)
    comment = pull.comments.create(created_at=timezone.now())
    return pull.findings.create().claims.create(whole=True, comment=comment, key="k")


@pytest.mark.parametrize("row", SINCE)
def test_only_one_that_nobody_has_dealt_with_waits(claim, row):
    steps, waits = SINCE[row]
    steps(claim.finding)
    migration.settle(apps, None)
    assert Claim.objects.get(pk=claim.pk).whole == waits


def test_one_that_was_restated_is_not_listed_as_asking_for_nothing(claim):
    Claim.objects.update(set_aside="Two problems.")
    claim.finding.pull.findings.create().claims.create(comment=claim.comment, key="k")
    migration.settle(apps, None)
    assert not Claim.objects.asking_nothing().exists()
