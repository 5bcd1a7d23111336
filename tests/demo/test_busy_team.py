"""The busy team's demo, in a small version."""

from collections import Counter

from babysit.demo.busy import team
from babysit.demo.busy.samples import REMARKS
from tests.support.model import Model


def test_the_long_review_has_as_many_samples_as_it_promises():
    times = [remark["times"] for remark in REMARKS.values()]
    assert sum(times) == 150
    assert max(times) <= len(team.PLANS[0]["features"])
    assert len(team.PLANS) == 15


def test_a_small_team_settles_and_its_long_review_is_delivered(babysit, hub, approver, settings, monkeypatch):
    busy = team.open_pulls(hub, pulls=6, findings=9)
    long, *others = busy.pulls
    long.on_push = lambda pull: pull.check("test")  # at once, and not by a timer
    with Model(busy.script) as model:
        settings.AGENT = "openai-chat:scripted"
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        monkeypatch.setenv("OPENAI_API_KEY", "sample")
        babysit.run("watch", *(pull.url for pull in busy.pulls))
        babysit.sync()

        assert Counter(babysit.outcomes(long)) == Counter(
            reproduced=1, not_reproduced=1, confirmed=1, skip=2, disagree=1, unsure=1, request=1, unable=1
        )
        assert [list(babysit.reasons(pull)) for pull in others] == [
            ["approval_needed"],
            ["resolve_by_hand", "conflicts"],
            ["check_failed"],
            ["changes_requested"],
            [],
        ]

        approver.finding(babysit.finding(long, "can still be cancelled")).press("Defer", reason="Support decides.")
        approver.approve(long, everything=True)
        babysit.sync()

    assert sorted(message for _, message in long.commits()[1:]) == [
        "Count the last page of orders",
        "Drop an unused import from the refund service",
        "Rename dump to shipments_as_json",
    ]
    assert "+ PAGE_SIZE - 1" in long.file("shop/sales/order_service.py")
    (combined,) = long.conversation
    assert "Support decides." in combined.body
    assert "Nobody needs another size" in combined.body
    (undecided,) = (thread for thread in long.threads if len(thread.comments) == 1)
    assert "twice after a timeout" in undecided.comments[0].body
