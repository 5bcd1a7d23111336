"""Why a pull request is not ready: each row tells what happened, then every reason and whose move it is."""

import pytest

from babysit.findings.models import Comment, Review
from babysit.github.values import RequiredCheck, Rules, SecretAlert
from babysit.readiness.values import Code
from babysit.scope.models import Delivery
from babysit.state import waiting
from babysit.state.facts import Trouble
from tests.support.story import CODEX, COLLEAGUE, Story, drafted, obstacle, skipped

STUCK = Trouble("The disk is full.", stuck=True)
PASSING = Trouble("GitHub answered 502.", stuck=False)
LEAK = SecretAlert(scanner="GitGuardian", key="key", url="")
FAILED = "check_failed: the author"


def unread(s):
    return s.with_pull(head="")


def raised(s):
    return s.raised().story


def answered(s, author=CODEX):
    return skipped(s, author).approved().posted()


def braked(s):
    for _ in range(5):
        s.with_row("deliveries", Delivery(pushed_at=s.tick()))
    return s


def hindered(s):
    return s.raised().proven("unable", obstacle=obstacle()).story


def in_doubt(s):
    return s.given(held_in_doubt=[Comment(author="sample-stranger", body="This loses data.")])


def own_review(s):
    return s.given(own_review=Review(pk=1, parts=[["calc.py"]]))


def asleep(s):
    s.tick(600)
    return s


READING = {
    "nothing is unmet": (lambda s: s, ""),
    "not read": (unread, "not_read: Babysit"),
    "the first read is tried again": (lambda s: unread(s).given(troubles=[PASSING]), "not_read: Babysit"),
    "the first read is stuck": (lambda s: unread(s).given(troubles=[STUCK]), "stuck: you"),
    "the first read failed": (lambda s: unread(s).with_pull(read_error="404."), "unreadable: you"),
    "a later read failed": (lambda s: s.with_pull(read_error="502."), "unreadable: automation"),
    "a secret has leaked": (lambda s: s.shows("secret_alerts", LEAK), "security_alert: you"),
    "nothing polls": (asleep, "stale: Babysit"),
}
OWN_WORK = {
    "paused with nothing to do": (lambda s: s.with_pull(paused=True), ""),
    "paused with a run to do": (
        lambda s: s.raised().proof().story.with_pull(paused=True),
        "paused: you, finding_open: Babysit",
    ),
    "paused with a push to verify": (
        lambda s: drafted(s).approved().given(all_paused=True),
        "paused: you, delivering: Babysit",
    ),
    "braked with nothing to push": (braked, ""),
    "braked": (lambda s: drafted(braked(s)), "braked: you, approval_needed: you"),
    "approved despite the brake": (lambda s: drafted(braked(s)).approved(), "delivering: Babysit"),
    "troubles": (lambda s: s.given(troubles=[STUCK, PASSING, STUCK]), "retrying: automation, stuck: you"),
    "its own review": (lambda s: own_review(s).given(has_agent=True), "reviewing: Babysit"),
    "its own review, with no agent": (own_review, "reviewing: you"),
    "one obstacle for two findings": (lambda s: hindered(hindered(s)), "environment: you"),
}
FINDINGS = {
    "no agent": (raised, "no_agent: you"),
    "an agent": (lambda s: raised(s).given(has_agent=True), "finding_open: Babysit"),
    "someone holds the job": (
        lambda s: raised(s).opened(claimed_until=s.now.replace(hour=23)),
        "finding_open: Babysit",
    ),
    "unsure": (lambda s: s.raised().investigated("unsure").story, "decision_needed: you"),
    "a fix": (drafted, "approval_needed: you"),
    "only the fix is approved": (lambda s: drafted(s).approved("commit"), "approval_needed: you"),
    "approved": (lambda s: drafted(s).approved(), "delivering: Babysit"),
    "no right to push": (lambda s: drafted(s.github(can_push=False)), "write_held: you"),
    "a held push": (lambda s: drafted(s).approved().verified("unclear"), "push_held: you"),
    "a held reply": (lambda s: skipped(s).approved().held(), "write_held: you"),
    "a draft review": (lambda s: skipped(s).approved().github(viewer_has_draft_review=True), "write_held: you"),
    "its thread is resolved next": (answered, "delivering: Babysit"),
    "resolving is held": (lambda s: answered(s).held(), "write_held: you, thread_open: you"),
    "resolved": (lambda s: answered(s).resolved(), ""),
    "a write that no read has seen": (
        lambda s: answered(s).resolved().wrote("resolve", "done", sent_at=s.tick()),
        "delivering: Babysit",
    ),
    "a write that was seen": (lambda s: answered(s).resolved().wrote("resolve", "done", sent_at=s.tick()).read(), ""),
}
THREADS = {
    "a member's, for all we know": (in_doubt, "permission_unknown: automation"),
    "open": (lambda s: s.discussed(COLLEAGUE), "thread_open: you"),
    "resolved": (lambda s: s.discussed(COLLEAGUE, resolved=True), ""),
    "only a draft's": (lambda s: s.discussed(), ""),
    "an answered person": (lambda s: answered(s, COLLEAGUE), "waiting_for_reviewer: a reviewer"),
    "an answered bot, whose concern is real": (
        lambda s: s.raised().investigated("disagree").story.approved("reply").posted(),
        "thread_open: you",
    ),
}
CHECKS = {
    "running": (lambda s: s.reported("unit", ""), "check_running: automation"),
    "its log is being read": (lambda s: s.failed(log=False), f"diagnosing: Babysit, {FAILED}"),
    "nobody diagnoses it": (lambda s: s.failed(), f"diagnosing: you, {FAILED}"),
    "unsure": (lambda s: s.failed(blame="unsure"), FAILED),
    "flaky": (lambda s: s.failed(blame="flaky"), f"check_action: you, {FAILED}"),
    "an approved re-run": (lambda s: s.failed(blame="flaky").approved(), f"delivering: Babysit, {FAILED}"),
    "a held re-run": (lambda s: s.failed(blame="flaky").approved().held(), f"write_held: you, {FAILED}"),
    "no re-run is left": (lambda s: s.failed(blame="flaky").reran(3), f"reruns_spent: you, {FAILED}"),
    "none": (lambda s: s.github(checks=()), "no_checks: automation"),
    "unreadable": (lambda s: s.github(checks_readable=False), "checks_unreadable: you"),
    "a required one": (
        lambda s: s.github(rules=Rules(checks=(RequiredCheck(name="deploy"),))),
        "required_check_missing: automation",
    ),
    "a held workflow": (lambda s: s.workflow(conclusion="action_required"), "workflow_held: a maintainer"),
    "a queued workflow": (lambda s: s.workflow(), "workflow_running: automation"),
}
BRANCH = {
    "a draft": (lambda s: s.github(draft=True), "draft: the author"),
    "conflicts": (lambda s: s.github(merge_state="DIRTY"), "conflicts: the author"),
    "behind, where updating is only an offer": (lambda s: s.github(merge_state="BEHIND"), "behind: the author"),
    "a conflict that nobody resolves": (lambda s: s.conflicted(), "resolving: you, conflicts: the author"),
    "a conflict that was given up": (
        lambda s: s.conflicted().opened(end="gave_up"),
        "resolve_by_hand: you, conflicts: the author",
    ),
    "an open parent": (lambda s: s.stacked(), "parent_open: a maintainer"),
    "a merged parent": (lambda s: s.stacked("merged"), "parent_ended: the author"),
    "a bug of the parent": (
        lambda s: s.raised().inherited().traced(taken_up_as_id=1).story,
        "bug_below: a maintainer, parent_open: a maintainer",
    ),
    "not worked out": (lambda s: s.github(merge_state="UNKNOWN"), "mergeability_unknown: automation"),
    "blocked": (lambda s: s.github(merge_state="BLOCKED"), "blocked_by_rules: a maintainer"),
    "in the merge queue": (lambda s: s.github(in_merge_queue=True), "in_merge_queue: automation"),
    "activity": (lambda s: s.with_pull(changed_at=s.now.replace(hour=23)), "not_quiet: time"),
}
REVIEWERS = {
    "changes requested": (lambda s: s.reviewed(COLLEAGUE, state="CHANGES_REQUESTED"), "changes_requested: a reviewer"),
    "no approval": (lambda s: s.github(review_decision="REVIEW_REQUIRED"), "approval_missing: a reviewer"),
    "started": (lambda s: s.reacted(), "reviewer_outstanding: automation"),
    "overdue": (lambda s: s.reacted().waited(1200), "reviewer_missing: you"),
    "nobody judges it": (lambda s: s.reacted().reviewed(), "reviewer_unjudged: you"),
    "an agent judges it": (lambda s: s.reacted().reviewed().given(has_agent=True), "reviewer_unjudged: Babysit"),
    "the agent gave up": (
        lambda s: s.reacted().reviewed().given(has_agent=True).opened(end="gave_up"),
        "reviewer_unjudged: you",
    ),
    "finished": (lambda s: s.reacted().reviewed().judged("finished"), ""),
    "stopped": (lambda s: s.commented(CODEX, "Review skipped."), "reviewer_stopped: you"),
}
WAIVERS = {
    "a finding": (lambda s: raised(s).waived("no_agent"), ""),
    "a finding, on a new head": (lambda s: raised(s).waived("no_agent").moved(), ""),
    "a finding that is reopened": (
        lambda s: raised(s).waived("no_agent").findings[0].reopened().story,
        "no_agent: you",
    ),
    "a finding that is reproduced": (
        lambda s: raised(s).waived("no_agent").findings[0].proven().story,
        "no_agent: you",
    ),
    "a parent": (lambda s: s.stacked().waived("parent_open"), ""),
    "a thread": (lambda s: s.discussed(COLLEAGUE).waived("thread_open"), ""),
    "a reviewer": (lambda s: s.reacted().waived("reviewer_outstanding"), ""),
    "a reviewer, on a new head": (
        lambda s: s.reacted().waived("reviewer_outstanding").moved(),
        "reviewer_outstanding: automation",
    ),
    "a check": (lambda s: s.github(checks=()).waived("no_checks"), ""),
    "a check, on a new head": (lambda s: s.github(checks=()).waived("no_checks").moved(), "no_checks: automation"),
}
TABLES = {
    "reading": READING,
    "own work": OWN_WORK,
    "finding": FINDINGS,
    "thread": THREADS,
    "check": CHECKS,
    "branch": BRANCH,
    "reviewer": REVIEWERS,
    "waived": WAIVERS,
}
ROWS = {f"{table}: {name}": row for table, rows in TABLES.items() for name, row in rows.items()}


@pytest.mark.parametrize("row", ROWS)
def test_what_is_waited_for(row):
    steps, expected = ROWS[row]
    reasons = waiting.readiness(steps(Story()).overview()).reasons
    assert ", ".join(f"{reason.code}: {reason.move}" for reason in reasons) == expected


def test_the_rows_reach_every_code():
    reasons = [reason for _, expected in ROWS.values() if expected for reason in expected.split(", ")]
    assert {reason.partition(":")[0] for reason in reasons} == set(Code)


@pytest.mark.parametrize(
    ("steps", "state"),
    [
        (lambda s: s, "ready"),
        (unread, "waiting"),
        (lambda s: unread(s).given(troubles=[STUCK]), "blocked"),
        (lambda s: unread(s).with_pull(read_error="404."), "unknown"),
        (lambda s: raised(s).with_pull(read_error="502."), "unknown"),
        (raised, "blocked"),
        (lambda s: s.raised(COLLEAGUE, thread="").story.waived("no_agent"), "ready"),
        (lambda s: s.raised(COLLEAGUE, thread="").story.waived("no_agent").findings[0].proven().story, "blocked"),
        (lambda s: raised(s).given(has_agent=True), "waiting"),
        (lambda s: raised(s).github(state="merged"), "merged"),
        (lambda s: raised(s).github(state="closed"), "closed"),
    ],
)
def test_the_state_says_whether_a_person_is_waited_for(steps, state):
    assert waiting.readiness(steps(Story()).overview()).state == state


@pytest.mark.parametrize(
    ("steps", "code", "text"),
    [
        (raised, "no_agent", f"“It subtracts” has yet to be investigated. {waiting.NO_AGENT}"),
        (drafted, "approval_needed", "The fix for “It subtracts” waits for approval."),
        (skipped, "approval_needed", "The reply for “It subtracts” waits for approval."),
        (lambda s: skipped(s).approved().held(), "write_held", "“It subtracts” is held. GitHub refused."),
        (
            lambda s: drafted(s).approved().verified("fails_already"),
            "push_held",
            "The push is held. Verification: fails without the fixes too.",
        ),
        (lambda s: hindered(hindered(s)), "environment", "2 findings could not be checked. There is no sandbox."),
        (
            lambda s: hindered(s).given(recipe_proposed=True),
            "environment",
            "1 finding could not be checked. There is no sandbox. "
            "An agent has proposed a recipe, which waits for a decision.",
        ),
        (lambda s: s.failed(log=False), "diagnosing", "The failure of unit has yet to be diagnosed."),
        (
            lambda s: s.failed(blame="branch").given(has_agent=True),
            "diagnosing",
            "The failure of unit has yet to have a fix drafted.",
        ),
    ],
)
def test_what_a_reason_says(steps, code, text):
    assert steps(Story()).reasons()[code].text == text
