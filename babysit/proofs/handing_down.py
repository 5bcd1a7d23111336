"""The finding in a lower layer that takes up a bug which was raised above it, so that it is fixed there once."""

from collections.abc import Sequence

from django.forms import model_to_dict

from babysit.findings import placing
from babysit.findings.models import Claim, Finding
from babysit.proofs import places
from babysit.proofs.models import Fix, Proof, Trace
from babysit.proofs.tracing import Tracer
from babysit.pulls.models import Pull
from babysit.text import digest

MOST_DRAFTS = 5  # that a proof is tried with


def mending_draft(tracer: Tracer, lower: Pull, drafts: Sequence[Fix]) -> Fix | None:
    """Of those that the layer has on offer, one under which the proof passes."""
    near = [fix for fix in drafts if tracer.proof.target in fix.patch]
    return next((fix for fix in near[:MOST_DRAFTS] if tracer.passes_with(lower.head, fix.patch)), None)


def claim_for(tracer: Tracer, trace: Trace) -> Claim:
    """In the lower layer's terms. Not saved yet."""
    proof = tracer.proof
    finding = proof.finding
    functions = places.functions(proof, tracer.bench.mirror, trace.failed_on).wirable
    claims = proof.claims()
    texts = [claim.text for claim in claims]
    return Claim(
        key=digest("raised above", proof.pk),
        title=finding.title,
        text="\n\n".join([*texts, f"Raised on #{finding.pull.number}, higher in the stack: {finding.pull.url}"]),
        path=functions[0].source.path if functions else proof.target,
        line=functions[0].first_line if functions else None,
        commit=trace.failed_on,
        severity=next((claim.severity for claim in claims if claim.severity), ""),
    )


def take_up(lower: Pull, proof: Proof, claim: Claim, open_bugs: Sequence[Finding]) -> Finding:
    """Call while changing `lower`."""
    known = _with_the_same_proof(lower, proof) or placing.resembling(proof.claims(), open_bugs)
    if known:
        return known
    finding = placing.found(lower, [claim], pinned=True)
    finding.proofs.create(
        round=finding.round, author=proof.author, covers=[claim.pk], **model_to_dict(proof, Proof.FIELDS)
    )
    lower.record(f"New finding, from #{proof.finding.pull.number}: {finding.label}", finding=finding.pk)
    return finding


def _with_the_same_proof(lower: Pull, proof: Proof) -> Finding | None:
    candidates = Proof.objects.filter(finding__pull=lower, rejected=False, command=proof.command)
    return next((each.finding for each in candidates if each.files == proof.files), None)
