"""The warnings on a commit."""

import pytest

from babysit.scope import risks
from babysit.scope.values import Circumstances, Draft

REWRITES = "It changes or deletes existing lines of the test file {}."
SILENCES = "It may turn tests off, in {}."
SUPPORT = "It changes {}, which is not plainly a test, and may change what the tests do."
WORKFLOW = "It changes the workflow file {}."


def warnings(path, body="@@ -1 +1 @@\n+new\n", undoes=(), **around):
    draft = Draft(fix=1, message="Fix", patch=f"diff --git a/{path} b/{path}\n{body}", proven=True, undoes=undoes)
    return list(risks.about(draft, Circumstances(changed=frozenset({path}), **around)))


@pytest.mark.parametrize(
    ("path", "line", "warning"),
    [
        ("calc.py", "-return", ""),
        ("calc.py", "+return", ""),
        (".github/workflows/ci.yml", "+on: push", WORKFLOW),
        (".github/actions/setup/action.yml", "+runs:", WORKFLOW),
        (".github/CODEOWNERS", "+*", "It changes {}, in a folder of CI or another tool."),
        ("tests/test_calc.py", "+assert add(2, 3) == 5", ""),
        ("tests/test_calc.py", "+    return total", ""),
        ("tests/test_calc.py", "-assert old", REWRITES),
        ("tests/test_calc.py", "+@pytest.mark.xfail", SILENCES),
        ("tests/test_calc.py", "+    return", SILENCES),
        ("conftest.py", "+collect_ignore = ['a']", SUPPORT),
        ("calc.test.js", "+it.only('adds', adds)", SILENCES),
        ("calc.test.js", "+xit('adds', adds)", SILENCES),
        ("tests/calc.rs", "+#[test] #[ignore]", SILENCES),
        ("test/calc_test.exs", "+@tag :skip", SILENCES),
    ],
)
def test_which_changes_are_warned_of(path, line, warning):
    assert warnings(path, f"@@ -1 +1 @@\n{line}\n") == ([warning.format(path)] if warning else [])


def test_deleting_an_empty_test_file_is_warned_of():
    assert warnings("tests/test_empty.py", "deleted file mode 100644\n") == [REWRITES.format("tests/test_empty.py")]


@pytest.mark.parametrize(
    ("glob", "path", "protected"),
    [
        ("*.sql", "db/a/b.sql", True),
        ("migrations", "app/migrations/0001.py", True),
        ("./db/", "db/a/b.sql", True),
        ("/db", "db/b.sql", True),
        ("db/**/*.sql", "db/b.sql", True),
        ("db/**/*.sql", "db/a/b.sql", True),
        ("db", "mydb/b.sql", False),
        ("*.sql", "b.sqlite", False),
    ],
)
def test_what_a_protected_path_covers(glob, path, protected):
    expected = warnings(path) + [f"It changes {path}, which is protected."] * protected
    assert warnings(path, protected=(glob,)) == expected


def test_an_undone_commit_is_named_as_babysits_or_another():
    assert warnings("calc.py", undoes=("a" * 40, "b" * 40), own_commits=frozenset({"a" * 40})) == [
        "It undoes the earlier fix aaaaaaa.",
        "It undoes commit bbbbbbb.",
    ]
