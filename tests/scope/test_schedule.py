"""Which approved work can be done now."""

import pytest

from tests.support.story import COLLEAGUE, Story, drafted, obstacle, skipped


def approved(s):
    return drafted(s).approved()


def both(s):
    """A fix, and a reply that has nothing to do with it."""
    return skipped(drafted(s)).approved()


def answered(s, **grant):
    return skipped(s).approved(grant=s.grant(**grant)).posted()


def renewed(s):
    """The first finding's fix holds on a new head."""
    return s.findings[0].moved().ran("reproduced").checked("sound").story


def deactivated(s):
    s.person.is_active = False
    return s


def rerun(s):
    return s.failed(blame="flaky").approved()


ROWS = {
    "nothing is approved": (drafted, ""),
    "a fix": (approved, "verify"),
    "its grant was revoked": (lambda s: approved(s).revoked(), ""),
    "its person was deactivated": (lambda s: deactivated(approved(s)), ""),
    "a held fix": (lambda s: drafted(s).approved("commit").held(), ""),
    "verified": (lambda s: approved(s).verified(), "push"),
    "verification said nothing": (lambda s: approved(s).verified("could_not_run"), "hold"),
    "a person accepted that": (lambda s: approved(s).verified("unclear", accepted_by=s.person), "push"),
    "its obstacle is gone": (lambda s: approved(s).verified("could_not_run", obstacle=obstacle(True)), "verify"),
    "a discarded batch": (lambda s: approved(s).verified(discarded=True), "verify"),
    "verified on an old head": (lambda s: renewed(approved(s).verified()), "verify"),
    "a member of the batch was dismissed": (
        lambda s: approved(drafted(s)).verified().findings[0].decided("dismissed").story,
        "verify",
    ),
    "a fix approved since waits for the next push": (lambda s: approved(approved(s).verified()), "push"),
    "another fix is being checked again": (lambda s: renewed(approved(drafted(s))), ""),
    "pushed, and its proof has yet to run": (lambda s: approved(s).pushed(), ""),
    "pushed": (lambda s: approved(s).pushed().findings[0].ran("not_reproduced").story, "reply"),
    "a reply": (lambda s: skipped(s).approved(), "reply"),
    "a reply goes after a push": (both, "verify"),
    "a held push holds up no other reply": (lambda s: both(s).verified("unclear"), "hold reply"),
    "a write in doubt comes first": (lambda s: approved(s).wrote("push", "sent"), "look"),
    "a write known to have failed": (lambda s: approved(s).wrote("push", "pending"), "verify"),
    "a re-run": (lambda s: rerun(s).workflow(conclusion="failure"), "rerun"),
    "a re-run waits for the rest of its workflow": (lambda s: rerun(s).workflow(), ""),
    "a re-run waits for no other workflow": (lambda s: rerun(s).workflow(number=8), "rerun"),
    "answered": (answered, "resolve"),
    "an answered person": (lambda s: skipped(s, COLLEAGUE).approved().posted(), ""),
    "resolved": (lambda s: answered(s).resolved(), ""),
    "opened again by someone": (lambda s: answered(s).wrote("resolve", "done"), ""),
    "reopened before it was resolved": (lambda s: answered(s).findings[0].reopened().story, ""),
    "revoked before it was resolved": (lambda s: answered(s).revoked(), ""),
    "resolving is held": (lambda s: answered(s).held(), ""),
    "a standing grant": (lambda s: answered(s, passes=1), "resolve"),
    "a standing grant under auto-merge": (lambda s: answered(s, passes=1).github(auto_merge=True), ""),
    "a person's grant under auto-merge": (lambda s: answered(s).github(auto_merge=True), "resolve"),
}


def told(schedule):
    steps = {
        "look": schedule.in_doubt,
        "verify": schedule.needs_verifying,
        "push": schedule.may_push,
        "hold": schedule.is_push_held,
        **{approval.kind: True for approval in schedule.to_post},
        "resolve": schedule.to_resolve,
    }
    return " ".join(step for step, is_due in steps.items() if is_due)


@pytest.mark.parametrize("row", ROWS)
def test_what_is_done_next(row):
    steps, expected = ROWS[row]
    schedule = steps(Story()).overview().schedule
    assert (told(schedule), schedule.needs_delivering) == (expected, expected not in ("", "verify", "hold"))


def test_no_reply_goes_to_a_source_while_an_earlier_one_to_it_is_in_doubt():
    story = Story()
    story.raised(thread="T").investigated("skip")
    story.approved().wrote("reply", "sent").raised(thread="T").investigated("skip")
    story.raised(thread="other").investigated("skip")
    assert [approval.terms.source for approval in story.approved().overview().schedule.to_post] == ["other"]
