"""Claims and investigations as they appear in a brief."""

import json

from babysit.findings.models import Claim, ClaimSet, Investigation
from babysit.text import clip, fenced

HUNK_ROOM = 6_000


def quote_claims(claims: ClaimSet, room: int = 20_000, room_if_whole: int = 66_000) -> str:
    quoted = []
    for claim in claims.select_related("comment").order_by("pk"):
        text = claim.text
        if claim.suggestion:
            text += f"\n\nSuggested change:\n{claim.suggestion}"
        limit = room_if_whole if claim.whole else room
        quoted.append(f"{_heading(claim)}:\n{fenced(clip(text, limit))}")
        if claim.hunk:
            hunk = fenced(clip(claim.hunk, min(room, HUNK_ROOM)), "diff")
            quoted.append(f"The diff that claim {claim.pk} was made on, down to its line:\n{hunk}")
    return "\n\n".join(quoted)


def quote_investigation(investigation: Investigation) -> str:
    parts = [f"Verdict: {investigation.verdict}", investigation.hypothesis, investigation.reason]
    parts += [f"{cited['path']}:{cited['line']}: {cited['code']}" for cited in investigation.citations]
    symbols = {(cited["path"], cited["start"]): cited["source"] for cited in investigation.citations[:4]}
    parts += [f"\n{path}, from line {start}:\n{clip(source, 4_000)}" for (path, start), source in symbols.items()]
    return fenced("\n".join(filter(None, parts)))


def _heading(claim: Claim) -> str:
    facts = [f"Claim {claim.pk}, by {claim.author} ({_kind_of_author(claim)})", f"made on commit {claim.commit[:7]}"]
    path = json.dumps(claim.path, ensure_ascii=False)
    if claim.old_lines:
        facts.append(f"on the old side of the diff, at {path} {claim.old_lines} as it was before the pull request")
    elif claim.path:
        facts.append(f"at {path} line {claim.line or '(none)'}")
    if claim.is_reply:
        facts.append("a reply in the thread")
    if claim.addressed:
        facts.append("since called fixed by its author")
    if claim.whole:
        facts.append("kept whole")
    return ", ".join(facts)


def _kind_of_author(claim: Claim) -> str:
    if not claim.comment:
        return "Babysit's own review"
    return "a bot" if claim.comment.is_bot else "a person"
