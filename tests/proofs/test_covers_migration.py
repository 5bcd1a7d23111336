"""Evidence that was stored before it named its claims."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from babysit.pulls.models import Pull, Repository
from tests.support.story import START

migration = import_module("babysit.proofs.migrations.0003_covers_of_stored_evidence")
pytestmark = pytest.mark.both_databases


def minute(number):
    return START + timedelta(minutes=number)


@pytest.fixture
def finding(db):
    pull = Repository.objects.create(name="acme/widgets").pulls.create(number=1)
    finding = pull.findings.create(title="Sample", created_at=minute(0))
    for title in ("first", "second"):
        finding.claims.create(title=title, created_at=minute(0))
    finding.proofs.create(round=1, created_at=minute(1))
    return finding


def push(finding):
    pull = finding.pull
    fix = finding.fixes.create(pull=pull, proof=finding.proofs.get(), job=pull.jobs.create(role="fix"))
    grant = pull.grants.create(person=User.objects.create(username="sample-approver"))
    grant.approvals.create(pull=pull, fix=fix, commit="c" * 40, done_at=minute(2))


def reopen(finding, text):
    finding.round += 1
    finding.save()
    finding.pull.events.create(finding=finding.pk, at=minute(3), text=text)


def covered(finding):
    migration.name_the_claims(apps, None)
    claims = finding.claims.model.objects.filter(pk__in=finding.proofs.get().covers)
    return list(claims.order_by("pk").values_list("title", flat=True))


def test_a_proof_of_this_round_covers_all(finding):
    assert covered(finding) == ["first", "second"]


@pytest.mark.parametrize(("watching", "titles"), [(True, ["first", "second"]), (False, [])])
def test_one_of_an_earlier_round_covers_what_was_claimed_before_it_while_it_can_be_run(finding, watching, titles):
    Pull.objects.update(watching=watching)
    finding.claims.create(title="later", created_at=minute(2))
    reopen(finding, "Reopened. Sample.")
    assert covered(finding) == titles


def test_a_pushed_one_covers_what_was_claimed_before_the_push(finding):
    push(finding)
    finding.claims.create(title="later", created_at=minute(3))
    reopen(finding, "Reopened. Sample.")
    assert covered(finding) == ["first", "second"]


def test_after_a_split_it_covers_both_sides_and_the_findings_are_linked(finding):
    push(finding)
    other = finding.pull.findings.create(title="Other", created_at=minute(3))
    finding.claims.filter(title="second").update(finding=other)
    reopen(finding, f"Split finding {other.pk} off.")
    assert (covered(finding), other.came_from.get()) == (["first", "second"], finding)


def test_after_a_merge_it_covers_the_claims_that_were_told_of_its_fix(finding):
    push(finding)
    told = {"parts": [f"{finding.claims.earliest('pk').pk}:fix 1"]}
    grant = finding.pull.grants.get()
    grant.approvals.create(
        pull=finding.pull, kind="reply", digest="d", details=told, findings=[finding.pk], done_at=minute(2)
    )
    reopen(finding, "Reopened. Finding 99 was merged into it.")
    assert covered(finding) == ["first"]
