"""Saying a thing once where reviews repeat a claim. Each thread has its own reply, since only that resolves it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from babysit.scope.values import Answer


def said_once(answers: Iterable[Answer], is_posted: Callable[[Answer], bool]) -> list[Answer]:
    """Without the answers outside threads that another answer speaks for. That one takes their claims."""
    alike = defaultdict(list)
    for answer in answers:
        alike[answer.finding, answer.outcome, answer.cites_fix, answer.statement].append(answer)
    return [answer for together in alike.values() for answer in _thinned(together, is_posted)]


def _thinned(together: Sequence[Answer], is_posted: Callable[[Answer], bool]) -> list[Answer]:
    if not together[0].statement:
        return list(together)
    kept = [answer for answer in together if answer.source.is_thread or is_posted(answer)]
    rest = [answer for answer in together if answer not in kept]
    # A person comes first, so that the comment is treated as a reply to one. Then the oldest, which stays the same.
    for answer in sorted(rest, key=lambda answer: (answer.source.known_bot, min(answer.claims))):
        speaker = next((other for other in kept if _speaks_for(other, answer, is_posted(other))), None)
        if not speaker:
            kept.append(answer)
        elif not is_posted(speaker):
            kept[kept.index(speaker)] = _with_claims_of(speaker, answer)
    return kept


def _speaks_for(speaker: Answer, answer: Answer, is_posted: bool) -> bool:
    if speaker.source.author == answer.source.author:
        return True
    if speaker.source.is_thread:
        return False
    return answer.source.known_bot or not is_posted  # a person who asks later is answered


def _with_claims_of(speaker: Answer, answer: Answer) -> Answer:
    is_named = answer.source.author in [source.author for source in (speaker.source, *speaker.also_for)]
    return replace(
        speaker,
        claims=(*speaker.claims, *answer.claims),
        serious=speaker.serious or answer.serious,
        also_for=speaker.also_for if is_named else (*speaker.also_for, answer.source),
    )
