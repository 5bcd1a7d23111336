"""What Babysit says on GitHub of one finding, from its evidence."""

from collections.abc import Sequence

from babysit.findings.models import Investigation
from babysit.git import patches
from babysit.proofs.models import Fix, Proof, Trace, Verdict
from babysit.scope.wording import defuse
from babysit.text import fenced, listing, mask, one_line, plain, sentence

MOST_PLACES = 3
MOST_FAULT_LINES = 8
WIDEST = 200  # characters of one line of output
LONGEST_REASON = 1_000  # characters


def fixed(fix: Fix, proof: Proof, before: str) -> str:
    """`before` is the proof's output without the fix."""
    if proof.fault:
        return _tested(fix, proof)
    if not fix.observed:  # for a draft of 0.1 these are its words, so that its approvals stand
        lead = f"{_fixed_in(fix)} A reproduction failed before this commit and passes on it."
        return _paragraphs(lead, _conditions(proof))
    return _paragraphs(
        _fixed_in(fix),
        _prose(proof.shows),
        _compared(observation(before, proof.fails_with), observation(fix.observed, proof.passes_with)),
        _conditions(proof),
    )


def fixed_as_confirmed(fix: Fix, investigation: Investigation) -> str:
    what_was_wrong = one_line(mask(investigation.explanation), LONGEST_REASON)
    return _paragraphs(_fixed_in(fix), f"{_prose(what_was_wrong)} {_read(investigation)}")


def fixed_without_evidence(fix: Fix, *, requested: bool) -> str:
    """A wish needs no evidence. A claim that was fixed anyway had none, and the reviewer should know."""
    return _fixed_in(fix) if requested and fix.summary else f"{_fixed_in(fix)} No reproduction was run."


def quotes_the_subject(fix: Fix) -> bool:
    return bool(fix.summary) and fix.message.startswith(fix.summary)


def the_change(subject: str) -> str:
    """A commit's subject alone would read as an order."""
    return f"The change: {_prose(subject)}"


def observation(output: str, marker: str) -> list[str]:
    """The few lines around a proof's marker. One that is a bare word goes, unless the proof printed nothing else."""
    rows = [row for row in mask(plain(output)).splitlines() if row.strip()]
    at = max((index for index, row in enumerate(rows) if marker in row), default=len(rows) - 1)
    near = [one_line(row, WIDEST) for row in rows[max(0, at - 2) : at + 2]]
    is_a_bare_word = len(marker.split()) == 1
    return [row for row in near if not (is_a_bare_word and row == marker)] or near


def already_made() -> str:
    return "This change is on the branch already."


def already_fixed(verdict: Verdict, fixed_by: str) -> str:
    proof = verdict.proof
    where = f"in {fixed_by}" if fixed_by else f"by {verdict.head}"
    if proof.fault:
        lead = f"Already tested {where}. The tests now fail with this fault put in:"
        return _paragraphs(lead, _fault(proof), _conditions(proof))
    lead = f"Already fixed {where}. A reproduction fails on {verdict.failed_on[:7]} and passes from there on."
    return _paragraphs(lead, _prose(proof.shows), _conditions(proof))


def fixed_below(trace: Trace) -> str:
    """It must hold both before and after this branch takes the fix in."""
    lead = (
        f"This also failed in [#{trace.layer}]({trace.layer_url}), lower in the stack, and is fixed there. "
        f"A reproduction fails on {trace.failed_on[:7]} and passes on {trace.passes_on}."
    )
    return _paragraphs(lead, _prose(trace.proof.shows), _conditions(trace.proof))


def not_reproduced(verdict: Verdict) -> str:
    proof = verdict.proof
    commit = verdict.head[:7]
    if proof.fault:
        lead = f"On {commit}, the existing tests fail with this fault put in:"
        return _paragraphs(lead, _fault(proof), f"{_conditions(proof)} Other faults may go unnoticed.".strip())
    if proof.shows:  # which says more than a command whose files the reviewer cannot see
        lead = f"Not reproduced under these conditions, on {commit}. {_prose(proof.shows)}"
        tried = observation(verdict.observed, proof.passes_with)
        flip = "The check can fail: it does on a copy of the code that was changed to cause this failure."
    else:  # in the words of 0.1, so that its approvals stand
        lead = f"Not reproduced under these conditions, on {commit}:"
        flip = "The same check fails when the described bug is put in."
        ending = [one_line(line, WIDEST) for line in mask(verdict.observed).splitlines()[-6:]]
        tried = [f"$ {one_line(mask(proof.command), 300)}", *ending]
    limit = flip if verdict.flipped else "Other conditions may differ."
    return _paragraphs(lead, _quoted(tried), f"{_conditions(proof)} {limit}".strip())


def no_change(reason: str) -> str:
    return _explained("No change made.", reason)


def out_of_scope(reason: str) -> str:
    return _explained("Not changed in this pull request.", reason)


def left_for_later(reason: str) -> str:
    return _explained("Left for later.", reason)


def _explained(lead: str, reason: str) -> str:
    return f"{lead} {defuse(reason.strip()[:3_000])}".strip()


def _fixed_in(fix: Fix) -> str:
    change = the_change(fix.summary) if quotes_the_subject(fix) else _prose(fix.summary)
    return f"Fixed in {{commit}}. {change}".strip()


def _tested(fix: Fix, proof: Proof) -> str:
    if fix.summary:  # a fixer drafted it, so it need not be the proof's test
        lead = _fixed_in(fix)
        seen = "The tests did not notice this fault before, and now fail on it."
    else:
        lead = "Fixed in {commit}, which adds a test."
        seen = "The existing tests did not notice this fault. The new test fails on it, and passes without it."
    # It may describe the fault, so it must not stand where it would read as what the commit does.
    check = f"The check, on a copy: {_prose(proof.shows)}" if proof.shows and not fix.summary else ""
    return _paragraphs(lead, seen, _fault(proof), check, _conditions(proof))


def _fault(proof: Proof) -> str:
    rows = []
    for file in patches.parse(proof.fault):
        rows += [file.path, *(f"-{row}" for row in file.removed), *(f"+{row}" for row in file.added)]
    left_out = ["…"] if len(rows) > MOST_FAULT_LINES else []
    shown = [row if len(row) <= WIDEST else f"{row[:WIDEST]}…" for row in map(mask, rows[:MOST_FAULT_LINES])]
    return _quoted([*shown, *left_out], "diff")


def _read(investigation: Investigation) -> str:
    """What a confirmed finding rests on. It must not sound as if a failure was run."""
    places = list(dict.fromkeys(f"{cited['path']}:{cited['line']}" for cited in investigation.citations))
    if places:
        way = f"reading {listing(places, MOST_PLACES)}"
    elif investigation.searches:
        way = "searching the code"
    else:  # last, since a message near the claim's line may be about something else
        way = "the project's linter"
    return defuse(f"Confirmed by {way}, at {investigation.job.head[:7]}.")


def _compared(before: Sequence[str], after: Sequence[str]) -> str:
    only_before = [row for row in before if row not in after]
    only_after = [row for row in after if row not in before]
    if only_before and only_after:  # what both print is mostly a runner's or a library's chatter
        before = only_before
        after = only_after
    if len(before) == len(after) == 1:
        return _quoted([f"Before: {before[0]}", f"After:  {after[0]}"])
    return _quoted(["Before:", *(f"  {row}" for row in before), "After:", *(f"  {row}" for row in after)])


def _conditions(proof: Proof) -> str:
    return f"Conditions: {_prose(proof.conditions)}" if proof.conditions else ""


def _prose(text: str) -> str:
    return defuse(sentence(text))


def _quoted(rows: Sequence[str], language: str = "") -> str:
    return fenced(defuse("\n".join(rows)), language)


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
