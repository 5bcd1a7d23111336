"""The plan: the commits and replies that Babysit proposes, and the threads that it may resolve."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import assert_never

from babysit import limits
from babysit.outcomes import Outcome
from babysit.scope import repeats, risks, wording
from babysit.scope.actions import Action, Commit, Reply
from babysit.scope.values import Answer, Circumstances, Draft
from babysit.text import clip, digest, one_line

MOST_REPLIES = 3  # in a bot's thread; some bots answer every reply
MOST_DRAFTS = 3  # past this a standing grant could go round in circles
NO_PUSH = "Babysit may not push to this branch. Download the patch and give it to the author."
QUOTES_THE_TEAM = "It repeats words of the team's constraints or of a hint. See that the reviewers may read them."


def plan(drafts: Mapping[int, Draft], answers: Iterable[Answer], circumstances: Circumstances) -> list[Action]:
    """A commit for each finding's draft, then a reply for each source that is owed one."""
    commits = {pk: commit(f"commit:{pk}", draft, circumstances, finding=pk) for pk, draft in drafts.items()}
    to_say = repeats.said_once(answers, lambda answer: _is_posted(answer, circumstances))
    to_say += [link for answer in to_say if (link := _late_link(answer, circumstances))]
    replies = [_reply(together, commits, circumstances) for together in _by_source(to_say).values()]
    return [*commits.values(), *(reply for reply in replies if reply)]


def commit(key: str, draft: Draft, circumstances: Circumstances, finding: int | None = None) -> Action:
    warnings = tuple(risks.about(draft, circumstances))
    undoes_a_fix = not circumstances.own_commits.isdisjoint(draft.undoes)
    impossible = circumstances.manner.obstacle(draft.patch) if circumstances.can_push else NO_PUSH
    may_go_ahead = not impossible and not circumstances.braked and not undoes_a_fix
    return Action(
        key=key,
        title=one_line(draft.message.splitlines()[0]),
        text=draft.message,
        terms=Commit(fix=draft.fix, patch=digest(draft.patch), nth=draft.nth, undoes_a_fix=undoes_a_fix),
        findings=(finding,) if finding else (),
        ticked=draft.proven and may_go_ahead,
        confirmed=draft.confirmed and may_go_ahead,
        routine=draft.proven and not warnings and draft.drafts <= MOST_DRAFTS,
        warnings=warnings,
        impossible=impossible,
    )


def resolvable(answers: Iterable[Answer], circumstances: Circumstances) -> set[str]:
    """The threads in which every claim is settled, and has had the reply that says so."""
    found = set()
    for key, together in _by_source(answers).items():
        all_on_the_branch = not any(answer.awaits_commit or answer.awaits_base for answer in together)
        all_posted = all(_is_posted(answer, circumstances) for answer in together)
        if _may_resolve(together) and all_on_the_branch and all_posted:
            found.add(key)
    return found


def part(claim: int, decided: str) -> str:
    return f"{claim}:{decided}"


def _reply(together: Sequence[Answer], commits: Mapping[int, Action], circumstances: Circumstances) -> Action | None:
    source = together[0].source
    owed = [answer for answer in together if answer.statement and not _is_posted(answer, circumstances)]
    only_bots = all(answer.source.known_bot for answer in together)
    has_had_enough = only_bots and circumstances.replies_in.get(source.key, 0) >= MOST_REPLIES
    if not owed or has_had_enough:
        return None
    cited = [commits[answer.finding] for answer in owed if answer.awaits_commit]
    cites_the_impossible = any(action.impossible for action in cited)
    # A mere link must not close a thread that someone has opened again.
    resolve = _may_resolve(together) and not all(answer.only_links for answer in owed)
    warnings = (QUOTES_THE_TEAM,) if any(answer.quotes_the_team for answer in owed) else ()
    is_plain = only_bots and not warnings
    ticked = is_plain and all(action.ticked for action in cited)
    return Action(
        key=f"reply:{source.key}",
        title=f"Reply to {source.author} and resolve" if resolve else f"Reply to {source.author}",
        text=clip(wording.combined(owed), limits.REPLY),
        terms=Reply(
            source=source.key,
            thread=source.key if source.is_thread else "",
            resolve=resolve,
            parts=[each for answer in owed for each in _parts(answer)],
            redrafts=[answer.redraft for answer in owed if answer.redraft],
        ),
        findings=tuple(dict.fromkeys(answer.finding for answer in owed)),
        ticked=ticked,
        confirmed=is_plain and not ticked and all(action.ticked or action.confirmed for action in cited),
        to_a_person=not only_bots,
        warnings=warnings,
        routine=is_plain and not any(map(_dismisses_something_serious, owed)),
        needs=tuple(action.key for action in cited),
        impossible="It cites a commit that cannot be pushed." if cites_the_impossible else "",
    )


def _late_link(answer: Answer, circumstances: Circumstances) -> Answer | None:
    urls = [circumstances.unlinked[claim] for claim in answer.claims if claim in circumstances.unlinked]
    if not urls or not _is_posted(answer, circumstances):
        return None
    return replace(answer, statement=wording.follow_up(urls), only_links=True, awaits_commit=False, redraft=None)


def _by_source(answers: Iterable[Answer]) -> dict[str, list[Answer]]:
    grouped = defaultdict(list)
    for answer in answers:
        grouped[answer.source.key].append(answer)
    return grouped


def _parts(answer: Answer) -> list[str]:
    """One for each claim and what was decided about it. No part is ever posted twice."""
    decided = f"fix {answer.cites_fix}" if answer.cites_fix else answer.outcome
    if answer.only_links:
        decided = "follow-up"
    return [part(claim, decided) for claim in answer.claims]


def _is_posted(answer: Answer, circumstances: Circumstances) -> bool:
    return circumstances.answered.issuperset(_parts(answer))


def _dismisses_something_serious(answer: Answer) -> bool:
    is_mended = answer.awaits_commit or answer.outcome in (Outcome.FIXED, Outcome.ALREADY_FIXED)
    return answer.serious and not is_mended and not answer.only_links


def _may_resolve(together: Sequence[Answer]) -> bool:
    """A person resolves their own thread."""
    return all(answer.source.is_thread and answer.source.known_bot and _settles(answer) for answer in together)


def _settles(answer: Answer) -> bool:
    if answer.awaits_commit:
        return True
    match answer.outcome:
        case Outcome.FIXED | Outcome.ALREADY_FIXED | Outcome.SKIP | Outcome.DISMISSED | Outcome.DEFERRED:
            return bool(answer.statement)
        case Outcome.NOT_REPRODUCED:
            return answer.flipped  # without a flip, nothing shows that the proof could have failed
        case Outcome.DISAGREE:
            return False  # the concern is real, so its thread stays open
        case Outcome.PENDING | Outcome.UNABLE | Outcome.UNSURE:
            return False
        case Outcome.REPRODUCED | Outcome.CONFIRMED | Outcome.REQUEST:
            return False  # until there is a fix
        case _:
            assert_never(answer.outcome)
