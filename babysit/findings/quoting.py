"""Claims and investigations as they appear in a brief."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

from babysit.findings import intake, paragraphs
from babysit.findings.models import Claim, ClaimSet, Comment, Investigation
from babysit.pulls.models import Pull
from babysit.text import clip, fenced, fitting, one_line

# Characters
ROOM = 12_000  # for a finding's claims
LEAST = 600  # for one of them
HUNK_ROOM = 6_000


def quote_claims(claims: ClaimSet) -> str:
    listed = list(claims.select_related("comment").order_by("pk"))
    fit_together = sum(len(claim.text) + len(claim.suggestion) for claim in listed) <= ROOM
    room = 2 * ROOM if fit_together else max(LEAST, ROOM // len(listed))
    quoted = []
    for claim in listed:
        text = claim.text
        if claim.suggestion:
            text += f"\n\nSuggested change:\n{claim.suggestion}"
        shown = fitting(text, room)
        quoted.append(f"{heading(claim)}:\n{fenced(shown)}")
        if shown != text:
            quoted.append(f"That is only its start. Read all {len(text):,} characters with `read_claim`.")
        if claim.hunk:
            hunk = fenced(clip(claim.hunk, min(room, HUNK_ROOM)), "diff")
            quoted.append(f"The diff that claim {claim.pk} was made on, down to its line:\n{hunk}")
    return "\n\n".join(quoted)


def with_numbers(claim: Claim, numbers: Iterable[int]) -> str:
    every = paragraphs.numbered(claim.text)
    return "\n\n".join(f"¶{number} {every[number].rstrip()}" for number in numbers)


def by_finding(pull: Pull) -> list[list[Claim]]:
    """The live claims."""
    grouped = defaultdict(list)
    claims = Claim.objects.live().filter(finding__pull=pull).select_related("comment", "finding")
    for claim in claims.order_by("finding", "pk"):
        grouped[claim.finding_id].append(claim)
    return list(grouped.values())


def in_a_line(claims: Sequence[Claim]) -> str:
    """One finding."""
    finding = claims[0].finding
    ids = paragraphs.in_words(claim.pk for claim in claims)
    return f"Finding {finding.pk} (claims {ids}): {one_line(finding.label, 200)}"


def thread_before(claim: Claim) -> list[str]:
    """Each earlier comment that an agent may see, after its author's name."""
    reply = claim.comment
    if not reply or not claim.is_reply:
        return []
    earlier = Comment.objects.filter(pull=reply.pull_id, thread=reply.thread, pk__lt=reply.pk)
    said = [(comment.author, _words_of(comment)) for comment in earlier.prefetch_related("claims").order_by("pk")]
    return [f"{author}: {words}" for author, words in said if words]


def quote_investigation(investigation: Investigation) -> str:
    parts = [f"Verdict: {investigation.verdict}", investigation.hypothesis, investigation.reason]
    parts += [f"{cited['path']}:{cited['line']}: {cited['code']}" for cited in investigation.citations]
    symbols = {(cited["path"], cited["start"]): cited["source"] for cited in investigation.citations[:4]}
    parts += [f"\n{path}, from line {start}:\n{clip(source, 4_000)}" for (path, start), source in symbols.items()]
    return fenced("\n".join(filter(None, parts)))


def heading(claim: Claim) -> str:
    facts = [f"Claim {claim.pk}, by {claim.author} ({_kind_of_author(claim)})", f"made on commit {claim.commit[:7]}"]
    path = json.dumps(claim.path, ensure_ascii=False)
    if claim.old_lines:
        facts.append(f"on the old side of the diff, at {path} {claim.old_lines} as it was before the pull request")
    elif claim.path:
        facts.append(f"at {path} line {claim.line or '(none)'}")
    if claim.is_reply:
        facts.append("a reply in the thread")
    if claim.part_of_id:
        facts.append(f"a part of claim {claim.part_of_id}")
    if claim.addressed:
        facts.append("since called fixed by its author")
    if claim.kept:
        facts.append("which a person has taken for a claim")
    if claim.whole:
        facts.append("kept whole")
    return ", ".join(facts)


def _words_of(comment: Comment) -> str:
    """A stranger's comment has no claims, and so no words here."""
    if comment.ignored in (intake.OWN_REPLY, intake.CONTEXT):
        return intake.OWN_MARKER.sub("", comment.body).strip()
    standing = [claim for claim in comment.claims.all() if claim.retired in ("", intake.RESOLVED)]
    return "\n\n".join(claim.text for claim in standing if not claim.part_of_id)


def _kind_of_author(claim: Claim) -> str:
    if not claim.comment:
        return "Babysit's own review"
    return "a bot" if claim.comment.is_bot else "a person"
