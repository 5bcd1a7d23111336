"""What a pull request's feedback and Babysit's own work are waiting for, as reasons for readiness."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.conf import settings

from babysit.agents.questions import ToReview
from babysit.bots import commands, known
from babysit.checks.models import Blame
from babysit.github.values import Access
from babysit.outcomes import Outcome
from babysit.readiness import judging, rule
from babysit.readiness.values import Code, Move, Readiness, Reason, State
from babysit.scope import merge_offer, offers
from babysit.scope.actions import Action, ActionKind, Reply
from babysit.state import pull_jobs, sentences
from babysit.state.facts import PullFacts
from babysit.state.needs import JobNeed, Need
from babysit.state.overview import Overview
from babysit.state.progress import FindingState, Stage
from babysit.text import count, digest, one_line

ASK_AGAIN = timedelta(minutes=2)
NO_AGENT = (
    "No agent is set for that: choose one on the Set-up page, or work it in the console or with `babysit agent next`."
)


def readiness(overview: Overview) -> Readiness:
    facts = overview.facts
    pull = facts.pull
    if not (pull.head and pull.changed_at and pull.confirmed_at):
        return _unread(facts)
    return rule.assess(
        rule.Situation(
            snapshot=pull.snapshot,
            now=facts.now,
            head_seen_at=pull.latest_head.seen_at,
            changed_at=pull.changed_at,
            confirmed_at=pull.confirmed_at,
            settle=timedelta(seconds=settings.SETTLE_SECONDS),
            interval=timedelta(seconds=settings.POLL_SECONDS),
            read_error=pull.read_error,
            is_shut_out=pull.is_shut_out,
            has_no_ci=pull.repository.has_no_ci,
            conflicts=pull.latest_head.conflicts,
            conflicts_are_in_hand=_is_in_hand(overview),
            review_checks=overview.review_checks,
            feedback=[
                *_own_work(overview),
                *_delivery(overview),
                *_feedback(overview),
                *_held_in_doubt(facts),
                *_failures(overview),
                *_conflict(overview),
                *_other_actions(overview),
                *_reviewers(overview),
            ],
            waived=facts.waived,
        )
    )


def _unread(facts: PullFacts) -> Readiness:
    if facts.pull.read_error:
        return Readiness(State.UNKNOWN, (Reason(Code.UNREADABLE, facts.pull.read_error, Move.YOU),))
    for trouble in facts.troubles:
        if trouble.stuck:
            return Readiness(State.BLOCKED, (Reason(Code.STUCK, trouble.error, Move.YOU),))
    return Readiness(State.WAITING, (Reason(Code.NOT_READ, "It has not been read yet.", Move.BABYSIT),))


def _own_work(overview: Overview) -> Iterator[Reason]:
    facts = overview.facts
    has_work = bool(overview.needs) or overview.schedule.needs_verifying or overview.schedule.needs_delivering
    if facts.paused and has_work:
        yield Reason(Code.PAUSED, "Work is paused. Resume it to go on.", Move.YOU)
    if overview.brake and any(action.kind is ActionKind.COMMIT for action in overview.table.undecided):
        text = f"{overview.brake} Decide whether to go on, or defer the rest."
        yield Reason(Code.BRAKED, text, Move.YOU, url=facts.pull.scope_url)
    for trouble in sorted(set(facts.troubles)):
        if trouble.stuck:
            yield Reason(Code.STUCK, trouble.error, Move.YOU)
        elif trouble.error != facts.pull.read_error:  # which is a reason already
            yield Reason(Code.RETRYING, trouble.error, Move.YOU if trouble.needs_a_person else Move.AUTOMATION)
    if overview.reviewing:
        need = overview.reviewing[0]
        assert isinstance(need.question, ToReview)
        text, move = _in_progress(facts, need, "Babysit's own review has not finished.")
        yield Reason(Code.REVIEWING, text, move, f"review:{need.question.review}")
    for obstacle, findings in Counter(state.obstacle for state in overview.findings if state.obstacle).items():
        text = f"{count(findings, 'finding')} could not be checked. {obstacle.text}"
        if facts.recipe_proposed:
            text += " An agent has proposed a recipe, which waits for a decision."
        yield Reason(Code.ENVIRONMENT, text, Move.YOU, url=facts.pull.repository.get_absolute_url())


def _delivery(overview: Overview) -> Iterator[Reason]:
    pull = overview.pull
    batch = overview.schedule.batch
    if batch and not batch.may_push:
        text = f"The push is held. Verification: {batch.get_result_display().lower()}."
        yield Reason(Code.PUSH_HELD, text, Move.YOU, url=pull.scope_url)
    # A posted reply has left the table, so a hold on it is one on resolving its thread.
    resolving = [each for each in overview.ledger.replied if each.terms_of(Reply).thread in overview.resolvable]
    for why in dict.fromkeys(approval.held for approval in resolving if approval.held):
        yield Reason(Code.WRITE_HELD, why, Move.YOU, f"held:{why}", pull.scope_url)
    sent = [write.sent_at for write in overview.ledger.writes if write.sent_at]
    is_any_unseen = pull.read_at is not None and any(sent_at > pull.read_at for sent_at in sent)
    if overview.schedule.needs_delivering or is_any_unseen:
        yield Reason(Code.DELIVERING, "Approved work is being delivered.", Move.BABYSIT)


def _feedback(overview: Overview) -> Iterator[Reason]:
    actions_for = defaultdict(list)
    for action in overview.table.owed:
        for finding in action.findings:
            actions_for[finding].append(action)
    # An open thread is a reason of its own only where no other reason speaks for it.
    spoken_for = {approval.terms_of(Reply).thread for approval in overview.schedule.to_resolve}
    for state in overview.findings:
        actions = actions_for[state.finding.pk]
        if state.stage is Stage.SETTLED and not actions:
            continue
        spoken_for |= {claim.comment.thread for claim in state.facts.claims if claim.comment}
        # One reason speaks for all that an obstacle, or a held push, holds up.
        if not state.obstacle and not _awaits_a_held_push(overview, state, actions):
            yield _finding(overview, state, actions)
    yield from _threads(overview, spoken_for)


def _awaits_a_held_push(overview: Overview, state: FindingState, actions: Sequence[Action]) -> bool:
    table = overview.table
    is_cleared = all(table.is_approved(action) and not table.why_held(action) for action in actions)
    return overview.schedule.is_push_held and state.stage is Stage.DRAFTED and is_cleared


def _finding(overview: Overview, state: FindingState, actions: Sequence[Action]) -> Reason:
    finding = state.finding
    title = f"“{one_line(finding.title, 80)}”"
    # A waiver ends when the finding is reopened, is reproduced, or loses a pushed fix.
    waiver = f"finding:{finding.pk}:{finding.round}:{len(state.facts.pushes)}:{state.outcome is Outcome.REPRODUCED}"
    if state.stage is Stage.DECIDE:
        text = f"{title} needs a decision. {one_line(state.why, 300)} {state.what_to_try}".strip()
        return Reason(Code.DECISION_NEEDED, text, Move.YOU, waiver, finding.get_absolute_url())
    if state.need:
        held_open = " Its thread is not resolved meanwhile." if pull_jobs.unsorted_threads([state]) else ""
        to_do = f"{title} has yet to {sentences.to_do(state.stage)}.{held_open}"
        text, move = _in_progress(overview.facts, state.need, to_do)
        code = Code.NO_AGENT if move is Move.YOU else Code.FINDING_OPEN
        return Reason(code, text, move, waiver, finding.get_absolute_url())
    table = overview.table
    url = overview.pull.scope_url
    # One that is optional and not approved stands in for an approved reply.
    actions = [action for action in actions if table.is_approved(action) or not action.optional]
    for action in actions:
        why = table.why_held(action) or action.impossible
        if why:
            return Reason(Code.WRITE_HELD, f"{title} is held. {why}", Move.YOU, waiver, url)
    undecided = {action.kind for action in actions if not table.is_approved(action)}
    if undecided:
        what = "fix" if ActionKind.COMMIT in undecided else "reply"
        return Reason(Code.APPROVAL_NEEDED, f"The {what} for {title} waits for approval.", Move.YOU, waiver, url)
    if state.stage is Stage.BELOW and not actions:
        move = Move.AUTHOR if state.awaits_its_base else Move.MAINTAINER
        text = f"{title} {sentences.below(state)}"
        look_again = overview.facts.now + ASK_AGAIN  # a decision in the other pull request does not advance this one
        return Reason(Code.BUG_BELOW, text, move, waiver, finding.get_absolute_url(), look_again)
    return Reason(Code.DELIVERING, f"{title} is approved, and being delivered.", Move.BABYSIT, waiver, url)


def _threads(overview: Overview, spoken_for: set[str]) -> Iterator[Reason]:
    replies_in = overview.ledger.replies_in
    for thread in overview.pull.snapshot.threads:
        if thread.resolved or thread.id in spoken_for or not thread.comments:
            continue
        opening = thread.comments[0]
        if any(alert.url == opening.url for alert in overview.pull.snapshot.secret_alerts):  # that is the reason
            continue
        waiver = f"thread:{thread.id}:{thread.comments[-1].id}"  # a new comment ends it
        where = f"{opening.author.login}'s thread on {thread.path}"
        bot = known.identify(opening.author, overview.facts.declared_bots)
        if replies_in[thread.id] and not bot:
            text = f"{where} is answered, and waiting for the reviewer to resolve it."
            yield Reason(Code.WAITING_FOR_REVIEWER, text, Move.REVIEWER, waiver, opening.url)
        else:
            unknown = " Babysit does not listen to that bot." if opening.author.is_bot and not bot else ""
            yield Reason(Code.THREAD_OPEN, f"{where} is still open.{unknown}", Move.YOU, waiver, opening.url)


def _held_in_doubt(facts: PullFacts) -> Iterator[Reason]:
    """Each may be a member's objection."""
    for comment in facts.held_in_doubt:
        if not comment.body.strip() or commands.is_all(comment.body):
            continue
        waiver = f"permission:{comment.node_id}:{digest(comment.body)}"
        held = f"A comment by {comment.author} is held"
        if facts.pull.snapshot.access_of(comment.author) is Access.REFUSED:
            text = f"{held}, and GitHub does not tell this token whether they are a member. Admit it, or waive it."
            yield Reason(Code.PERMISSION_UNKNOWN, text, Move.YOU, waiver, comment.url)
        else:
            text = f"{held} until GitHub says whether they are a member."
            yield Reason(Code.PERMISSION_UNKNOWN, text, Move.AUTOMATION, waiver, comment.url, facts.now + ASK_AGAIN)


def _failures(overview: Overview) -> Iterator[Reason]:
    """What is being done about failed checks. The rule itself reports that they failed."""
    for failure in overview.failures:
        title = one_line(failure.title, 80)
        if failure.need:
            to_do = "have a fix drafted" if failure.diagnosis else "be diagnosed"
            text, move = _in_progress(overview.facts, failure.need, f"The failure of {title} has yet to {to_do}.")
            yield Reason(Code.DIAGNOSING, text, move)
        elif failure.blame is Blame.FLAKY and overview.ledger.reruns(overview.pull.head) >= offers.MOST_RERUNS:
            text = f"{title} still fails after {offers.MOST_RERUNS} re-runs. Look into it."
            yield Reason(Code.RERUNS_SPENT, text, Move.YOU)


def _conflict(overview: Overview) -> Iterator[Reason]:
    """What is being done about it. The rule itself reports that there is one."""
    conflict = overview.conflict
    if not conflict:
        return
    url = overview.pull.conflict_url
    offer = overview.table.undecided_by_key.get(merge_offer.KEY)
    if conflict.need:
        to_do = "be resolved" if conflict.stage is Stage.FIX else "be checked again on this head and base"
        text, move = _in_progress(overview.facts, conflict.need, f"The conflicts have yet to {to_do}.")
        yield Reason(Code.RESOLVING, text, move, url=url)
    elif conflict.stage is Stage.DECIDE:
        text = f"The conflicts need a person. {one_line(conflict.why, 1_500)}"
        yield Reason(Code.RESOLVE_BY_HAND, text, Move.YOU, url=url)
    elif offer and offer.impossible:
        yield Reason(Code.RESOLVE_BY_HAND, offer.impossible, Move.YOU, url=url)


def _is_in_hand(overview: Overview) -> bool:
    needs_a_person = any(reason.move.needs_a_person for reason in _conflict(overview))
    return overview.conflict is not None and not needs_a_person and not overview.facts.paused


def _other_actions(overview: Overview) -> Iterator[Reason]:
    """Those that are no finding's."""
    table = overview.table
    url = overview.pull.scope_url
    for action in table.actions:
        if action.findings:
            continue
        if table.why_held(action):
            title = table.approvals[action.digest].title
            yield Reason(Code.WRITE_HELD, f"{title}. {table.why_held(action)}", Move.YOU, url=url)
        elif not table.is_approved(action) and not action.optional:
            yield Reason(Code.CHECK_ACTION, f"{action.title}. It waits for approval.", Move.YOU, url=url)


def _reviewers(overview: Overview) -> Iterator[Reason]:
    facts = overview.facts
    for review in overview.reviews:
        need = pull_jobs.judging(facts, review)
        at_hand = need is not None and facts.is_attended(facts.jobs.get(need.key), need.question.role)
        reason = judging.reason(review, facts.pull.head, judge_at_hand=at_hand)
        if reason:
            yield reason


def _in_progress(facts: PullFacts, need: Need, text: str) -> tuple[str, Move]:
    """A job that nobody will take up is the user's move."""
    if isinstance(need, JobNeed) and not facts.is_attended(facts.jobs.get(need.key), need.question.role):
        return f"{text} {NO_AGENT}", Move.YOU
    return text, Move.BABYSIT
