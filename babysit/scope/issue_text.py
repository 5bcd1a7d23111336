"""The draft of a follow-up issue: its title on the first line, then the claim, the evidence and the proof."""

from collections.abc import Iterator, Sequence

from babysit import limits
from babysit.findings.models import Claim, Investigation
from babysit.outcomes import Outcome
from babysit.proofs.models import Proof, Verdict
from babysit.proofs.observing import Says
from babysit.pulls.models import Pull
from babysit.scope import statements
from babysit.scope.wording import defuse
from babysit.text import clip, fenced, listing, one_line, sentence

LONGEST_TITLE = 256  # GitHub's limit
MOST_CLAIMS = 3
ROOM = 2_000  # characters of one claim, or one reason
ROOM_FOR_THE_PROOF = limits.REPLY // 2
NOT_RUN = "No reproduction has shown whether this happens."
ALTERED = (
    "This copy is altered: whatever looked like a credential is masked, and zero-width spaces keep bots from taking it "
    "for commands. The finding's page in Babysit has one that runs as it is."
)
TOO_LONG = "The proof is too long for an issue. It can be downloaded from the finding's page in Babysit."


def of(
    *, pull: Pull, claims: Sequence[Claim], reason: str, investigation: Investigation | None, verdict: Verdict | None
) -> str:
    paragraphs = [
        one_line(claims[0].title, LONGEST_TITLE // 2),
        f"Raised in the review of #{pull.number}.",
        *([f"It was left for later: {clip(reason, ROOM)}"] if reason else []),
        "## The claim",
        *(_claim(claim) for claim in claims[:MOST_CLAIMS]),
        *([f"There are {len(claims) - MOST_CLAIMS} more in the review."] if claims[MOST_CLAIMS:] else []),
        "## The evidence",
        *_evidence(investigation, verdict),
        *(_proof(verdict.proof) if verdict else ()),
    ]
    return defuse("\n\n".join(paragraphs))


def _claim(claim: Claim) -> str:
    who = f"[{claim.author}]({claim.comment.url})" if claim.comment else "Babysit"
    return f"From {who}:\n\n{fenced(clip(claim.text, ROOM))}"


def _evidence(investigation: Investigation | None, verdict: Verdict | None) -> Iterator[str]:
    if investigation and investigation.explanation:
        said = clip(investigation.explanation, ROOM)
        yield f"An agent that read the code at {investigation.job.head[:7]} wrote: {said}"
    if not verdict:
        yield NOT_RUN
        return
    proof = verdict.proof
    if verdict.outcome != Outcome.REPRODUCED:
        yield f"The proof below did not show it on {verdict.head[:7]}. Other conditions may differ."
    elif proof.fault:
        yield f"On {verdict.head[:7]}, the tests do not notice the fault below."
    else:
        without = " It also fails without the pull request's changes." if verdict.on_base == Says.FAILS else ""
        yield f"The proof below fails on {verdict.head[:7]}.{without}"
        yield fenced("\n".join(statements.observation(verdict.observed, proof.fails_with)))
    if proof.conditions:
        yield f"Conditions: {sentence(proof.conditions)}"


def _proof(proof: Proof) -> list[str]:
    if proof.fault:
        parts = [fenced(proof.fault, "diff")]
    else:
        parts = [f"{listing([path])}:\n{fenced(text)}" for path, text in proof.files.items()]
        parts.append(fenced(f"$ {proof.command}"))
    if sum(map(len, parts)) > ROOM_FOR_THE_PROOF:
        parts = [TOO_LONG]
    elif any(defuse(part) != part for part in parts):
        parts.append(ALTERED)
    return ["## The proof", *parts]
