"""Name the claims that stored proofs and fixes cover. Until now, a finding's round stood for them."""

import re
from typing import Any

from django.db import migrations


def name_the_claims(apps: Any, _: Any) -> None:
    Finding = apps.get_model("findings", "Finding")
    for finding in Finding.objects.iterator():
        events = apps.get_model("pulls", "Event").objects.filter(finding=finding.pk)
        _link(finding, events)
        pushes = apps.get_model("scope", "Approval").objects.filter(fix__finding=finding).exclude(commit="")
        for proof in finding.proofs.all():
            push = pushes.filter(fix__proof=proof).order_by("done_at").last()
            proof.covers = _covered(finding, events, proof.round, proof.created_at, push)
            proof.save(update_fields=["covers"])
        for fix in finding.fixes.filter(proof=None).select_related("job"):
            push = pushes.filter(fix=fix).order_by("done_at").last()
            fix.covers = _covered(finding, events, fix.job.about["round"], fix.job.created_at, push)
            fix.save(update_fields=["covers"])
        for hint in finding.hints.all():
            seen = finding.proofs.filter(created_at__lt=hint.at, rejected=False, amends=None).order_by("pk").last()
            hint.proof = seen.pk if seen else None
            hint.save(update_fields=["proof"])


def _link(finding: Any, events: Any) -> None:
    for text in events.values_list("text", flat=True):
        found = re.fullmatch(r"Split finding (\d+) off\.|Merged into finding (\d+)\.", text)
        if found:
            finding.went_to.add(*finding.pull.findings.filter(pk=found[1] or found[2]))


def _covered(finding: Any, events: Any, its_round: int, made_at: Any, push: Any) -> list[int]:
    if its_round == finding.round:
        return sorted(finding.claims.values_list("pk", flat=True))
    since = events.filter(at__gt=made_at)
    was_merged_into = since.filter(text__regex=r"^Reopened\. Finding \d+ was merged into it\.$").exists()
    if was_merged_into:  # nothing says which claims it had before, but for the replies that it led to
        return _told_of_a_fix(finding) if push else []
    if not push and not finding.pull.watching:  # it will not be run again, so it could only reopen what is over
        return []
    # With the claims that were split off since, so that it counts for neither side.
    until = push.done_at if push else made_at
    split_off = finding.went_to.filter(created_at__gt=made_at)
    claims = finding.claims.model.objects.filter(finding__in=[finding, *split_off], created_at__lte=until)
    return sorted(claims.values_list("pk", flat=True))


def _told_of_a_fix(finding: Any) -> list[int]:
    replies = finding.pull.approvals.filter(kind="reply", done_at__isnull=False)
    parts = [
        part.partition(":") for reply in replies if finding.pk in reply.findings for part in reply.details["parts"]
    ]
    told = [claim for claim, _, said in parts if said.startswith("fix ")]
    return sorted(finding.claims.filter(pk__in=told).values_list("pk", flat=True))


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0002_covers"),
        ("proofs", "0002_covers"),
        ("scope", "0001_initial"),
    ]

    operations = [migrations.RunPython(name_the_claims, migrations.RunPython.noop)]
