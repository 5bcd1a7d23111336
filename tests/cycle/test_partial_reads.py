"""What a poll of `serve` reads, and that the rest stays true."""

import pytest
from django.utils import timezone

from babysit.cycle import polling, refresh, steering
from babysit.github import read
from babysit.github.parts import Part
from babysit.pulls import reading
from babysit.pulls.models import Pull
from babysit.worker import runner
from tests.support.sample import ADD, BRANCH, DOUBLE


@pytest.fixture
def pulls(babysit, clock, repo, settings):
    settings.SETTLE_SECONDS = 0
    pulls = [repo.open_pull(f"Change {number}", BRANCH) for number in range(2)]
    for pull in pulls:
        pull.check("test")
    babysit.run("watch", *(pull.url for pull in pulls))
    babysit.sync()
    return pulls


@pytest.fixture
def poll(babysit, clock, hub, pulls):
    def poll(seconds=30, *, then_read=True):
        """Returns what was asked of the API."""
        clock(seconds, poll=False)
        hub.requests.clear()
        hub.charged.clear()
        polling.poll_if_due()
        if then_read:
            runner.drain()
        asked = (line.split("?")[0].split()[-1] for line in hub.requests if "/api/" in line)
        return [each.removeprefix("/api/v3/repos/acme/widgets/") for each in asked]

    poll()  # so that GitHub's list is known
    babysit.sync()
    return poll


def first():
    return Pull.objects.get(number=1)


def test_a_glance_is_free_and_confirms_nothing_and_every_fourth_poll_sees_the_rest(babysit, hub, pulls, poll):
    thread = ADD.raise_on(pulls[0])
    began_at = timezone.now()
    assert poll() == ["pulls", "SnapshotFeedback"]
    read_in_part_at = timezone.now()
    assert (babysit.outcomes(pulls[0]), first().read_at) == (["pending"], began_at)
    thread.resolved = True
    assert (poll(), poll(), hub.charged, first().confirmed_at) == (["pulls"], ["pulls"], [], read_in_part_at)
    assert poll() == ["Fingerprints", "SnapshotFeedback"]
    assert first().snapshot.threads[0].resolved
    assert (first().read_at, first().confirmed_at) == (began_at, timezone.now())


def test_a_base_that_moves_needs_no_read_and_its_conflicts_are_named(babysit, repo, pulls, poll):
    pulls[0].push({"NEWS.md": "Ours.\n"})
    poll()
    repo.commit({"NEWS.md": "Theirs.\n"})
    pulls[0].mergeable = pulls[1].mergeable = "UNKNOWN"
    assert poll() == ["pulls", "branches/main", "Fingerprints"]
    assert "mergeability_unknown" in babysit.reasons(pulls[1])
    pulls[0].mergeable = pulls[1].mergeable = None
    pulls[1].merge_state = "BEHIND"
    assert poll() == ["Fingerprints"]
    assert "NEWS.md" in babysit.reasons(pulls[0])["conflicts"]
    assert ("behind" in babysit.reasons(pulls[1]), first().snapshot.base) == (True, repo.head)


def test_a_workflow_that_ends_shows_at_the_next_poll_and_only_checks_are_read(babysit, pulls, poll):
    pulls[0].check("lint", None)
    assert poll(120) == ["Fingerprints", "SnapshotChecks", "actions/runs"]
    pulls[0].check("lint", "success")
    assert poll() == ["pulls", "actions/runs", "SnapshotChecks", "actions/runs"]
    assert (babysit.state(pulls[0]), poll(120)) == ("ready", ["Fingerprints"])


def test_a_push_between_a_poll_and_its_read_makes_it_a_full_one(pulls, poll):
    pulls[0].check("lint", "failure")
    poll(120, then_read=False)
    pulls[0].push({"README.md": "Later.\n"})
    runner.drain()
    assert (first().head, first().snapshot.checks, first().read_at) == (pulls[0].head, (), timezone.now())


def test_a_comment_between_a_poll_and_its_read_of_the_checks_is_read_too(babysit, pulls, poll):
    pulls[0].check("lint")
    poll(120, then_read=False)
    ADD.raise_on(pulls[0])
    runner.drain()
    assert babysit.outcomes(pulls[0]) == ["pending"]
    assert babysit.state(pulls[0]) != "ready"


def test_an_approval_is_not_ready_beside_a_failure_that_the_glance_missed(babysit, pulls, poll):
    pulls[0].review("sample-person", "", "APPROVED")
    pulls[0].check("lint", "failure")
    assert "Fingerprints" not in poll()
    assert "check_failed" in babysit.reasons(pulls[0])


def test_a_return_to_what_a_poll_saw_is_a_change_from_what_was_read(pulls, poll):
    thread = ADD.raise_on(pulls[0])
    thread.resolved = True
    poll()
    thread.resolved = False
    poll(120, then_read=False)
    thread.resolved = True
    runner.drain()
    thread.resolved = False
    poll(120)
    assert not first().snapshot.threads[0].resolved


def test_one_comment_after_another_reads_only_the_feedback(pulls, poll):
    for claim in (ADD, DOUBLE):
        claim.raise_on(pulls[0])
        assert poll() == ["pulls", "SnapshotFeedback"]


def test_what_a_poll_sees_during_a_read_is_read_after_it(babysit, pulls, poll):
    pulls[0].check("lint")
    poll(120, then_read=False)
    found = reading.fetch(first(), Part.CHECKS)
    ADD.raise_on(pulls[0])
    poll(then_read=False)
    assert reading.store(first(), found)
    assert reading.part_due(first()) is Part.FEEDBACK


def test_a_part_is_not_laid_over_a_full_read_that_ended_meanwhile(clock, pulls, poll):
    pulls[0].check("lint")
    poll(120, then_read=False)
    found = reading.fetch(first(), Part.CHECKS)
    ADD.raise_on(pulls[0])
    refresh.refresh(first())
    assert not reading.store(first(), found)


def test_a_full_read_that_a_part_overtakes_is_made_again(clock, pulls, poll, monkeypatch):
    fetch = reading.fetch

    def slow(pull, part):
        monkeypatch.setattr(reading, "fetch", fetch)
        found = fetch(pull, part)
        ADD.raise_on(pulls[0])
        poll(120)
        return found

    monkeypatch.setattr(reading, "fetch", slow)
    refresh.refresh(first())
    assert (len(first().snapshot.threads), first().read_at) == (1, timezone.now())


def test_a_poll_does_not_undo_a_read_that_began_before_it_and_was_answered_after(
    babysit, clock, repo, pulls, poll, monkeypatch
):
    snapshot = read.snapshot

    def slow(*arguments):
        monkeypatch.setattr(read, "snapshot", snapshot)
        repo.commit({"NEWS.md": ""})
        poll(then_read=False)
        clock(1, poll=False)
        pulls[0].merge_state = "BEHIND"
        return snapshot(*arguments)

    monkeypatch.setattr(read, "snapshot", slow)
    refresh.refresh(first())
    runner.drain()
    assert "behind" in babysit.reasons(pulls[0])


def test_an_older_poll_does_not_undo_a_read_that_found_nothing_new(babysit, clock, pulls, poll):
    pulls[0].merge_state = "BEHIND"
    poll(120)
    pulls[0].merge_state = None
    poll(120, then_read=False)
    earlier = first()
    clock(1, poll=False)
    pulls[0].merge_state = "BEHIND"
    refresh.refresh(first())
    Pull.objects.filter(number=1).update(noticed=earlier.noticed, noticed_at=earlier.noticed_at)
    refresh.catch_up(first())
    assert "behind" in babysit.reasons(pulls[0])


def test_an_outage_after_the_base_moved_is_never_ready(babysit, hub, repo, pulls, poll):
    repo.commit({"NEWS.md": ""})
    poll(then_read=False)
    hub.fail("/api/", times=None)
    poll()
    assert [babysit.state(pull) for pull in pulls] == ["unknown"] * 2


def test_a_persons_refresh_reads_all_whatever_a_poll_has_seen(repo, pulls, poll):
    repo.commit({"NEWS.md": ""})
    poll(then_read=False)
    repo.required_checks = ["deploy"]
    steering.read_now(first())
    runner.drain()
    assert [check.name for check in first().snapshot.rules.checks] == ["deploy"]


def test_the_slow_timer_reads_many_with_one_request_and_alone_only_what_differs(babysit, hub, pulls, poll):
    thread = ADD.raise_on(pulls[1])
    poll()
    thread.comments[0].edit(DOUBLE.comment)
    asked = poll(601)
    assert [line.split()[-1] for line in hub.charged] == ["Fingerprints", "Snapshots", "SnapshotById"]
    assert asked.count("rules/branches/main") == 2
    assert (first().read_at, first().needs_read) == (timezone.now(), False)
    assert babysit.finding(pulls[1], "negative")
    hub.fail("Snapshots", 504)
    assert poll(601).count("SnapshotById") == 2


def test_a_base_that_always_moves_does_not_put_off_the_slow_timer(repo, poll):
    repo.commit({"NEWS.md": ""})
    assert poll(721).count("SnapshotById") == 2


def test_a_secret_alert_outlasts_a_check_that_ends(babysit, pulls, poll):
    pulls[0].comment("gitguardian[bot]", "GitGuardian has uncovered 1 secret: /incidents/7")
    poll()
    alerts = first().snapshot.secret_alerts
    pulls[0].check("lint")
    poll(120)
    assert (len(alerts), first().snapshot.secret_alerts, len(first().snapshot.checks)) == (1, alerts, 2)


def test_a_repository_is_listed_only_when_a_pull_request_that_is_not_known_stirs(babysit, repo, pulls, poll):
    babysit.run("watch", "--repository", repo.name, "--label", "wanted")
    new = repo.open_pull("New", BRANCH)
    assert [*poll(), *poll()].count("OpenPulls") == 1
    ADD.raise_on(pulls[0])
    assert [*poll(), *poll()].count("OpenPulls") == 0
    new.labels = ["wanted"]
    poll()
    poll()
    assert Pull.watched().count() == 3
