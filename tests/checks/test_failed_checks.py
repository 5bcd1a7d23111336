import tracemalloc

import pytest

from babysit.checks import cutting
from babysit.checks.keeping import Keeper
from tests.support.sample import ADD, CALC


def log(failure, python="3.11.4", noise=3):
    rows = [
        "##[group]Run pip install",
        *(f"Collecting error-free-{n}" for n in range(noise)),
        "##[group]Run pytest",
        f"platform linux -- Python {python}",
        f"\x1b[31mFAILED\x1b[0m /opt/{python}/{failure}",
        f"=== 1 failed in 0.{len(python)}s ===",
        "##[error]Process completed with exit code 1.",
        "Post job cleanup.",
    ]
    return "\ufeff" + "".join(f"2026-01-15T10:30:45.1234567Z {row}\n" for row in rows)


def kept(log, piece=65_536):
    keeper = Keeper()
    raw = log.encode()
    for start in range(0, len(raw), piece):
        keeper.receive(raw[start : start + piece])
    return keeper.text()


def diagnosed(babysit, pull, verdict):
    pull.check("test", "failure", log=log("test_calc.py::test_add"))
    babysit.watch(pull)
    babysit.submit(babysit.next("diagnose"), {"verdict": verdict, "reason": "See the log."})


def test_a_log_is_cut_to_the_failing_step():
    excerpt = cutting.excerpt(kept(log("a.py token=sample12345", noise=5_000)))
    assert excerpt.splitlines()[0::2] == [
        "##[group]Run pytest",
        "FAILED /opt/3.11.4/a.py token=***",
        "##[error]Process completed with exit code 1.",
    ]


NOISE = f"db: checkpoint complete {'.' * 200}\n" * 10_000
ALARMS = f"db: ERROR: no such role {'.' * 200}\n" * 10_000
FAILURE = "##[group]Run pytest\nFAILED test_naïve\n"
EXIT = "##[error]Process completed with exit code 1.\n"
SURROUNDED = {
    "container logs": f"{FAILURE}{EXIT}Print service container logs: db\n{ALARMS}",
    "a later step that fails": f"{FAILURE}{EXIT}##[group]Run docker logs db\n{ALARMS}{EXIT}",
    "a post step that fails": f"{FAILURE}##[error]It failed\nPost job cleanup.\n{ALARMS}##[error]No cache\n",
    "output with no heading": f"{FAILURE}{EXIT}{ALARMS}##[error]No cache\n",
    "an earlier step": f"##[group]Run make\n{ALARMS}{FAILURE}{EXIT}",
    "its own earlier output": f"##[group]Run pytest\n{ALARMS}FAILED test_naïve\n{EXIT}",
    "its own later output": f"{FAILURE}{NOISE}{EXIT}",
    "its own output on both sides": f"##[group]Run pytest\n{NOISE}FAILED test_naïve\n{NOISE}{EXIT}",
    "its own output after an annotation": f"##[group]Run pytest\n##[error]FAILED test_naïve\n{NOISE}{EXIT}",
    "one endless line": f"{FAILURE}{'.' * 3_000_000}\n{EXIT}{'.' * 3_000_000}",
}


@pytest.mark.parametrize("by", SURROUNDED)
def test_a_failure_is_kept_among_megabytes_of_other_output(by):
    text = kept(SURROUNDED[by])
    excerpt = cutting.excerpt(text).splitlines()
    assert excerpt[0] == "##[group]Run pytest"
    assert any(row.endswith("FAILED test_naïve") for row in excerpt)
    assert excerpt[-1].startswith("##[error]")
    assert "No cache" not in excerpt[-1]
    assert len(text) < 300_000


@pytest.mark.parametrize("piece", [1, 7, 65_536])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_log_may_arrive_in_any_pieces(piece, end):
    given = f"\ufeff2026-01-15T10:30:45.1Z {FAILURE}{EXIT}".replace("\n", end).removesuffix(end)
    assert kept(given, piece) == f"{FAILURE}{EXIT}".strip()


def test_an_empty_log_has_an_empty_excerpt():
    assert cutting.excerpt(kept("")) == ""


def test_the_memory_for_a_log_does_not_grow_with_it():
    keeper = Keeper()
    piece = f"##[group]Run step\n{ALARMS[:60_000]}\n{EXIT}".encode()
    tracemalloc.start()
    try:
        for _ in range(150):
            keeper.receive(piece)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 2_000_000


def test_a_failure_before_megabytes_of_container_logs_is_in_the_diagnosis(babysit, pull):
    pull.check("test", "failure", log=log("test_calc.py::test_add") + ALARMS)
    babysit.watch(pull)
    job = babysit.next("diagnose")
    assert "test_calc.py::test_add" in job["brief"]
    assert "test_calc.py::test_add" in babysit.call(job, "read_log")["text"]


@pytest.mark.both_databases
def test_one_cause_across_a_matrix_is_one_item_and_is_read_at_once(babysit, pull):
    pull.check("slow", None)
    for python in ("3.11.4", "3.12.10"):
        pull.check(f"test ({python})", "failure", log=log("test_calc.py::test_add", python))
    pull.check("lint", "failure", log=log("calc.py: unused import"))
    babysit.watch(pull)
    briefs = [babysit.next("diagnose") for _ in range(3)]
    assert ["test_add" in briefs[0]["brief"], "unused import" in briefs[1]["brief"], briefs[2]] == [
        True,
        True,
        {"job": None},
    ]
    assert "Collecting" in babysit.call(briefs[0], "read_log")["text"]


def test_a_branch_failure_gets_a_fix_with_no_proof_step(babysit, pull, approver):
    diagnosed(babysit, pull, "branch")
    job = babysit.next()
    assert (job["role"], "test_add" in job["brief"], "See the log." in job["brief"]) == ("fix", True, True)
    babysit.submit(job, {"message": ADD.message, "patch": ADD.patch})
    assert approver.scope(pull).ticks == [("Push a commit Unproven", False)]
    approver.approve(pull, everything=True)
    babysit.sync()
    assert (pull.commits()[-1][1], babysit.state(pull)) == (ADD.message, "ready")


def test_a_flaky_check_is_run_again_at_most_three_times(babysit, hub, pull, approver):
    diagnosed(babysit, pull, "flaky")
    approver.scope(pull).press("Grant routine work")
    for _ in range(5):
        babysit.sync()
        pull.check("test", "failure", log=log("test_calc.py::test_add"))
    babysit.sync()
    assert [write.kind for write in hub.writes] == ["rerun"] * 3
    assert "after 3 re-runs" in babysit.reasons(pull)["reruns_spent"]


def test_a_re_run_waits_for_the_rest_of_its_workflow_and_happens_once(babysit, hub, pull, approver):
    pull.check("slow", None)
    diagnosed(babysit, pull, "flaky")
    approver.approve(pull)
    babysit.sync()
    assert hub.writes == []
    pull.check("slow")
    hub.fail("rerun-failed-jobs", how="drop", after=True)
    babysit.sync()
    assert [write.kind for write in hub.writes] == ["rerun"]


def test_a_stale_base_gets_an_update_through_the_scope_table(babysit, hub, pull, repo, approver):
    repo.commit({"README.md": "Mended.\n"}, "Mend the build")
    pull.check("test", "failure", log=log("x"))
    babysit.watch(pull)
    job = babysit.next("diagnose")
    assert "Mend the build" in job["brief"]
    babysit.submit(job, {"verdict": "stale_base", "reason": "Main has the mend."})
    babysit.sync()
    assert hub.writes == []
    approver.approve(pull)
    babysit.sync()
    assert ([write.kind for write in hub.writes], babysit.state(pull)) == (["update_branch"], "ready")


@pytest.mark.parametrize("kind", ["status", "check"])
def test_another_ci_system_is_reported_with_its_summary(babysit, pull, approver, kind):
    if kind == "status":
        pull.status("sample-ci/build", "failure", "3 specs broke")
    else:
        pull.check("sample-ci/build", "failure", app="sample-ci", summary="3 specs broke")
    babysit.watch(pull)
    assert (babysit.reasons(pull)["check_failed"], babysit.next()) == (
        "sample-ci/build failed. 3 specs broke",
        {"job": None},
    )
    assert "Failed checks" in approver.pull(pull).text


def test_a_log_that_has_expired_is_reported(babysit, hub, pull, approver):
    pull.check("test", "failure")
    hub.fail("/logs", status=410, times=None)
    babysit.watch(pull)
    assert "Its log cannot be read" in approver.pull(pull).text


def test_conflicts_are_reported_with_their_files(babysit, pull, repo):
    repo.commit({"calc.py": CALC.replace("add", "plus")}, "Race")
    babysit.watch(pull)
    assert babysit.reasons(pull)["conflicts"] == "It conflicts with main, in calc.py."


def test_failures_that_differ_only_in_a_folder_or_a_number_are_different_causes():
    failures = ["api/test_x.py::test_case[1]", "web/test_x.py::test_case[1]", "api/test_x.py::test_case[7]"]
    assert len({cutting.cause(f"FAILED {failure}") for failure in failures}) == 3
