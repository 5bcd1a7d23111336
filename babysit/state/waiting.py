"""What a pull request's feedback and Babysit's own work are waiting for, as reasons for readiness."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from babysit.bots import known
from babysit.environments import proposals
from babysit.readiness import judging, rule
from babysit.readiness.values import Code, Move, Readiness, Reason, State
from babysit.scope import offers
from babysit.scope.table import Row
from babysit.state.outcomes import JobNeed
from babysit.state.overview import Item, Overview
from babysit.text import count, one_line

DOING = {
    "investigate": "be investigated",
    "prove": "be reproduced",
    "fix": "have a fix drafted",
    "recheck": "be checked again on this head",
}
NO_AGENT = "No agent is set: choose one on the Set-up page, or work it in the console or with `babysit agent next`."


def readiness(overview: Overview) -> Readiness:
    pull = overview.pull
    if not (pull.head and pull.changed_at and pull.confirmed_at):
        if pull.read_error:
            return Readiness(State.UNKNOWN, (Reason(Code.UNREADABLE, pull.read_error, Move.YOU),))
        if stuck := pull.tasks.filter(stuck=True).first():
            return Readiness(State.BLOCKED, (Reason(Code.STUCK, stuck.error, Move.YOU),))
        return Readiness(State.WAITING, (Reason(Code.NOT_READ, "It has not been read yet.", Move.BABYSIT),))
    return rule.assess(
        rule.Situation(
            snapshot=pull.snapshot,
            now=timezone.now(),
            head_seen_at=pull.latest_head.seen_at,
            changed_at=pull.changed_at,
            confirmed_at=pull.confirmed_at,
            settle=timedelta(seconds=settings.SETTLE_SECONDS),
            interval=timedelta(seconds=settings.POLL_SECONDS),
            read_error=pull.read_error,
            has_no_ci=pull.repository.has_no_ci,
            conflicts=pull.latest_head.conflicts,
            review_checks=overview.review_checks,
            feedback=[*_own_work(overview), *_feedback(overview), *_failures(overview), *_reviewers(overview)],
            waived=overview.waived,
        )
    )


def _own_work(overview: Overview) -> Iterator[Reason]:
    pull, table = overview.pull, overview.table
    scope = pull.scope_url
    if overview.paused and (overview.needs or table.needs_verifying or table.needs_delivering):
        yield Reason(Code.PAUSED, "Work is paused. Resume it to go on.", Move.YOU)
    if overview.brake and any(action.kind == "commit" for action in table.undecided):
        yield Reason(Code.BRAKED, f"{overview.brake} Decide whether to go on, or defer the rest.", Move.YOU, url=scope)
    for error, stuck in sorted(
        set(pull.tasks.exclude(error="").exclude(kind="read", stuck=False).values_list("error", "stuck"))
    ):
        yield Reason(Code.STUCK, error, Move.YOU) if stuck else Reason(Code.RETRYING, error, Move.AUTOMATION)
    if overview.reviewing:
        need = overview.reviewing[0]
        attended = overview.is_attended(overview.jobs.get(need.key))
        text = f"Babysit's own review has not finished. {'' if attended else NO_AGENT}".strip()
        yield Reason(Code.REVIEWING, text, Move.BABYSIT if attended else Move.YOU, f"review:{need.about['review']}")
    blocked = Counter(item.standing.obstacle for item in overview.items)
    for obstacle in filter(None, blocked):
        text = f"{count(blocked[obstacle], 'finding')} could not be checked. {obstacle.text}"
        if proposals.of(pull.repository, proposals.State.OPEN).exists():
            text += " An agent has proposed a recipe, which waits for a decision."
        yield Reason(Code.ENVIRONMENT, text, Move.YOU, url=pull.repository.get_absolute_url())
    if table.batch and not table.batch.may_push:
        text = f"The push is held. Verification: {table.batch.get_result_display().lower()}."
        yield Reason(Code.PUSH_HELD, text, Move.YOU, url=scope)
    for held in dict.fromkeys(
        a.held for a in overview.ledger.replied if a.held and a.details["thread"] in table.resolvable
    ):
        yield Reason(Code.WRITE_HELD, held, Move.YOU, f"held:{held}", scope)
    unseen = any(write.sent_at and pull.read_at and write.sent_at > pull.read_at for write in overview.ledger.writes)
    if table.needs_delivering or unseen:
        yield Reason(Code.DELIVERING, "Approved work is being delivered.", Move.BABYSIT)


def _feedback(overview: Overview) -> Iterator[Reason]:
    rows = defaultdict(list)
    for row in overview.table.rows:
        for finding in row.action.findings:
            rows[finding].append(row)
    spoken_for = {approval.details["thread"] for approval in overview.table.to_resolve}
    for item in overview.items:
        if item.standing.stage != "settled" or rows[item.finding.pk]:
            spoken_for |= {claim.comment.thread for claim in item.facts.claims if claim.comment}
            if not item.standing.obstacle:
                yield _finding(overview, item, rows[item.finding.pk])
    yield from _threads(overview, spoken_for)


def _finding(overview: Overview, item: Item, rows: list[Row]) -> Reason:
    finding, standing = item.finding, item.standing
    title = f"“{one_line(finding.title, 80)}”"
    # A waiver ends when the finding is reopened, is reproduced, or loses a pushed fix.
    waiver = f"finding:{finding.pk}:{finding.round}:{len(item.facts.pushes)}:{standing.outcome == 'reproduced'}"
    url, scope = finding.get_absolute_url(), overview.pull.scope_url
    if standing.stage == "decide":
        return Reason(
            Code.DECISION_NEEDED, f"{title} needs a decision. {one_line(standing.why, 300)}", Move.YOU, waiver, url
        )
    if standing.stage in DOING:
        unattended = isinstance(standing.need, JobNeed) and not overview.is_attended(item.job)
        move: Move = Move.YOU if unattended else Move.BABYSIT
        text = f"{title} has yet to {DOING[standing.stage]}. {NO_AGENT if unattended else ''}".strip()
        return Reason(Code.NO_AGENT if unattended else Code.FINDING_OPEN, text, move, waiver, url)
    if held := next((row.held or row.action.impossible for row in rows if row.held or row.action.impossible), ""):
        return Reason(Code.WRITE_HELD, f"{title} is held. {held}", Move.YOU, waiver, scope)
    if kinds := {row.action.kind for row in rows if not row.approval}:
        what = "fix" if "commit" in kinds else "reply"
        return Reason(Code.APPROVAL_NEEDED, f"The {what} for {title} waits for approval.", Move.YOU, waiver, scope)
    return Reason(Code.DELIVERING, f"{title} is approved, and being delivered.", Move.BABYSIT, waiver, scope)


def _failures(overview: Overview) -> Iterator[Reason]:
    """What is being done about failed checks. The rule itself reports that they failed."""
    for failure in overview.failures:
        need, title = failure.standing.need, one_line(failure.title, 80)
        if need:
            doing = "have a fix drafted" if failure.diagnosis else "be diagnosed"
            unattended = isinstance(need, JobNeed) and not overview.is_attended(overview.jobs.get(need.key))
            text = f"The failure of {title} has yet to {doing}. {NO_AGENT if unattended else ''}".strip()
            yield Reason(Code.DIAGNOSING, text, Move.YOU if unattended else Move.BABYSIT)
        elif failure.verdict == "flaky" and overview.ledger.reruns(overview.pull.head) >= offers.MOST_RERUNS:
            yield Reason(
                Code.RERUNS_SPENT, f"{title} still fails after {offers.MOST_RERUNS} re-runs. Look into it.", Move.YOU
            )
    for row in overview.table.rows:
        if not row.action.findings and (row.held or not (row.approval or row.action.optional)):
            code, text = (Code.WRITE_HELD, row.held) if row.held else (Code.CHECK_ACTION, "It waits for approval.")
            yield Reason(code, f"{row.action.title}. {text}", Move.YOU, url=overview.pull.scope_url)


def _reviewers(overview: Overview) -> Iterator[Reason]:
    for review in overview.reviews:
        need = overview.judging(review)
        at_hand = need is not None and overview.is_attended(overview.jobs.get(need.key))
        if reason := judging.reason(review, overview.pull.head, judge_at_hand=at_hand):
            yield reason


def _threads(overview: Overview, spoken_for: set[str]) -> Iterator[Reason]:
    declared, answered = overview.site.known_bots.split(), overview.ledger.replies_in
    for thread in overview.pull.snapshot.threads:
        if thread.resolved or thread.id in spoken_for or not thread.comments:
            continue
        opening, waiver = thread.comments[0], f"thread:{thread.id}:{thread.comments[-1].id}"
        where = f"{opening.author.login}'s thread on {thread.path}"
        if answered[thread.id] and not known.identify(opening.author, declared):
            text = f"{where} is answered, and waiting for the reviewer to resolve it."
            yield Reason(Code.WAITING_FOR_REVIEWER, text, Move.REVIEWER, waiver, opening.url)
        else:
            yield Reason(Code.THREAD_OPEN, f"{where} is still open.", Move.YOU, waiver, opening.url)
