"""Claiming a job, calling its tools and handing in its result. Every kind of worker goes through here."""

import contextlib
import json
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any, assert_never

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from babysit import limits
from babysit.agents.models import Edits, Job
from babysit.agents.roles import Refusal, Role, parse
from babysit.errors import Problem
from babysit.pulls.changes import changing
from babysit.text import storable

CLAIM = timedelta(minutes=30)
MOST_REFUSALS = 5


class JobEnded(Problem):
    pass


def unclaimed() -> QuerySet[Job]:
    return Job.objects.filter(Q(claimed_until=None) | Q(claimed_until__lte=timezone.now()), end="")


def free(*, independent: bool) -> QuerySet[Job]:
    """Babysit's own agent may also take over from its earlier attempt, whose task is known to be over."""
    if independent:
        return unclaimed() | Job.objects.filter(end="", independent=True)
    return unclaimed()


def left_by_an_agent(job: Job) -> Edits:
    """The edits to go on from. Someone outside Babysit who lets go of a job drops only their own."""
    return job.present_edits() if job.independent else job.inherited_edits


def claim(
    job: Job, worker: str, brief: str, rest: str = "", *, edits: Edits | None = None, independent: bool = False
) -> bool:
    now = timezone.now()
    # One conditional update, so that only one of two workers can take it, and only with its present question.
    as_read = free(independent=independent).filter(pk=job.pk, key=job.key)
    taken = as_read.update(
        worker=worker,
        independent=independent,
        brief=brief,
        rest_of_brief=rest,
        edits=edits or {},
        inherited_edits=edits or {},
        claimed_at=now,
        claimed_until=now + CLAIM,
    )
    job.refresh_from_db()
    return bool(taken)


def release(job: Job) -> None:
    Job.objects.filter(pk=job.pk, claimed_at=job.claimed_at).update(claimed_until=None)


def call(job: Job, role: Role, name: str, arguments: object) -> dict[str, Any]:
    tools = {tool.name: tool for tool in role.tools}
    with _transcribed(job, name, arguments) as answer:
        if name not in tools:
            raise Problem(f"A {role.name} job has no tool {name!r}. It has: {', '.join(tools) or 'none'}.")
        answer |= parse(tools[name], arguments).use(job)
    return answer


def submit(job: Job, role: Role, result: object) -> dict[str, Any]:
    with _transcribed(job, "submit", result) as answer:
        try:
            answer |= {"accepted": True} | role.accept(job, parse(role.result, result))
        except Refusal as refusal:
            Job.objects.filter(pk=job.pk).update(refusals=F("refusals") + 1)
            job.refresh_from_db(fields=["refusals"])
            left = MOST_REFUSALS - job.refusals
            if left > 0:
                raise Refusal(f"Refused. {refusal}\nThe job is still open; tries left: {left}.") from None
            give_up(job, role, f"The result was refused {MOST_REFUSALS} times. The last time: {refusal}")
            raise JobEnded(f"Refused. {refusal}\nThat was the last try; the job now goes to a person.") from None
    return answer


def edit(job: Job, change: Callable[[Edits], Edits]) -> Edits:
    """Store a change to the job's edits. If another call got in first, the change is made again on top of that."""
    while True:
        before = job.present_edits()
        after = change(before)
        with transaction.atomic():
            _update_open(job, claimed_until=timezone.now() + CLAIM)  # which locks the row
            if job.present_edits() == before:
                _update_open(job, edits=after)
                return after


def check_edits(job: Job, used: Edits) -> None:
    """Inside `ending`: an edit that was answered as made must not be missing from the result."""
    if job.present_edits() != used:
        raise Problem("A file was edited while the result was being checked. Hand the result in again.")


def give_up(job: Job, role: Role, reason: str) -> None:
    with ending(job, Job.End.GAVE_UP, reason):
        role.give_up(job, reason)
        job.pull.record(f"Gave up the {job.role} job. {reason}", by=job.worker, finding=job.finding)


@contextlib.contextmanager
def ending(job: Job, end: Job.End = Job.End.ACCEPTED, note: str = "") -> Iterator[None]:
    """The change in which a job's result is recorded, at most once."""
    with changing(job.pull):
        _update_open(job, end=end, note=note)
        yield
        Job.objects.filter(pk=job.pk).update(ended_at=timezone.now())  # later than all that it made
    job.end = end


@contextlib.contextmanager
def _transcribed(job: Job, tool: str, arguments: object) -> Iterator[dict[str, Any]]:
    check_json(arguments)
    _update_open(job, claimed_until=timezone.now() + CLAIM)
    line = {"tool": storable(tool)[:100], "arguments": {} if arguments is None else arguments}
    answer: dict[str, Any] = {}
    try:
        yield answer
    except Problem as problem:
        job.calls.create(**line, answer={"error": str(problem)}, failed=True)
        raise
    job.calls.create(**line, answer=answer)


def _update_open(job: Job, **fields: object) -> None:
    """Raises JobEnded unless the job is open and this worker's claim is still the latest."""
    updated = Job.objects.filter(pk=job.pk, end="", claimed_at=job.claimed_at).update(**fields)
    if not updated:
        why = _why_lost(Job.objects.get(pk=job.pk))
        raise JobEnded(f"Job {job.pk} {why}. Take the next one.")


def _why_lost(job: Job) -> str:
    if not job.end:
        return "was claimed by someone else"
    end = Job.End(job.end)
    match end:
        case Job.End.ACCEPTED:
            return "is done already"
        case Job.End.GAVE_UP:
            return "was given up"
        case Job.End.WITHDRAWN:
            return "was withdrawn, because the head or the finding changed"
        case _:
            assert_never(end)


def check_json(value: object) -> None:
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except ValueError:
        raise Problem("The JSON holds NaN or a broken Unicode escape. Remove it.") from None
    if len(text) > limits.UPLOAD:
        raise Problem(f"The JSON has {len(text):,} bytes; the limit is {limits.UPLOAD:,}. Send less.")
    escapes = text.replace(b"\\\\", b"")  # an escaped backslash before "u0000" is no NUL
    if b"\\u0000" in escapes:
        raise Problem("The JSON holds a NUL character. Write it as an escape of the file's own language.")
