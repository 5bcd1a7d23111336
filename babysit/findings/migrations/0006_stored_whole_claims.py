"""A whole claim now waits for the group job. One that anybody has dealt with is no longer whole."""

from typing import Any

from django.db import migrations


def settle(apps: Any, schema_editor: Any) -> None:
    Claim = apps.get_model("findings", "Claim")
    for claim in Claim.objects.filter(whole=True).select_related("finding__pull"):
        if claim.set_aside:
            parts = Claim.objects.filter(comment=claim.comment_id, key=claim.key, pk__gt=claim.pk)
            parts.update(part_of=claim)
        if claim.set_aside or _was_dealt_with(claim):
            Claim.objects.filter(pk=claim.pk).update(whole=False)


def _was_dealt_with(claim: Any) -> bool:
    finding = claim.finding
    jobs = finding.pull.jobs
    evidence = (
        finding.claims.exclude(pk=claim.pk),
        finding.investigations,
        finding.decisions,
        finding.proofs,
        finding.fixes,
        jobs.filter(finding=finding.pk, claimed_at__isnull=False),
        jobs.filter(role="group", end__in=["accepted", "gave_up"], ended_at__gte=claim.created_at),
    )
    return finding.pinned or any(rows.exists() for rows in evidence)


class Migration(migrations.Migration):
    dependencies = [("findings", "0005_sorting"), ("proofs", "0003_covers_of_stored_evidence")]

    operations = [migrations.RunPython(settle, migrations.RunPython.noop)]
