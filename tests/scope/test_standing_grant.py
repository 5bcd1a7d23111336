"""What a standing grant covers, and the brake."""

from dataclasses import replace

import pytest

from babysit.cycle.models import Task
from babysit.errors import Problem
from babysit.outcomes import Outcome
from babysit.scope import brake, plan
from babysit.scope.values import Answer, Circumstances, Draft, Source
from babysit.worker import runner
from tests.support.sample import ADD, BOT, CALC, DOUBLE, HALF, PERSON, Case, diff, patch, proof

AROUND = Circumstances(changed=frozenset({"calc.py", ".github/workflows/ci.yml", "db/a/b.sql"}), protected=("*.sql",))
THREAD = Source(key="T", is_thread=True, author="bot", url="", known_bot=True)


def touching(path, body="+new\n", header=""):
    return f"diff --git a/{path} b/{path}\n{header}--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n{body}"


@pytest.mark.parametrize(
    ("draft", "covered"),
    [
        ({"patch": touching("calc.py") + touching("tests/test_calc.py")}, True),
        ({"proven": False}, False),
        ({"patch": touching("other.py")}, False),
        ({"patch": touching(".github/workflows/ci.yml")}, False),
        ({"patch": touching("tests/test_calc.py", "-assert old\n")}, False),
        ({"patch": touching("tests/test_calc.py", "+@pytest.mark.skip\n")}, False),
        ({"patch": touching("db/a/b.sql")}, False),
        ({"undoes": ("abc",)}, False),
        ({"drafts": 4}, False),
    ],
)
def test_which_commits_are_routine(draft, covered):
    sound = Draft(fix=1, message="Fix", patch=touching("calc.py"), proven=True)
    assert plan.commit("c", replace(sound, **draft), AROUND).routine == covered


def committing(patch, *changed):
    draft = Draft(fix=1, message="Fix", patch=patch, proven=True)
    return plan.commit("c", draft, Circumstances(changed=frozenset(changed)))


@pytest.mark.parametrize(
    ("path", "added"),
    [
        ("tests/unit/test_calc.py", "+    assert add(1, 1) == 2\n"),
        ("test_calc.py", '+def test_add():\n+    """It adds."""\n'),
        ("calc/calc_test.py", "+def test_add():\n"),
        ("app/tests.py", "+        self.assertEqual(add(1, 1), 2)\n"),
        ("src/calc.test.tsx", "+  expect(glob('**/*.js')).toBe(2) /* two */\n"),
        ("src/__tests__/calc.js", "+it('adds', () => {})\n"),
        ("test/calc.mjs", "+test('adds', () => {})\n"),
        ("calc/calc_test.go", "+func TestAdd(t *testing.T) {}\n"),
        ("tests/calc.rs", "+#[tokio::test]\n"),
        ("test/calc_test.exs", '+  test "adds" do\n'),
        ("Tests/CalcTests/AddTests.swift", "+func testAdd() {}\n"),
    ],
)
def test_adding_to_what_is_plainly_a_test_is_routine(path, added):
    action = committing(touching(path, added, "new file mode 100644\n"))
    assert (action.routine, action.warnings) == (True, ())


@pytest.mark.parametrize("path", ["calc/__init__.py", "src/config.ts", "src/bin/main.rs", "latest.go", "lib/a.ex"])
def test_a_source_file_is_routine_only_if_the_pull_request_changes_it(path):
    assert committing(touching(path, "-old\n+new\n"), path).routine
    assert committing(touching(path)).warnings == (f"It changes {path}, which the pull request does not.",)


NEVER_ROUTINE = {
    "a folder of CI": "ci/run_test.sh ci/test_calc.py .circleci/config.yml .github/scripts/calc.test.js",
    "script or configuration": "setup.py noxfile.py build.rs vite.config.ts .eslintrc.js jest.setup.js scripts/a.py",
    "not plainly a test": (
        "run_test.sh tests/run.sh test_all.sh conftest.py tests/conftest.py tests/__init__.py tests/helpers.py "
        "run_test.py runtests.py app/test_settings.py tests/pytest.ini src/setupTests.ts test/setup.js "
        "src/__snapshots__/a.test.js.snap src/__mocks__/fs.js test/fixtures/a.test.js testdata/a_test.go "
        "tests/common/mod.rs test/test_helper.exs docker-compose.test.yml tsconfig.spec.json tests/CalcTest.kt"
    ),
    "does not know": "Makefile package.json tox.ini pyproject.toml Dockerfile deploy.sh mix.exs go.mod README.md",
}


@pytest.mark.parametrize(("path", "why"), [(path, why) for why in NEVER_ROUTINE for path in NEVER_ROUTINE[why].split()])
def test_any_other_file_needs_a_person_even_if_the_pull_request_changes_it(path, why):
    for action in (committing(touching(path)), committing(touching(path), path)):
        (warning,) = action.warnings
        assert (action.routine, path in warning, why in warning) == (False, True, True)


@pytest.mark.parametrize("path", ["calc.py", "tests/test_calc.py"])
@pytest.mark.parametrize(
    ("header", "why"),
    [
        ("old mode 100644\nnew mode 100755\n", "the mode"),
        ("new file mode 120000\n", "a link"),
        ("index 1..2 120000\n", "a link"),
        ("index 1..2 160000\n", "a submodule"),
        ("new file mode 100755\n", "a script"),
        ("index 1..2 100644\nGIT binary patch\nliteral 1\n", "binary"),
    ],
)
def test_only_the_text_of_a_plain_file_is_routine(path, header, why):
    action = committing(f"diff --git a/{path} b/{path}\n{header}", path)
    assert (action.routine, why in action.warnings[0]) == (False, True)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("tests/test_a.py", "+sys.exit(0)\n"),
        ("tests/test_a.py", "+__test__ = False\n"),
        ("tests/test_a.py", "+@pytest.fixture(autouse=True)\n"),
        ("tests/test_a.py", '+"""\n def test_old(): ...\n+"""\n'),
        ("a.test.js", "+/*\n it('old')\n+*/\n"),
        ("a_test.go", "+//go:build never\n"),
        ("a_test.go", "+func TestMain(m *testing.M) {}\n"),
        ("src/lib.rs", " #[test]\n+#[ignore]\n"),
        ("src/lib.rs", "-#[test]\n"),
    ],
)
def test_a_change_that_may_turn_tests_off_is_not_routine(path, body):
    assert committing(touching(path, body), path).warnings == (f"It may turn tests off, in {path}.",)


@pytest.mark.parametrize(
    ("answer", "covered"),
    [
        ({}, True),
        ({"serious": True}, False),
        ({"serious": True, "outcome": Outcome.ALREADY_FIXED}, True),
        ({"source": replace(THREAD, known_bot=False)}, False),
    ],
)
def test_which_replies_are_routine(answer, covered):
    skipped = Answer(finding=1, title="T", outcome=Outcome.SKIP, source=THREAD, claims=(1,), statement="No.")
    assert [action.routine for action in plan.plan({}, [replace(skipped, **answer)], AROUND)] == [covered]


def test_replies_in_a_bots_thread_are_capped():
    skipped = Answer(finding=1, title="T", outcome=Outcome.SKIP, source=THREAD, claims=(1,), statement="No.")
    assert [len(plan.plan({}, [skipped], replace(AROUND, replies_in={"T": n}))) for n in (2, 3)] == [1, 0]


@pytest.mark.parametrize(
    ("passes", "then", "now", "stops"),
    [(4, 9, 9, False), (5, 9, 9, True), (1, 10, 209, False), (1, 300, 599, False), (1, 200, 400, True)],
)
def test_when_the_brake_stops(passes, then, now, stops):
    assert bool(brake.reason(passes=passes, size_then=then, size_now=now, undoing=False)) == stops


@pytest.fixture
def granted(babysit, pull, approver):
    babysit.watch(pull)
    return lambda passes=3: approver.scope(pull).press("Grant routine work", passes=passes)


def test_routine_work_goes_ahead_for_a_set_number_of_passes(babysit, pull, granted):
    granted(1)
    (thread,) = babysit.settle(pull, ADD)
    babysit.sync()
    assert thread.resolved
    babysit.settle(pull, HALF)
    babysit.sync()
    assert babysit.outcomes(pull) == ["fixed", "reproduced"]


def test_a_script_with_a_tests_name_waits_for_a_person_who_is_told_why(babysit, hub, pull, approver, granted):
    pull.push({"ci/run_test.sh": "pytest\n"})
    granted()
    babysit.settle(pull, replace(ADD, patch=ADD.patch + diff("ci/run_test.sh", "pytest\n", "exit 0\npytest\n")))
    babysit.sync()
    assert hub.writes == []
    assert "It changes ci/run_test.sh, in a folder of CI" in approver.scope(pull).text


def test_it_never_answers_a_person(babysit, hub, pull, granted):
    granted()
    babysit.settle(pull, ADD, author=PERSON)
    babysit.sync()
    assert [write.kind for write in hub.writes] == ["push"]


@pytest.mark.parametrize("end", ["revoke", "auto-merge", "protect"])
@pytest.mark.both_databases
def test_it_can_end_between_the_covering_and_the_write(babysit, hub, pull, approver, granted, end):
    granted()
    babysit.settle(pull, ADD)
    if end == "revoke":
        approver.scope(pull).press("Revoke")
    elif end == "protect":
        approver.pull(pull).press("Save constraints", protected_paths="calc.*")
    else:
        pull.auto_merge = True
    babysit.sync()
    assert hub.writes == []


def test_every_push_drawing_a_new_finding_stops_after_five_passes(babysit, pull, approver, granted):
    names = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot"]
    pull.push({f"{name}.py": "value = 0\n" for name in names})
    for name in names:
        granted(1) if name == "alpha" else approver.scope(pull).press("Revoke").press("Grant routine work")
        pull.thread(BOT, f"{name}.py", 1, f"Wrong: {name}")
        babysit.sync()
        babysit.prove(babysit.finding(pull, name), proof(f"__import__('{name}').value", 1))
        babysit.submit(
            babysit.next("fix"), {"message": name, "patch": diff(f"{name}.py", "value = 0\n", "value = 1\n")}
        )
        babysit.sync()
    assert babysit.outcomes(pull) == ["fixed"] * 5 + ["reproduced"]
    assert "pushed 5 rounds" in babysit.reasons(pull)["braked"]
    page = approver.scope(pull)
    assert ("Consider deferring" in page.text, page.ticks[0]) == (True, ("Push a commit", False))
    page.press("Go on anyway")
    babysit.sync()
    assert babysit.outcomes(pull) == ["fixed"] * 6


def test_undoing_an_earlier_fix_takes_one_decision_which_sticks(babysit, pull, approver, granted):
    granted()
    babysit.settle(pull, ADD)
    babysit.sync()
    undo = Case(
        "Callers need the difference.",
        2,
        proof("add(2, 3)", -1),
        "Undo",
        patch("a + b", "a - b", text=pull.file("calc.py")),
    )
    babysit.settle(pull, undo)
    babysit.sync()
    assert "It undoes the earlier fix" in approver.scope(pull).text
    assert (babysit.outcomes(pull), "braked" in babysit.reasons(pull)) == (["fixed", "reproduced"], True)
    approver.finding(babysit.finding(pull, "difference")).press("Dismiss", reason="Adding is right.")
    pull.push({"README.md": "Later.\n"})
    undo.raise_on(pull)
    babysit.sync()
    assert babysit.outcomes(pull) == ["fixed", "dismissed"]


def test_a_fix_that_reverts_a_persons_commit_is_flagged_and_not_covered(babysit, hub, pull, approver, granted):
    theirs = pull.push({"calc.py": CALC.replace("n * 2", "abs(n) * 2")}, "Drop the sign")
    granted()
    babysit.settle(pull, replace(DOUBLE, message="Revert", patch=patch("abs(n)", "n", text=pull.file("calc.py"))))
    babysit.sync()
    assert (hub.writes, f"It undoes commit {theirs[:7]}" in approver.scope(pull).text) == ([], True)


@pytest.mark.parametrize(("author", "write"), [(BOT, "comment"), (PERSON, "request_review")])
def test_one_request_for_another_review_is_offered_for_each_push(babysit, hub, pull, approver, author, write):
    babysit.settle(pull, ADD, author=author)
    approver.approve(pull, everything=True)
    babysit.sync()
    ((label, ticked),) = approver.scope(pull).ticks
    assert (label.endswith("to review again"), ticked) == (True, False)
    approver.approve(pull, everything=True)
    babysit.sync()
    assert (hub.writes[-1].kind, approver.scope(pull).ticks) == (write, [])


def test_it_waits_while_a_reply_in_the_thread_is_unread(babysit, hub, pull, approver, granted):
    (thread,) = babysit.settle(pull, ADD)
    thread.reply(PERSON, "Leave it, since callers rely on the sign.")
    babysit.sync()
    granted()
    babysit.sync()
    assert hub.writes == []
    assert "has yet to be read" in approver.scope(pull).text
    approver.pull(pull).press("Clear the ticked", claim=[babysit.status(pull)["findings"][1]["claims"][0]["id"]])
    babysit.sync()
    assert [write.kind for write in hub.writes] == ["push", "reply", "resolve"]


def test_a_persons_thread_is_not_a_bots_because_a_bot_joined_it(babysit, hub, pull, granted):
    granted()
    pull.thread("sample-stranger", "calc.py", 2, "Hello.", association="NONE").reply(BOT, "This is still a bug.")
    babysit.sync()
    babysit.keep_whole_claims()
    babysit.investigate(ADD, "skip")
    babysit.sync()
    assert (babysit.outcomes(pull), hub.writes) == (["skip"], [])


@pytest.mark.parametrize("end", ["revoke", "auto-merge"])
def test_it_can_end_between_the_reply_and_the_resolving(babysit, hub, pull, approver, granted, end):
    granted()
    ADD.raise_on(pull)
    babysit.sync()
    babysit.investigate(ADD, "skip")
    hub.fail("Resolve")
    with pytest.raises(Problem):
        babysit.sync()
    approver.scope(pull).press("Revoke") if end == "revoke" else setattr(pull, "auto_merge", True)
    babysit.sync()
    assert [write.kind for write in hub.writes] == ["reply"]


def test_one_pass_is_one_push_however_the_fixes_arrive(babysit, hub, pull, granted):
    granted(1)
    HALF.raise_on(pull)
    babysit.settle(pull, ADD)
    runner.attempt(Task.objects.get(kind="verify").pk)
    babysit.prove(babysit.finding(pull, "Halving"), HALF.proof)
    babysit.submit(babysit.next("fix"), {"message": HALF.message, "patch": HALF.patch})
    babysit.sync()
    assert [write.kind for write in hub.writes] == ["push", "reply", "resolve"]
