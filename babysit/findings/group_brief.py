"""What a group job is shown: its portion of the claims, and the other findings in short."""

from collections.abc import Iterator, Sequence

from babysit.agents.models import Job
from babysit.agents.questions import ToGroup
from babysit.findings import paragraphs, portions, quoting
from babysit.findings.models import Claim
from babysit.text import fenced, json_size, one_line

ROOM = portions.ROOM + 3_000  # characters, with the other findings
OPENING = 500  # of a thread's first comment
ANSWERED = 350  # of the one before a reply


def due(claim: Claim, question: ToGroup) -> list[int]:
    """The paragraphs that the job must account for."""
    if question.paragraphs and question.is_about(claim.pk):
        return [number for number in claim.unsorted if number in question.paragraphs]
    return claim.unsorted


def material(job: Job) -> str:
    question = job.asked(ToGroup)
    own = []
    others = []
    for claims in quoting.by_finding(job.pull):
        if any(question.is_about(claim.pk) for claim in claims):
            own.append(_finding(claims, question))
        elif not claims[0].whole:
            others.append(claims)
    room = ROOM - sum(map(json_size, own))
    return "\n\n".join([*own, *_others(others, question, room)])


def _finding(claims: Sequence[Claim], question: ToGroup) -> str:
    finding = claims[0].finding
    note = " (grouped by a person; leave it as it is)" if finding.pinned else ""
    quoted = ["\n".join(_claim(claim, question)) for claim in claims]
    return f"## Finding {finding.pk}{note}\n" + "\n\n".join(quoted)


def _claim(claim: Claim, question: ToGroup) -> Iterator[str]:
    shown = due(claim, question) if claim.whole else portions.fitting(claim, claim.unsorted, portions.EXCERPT)
    total = len(paragraphs.numbered(claim.text))
    yield f"{quoting.heading(claim)}:"
    yield fenced(quoting.with_numbers(claim, shown))
    if len(shown) < total and claim.whole:
        yield f"Of its {total} paragraphs, account only for {paragraphs.in_words(shown)}. Other jobs get the rest."
    elif len(shown) < total:
        yield f"It has {total} paragraphs; `read_claim` gives them all."
    if claim.suggestion:
        yield "It has a suggested change, which `read_claim` gives."
    if claim.whole and claim.is_reply:
        yield from _thread(claim)


def _thread(reply: Claim) -> Iterator[str]:
    earlier = quoting.thread_before(reply)
    if earlier:
        shown = [one_line(earlier[0], OPENING), *(one_line(last, ANSWERED) for last in earlier[1:][-1:])]
        yield "Its thread's first comment and the latest before it, in short; `read_claim` gives the thread:"
        yield fenced("\n\n".join(shown))


def _others(findings: Sequence[Sequence[Claim]], question: ToGroup, room: int) -> list[str]:
    """In full if there is room; else a line each, the newest first."""
    if sum(len(claim.text) for claims in findings for claim in claims) < room:
        in_full = [_finding(claims, question) for claims in findings]
        if sum(map(json_size, in_full)) < room:
            return in_full
    listed = []
    for claims in reversed(findings):
        line = quoting.in_a_line(claims)
        room -= json_size(line)
        if room < 0:
            break
        listed.append(line)
    more = len(findings) - len(listed)
    rest = f"\nThere are {more} more. Look in `list_findings` for those that share a cause with yours." if more else ""
    return ["## Other findings\n" + fenced("\n".join(listed)) + rest] if findings else []
