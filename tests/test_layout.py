"""What the architecture page promises of the source, beyond what mypy and import-linter check."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

from babysit.agents.questions import RoleName
from babysit.console import scope_form
from babysit.console.templatetags.console import OUTCOMES
from babysit.cycle import work
from babysit.outcomes import Outcome
from babysit.readiness.values import Code
from babysit.scope.actions import ActionKind
from babysit.scope.models import WriteKind

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "babysit"
ARCHITECTURE = (ROOT / "docs" / "architecture.md").read_text()
SOURCES = {
    file.relative_to(PACKAGE).as_posix(): file.read_text()
    for file in PACKAGE.rglob("*.py")
    if not {"migrations", "harvest"} & set(file.parts)  # harvest's scripts run in the sandbox
}


@pytest.mark.parametrize(
    ("table", "enum"), [(OUTCOMES, Outcome), (scope_form.WORDS, ActionKind), (work.ROLES, RoleName)]
)
def test_a_table_has_a_row_for_each_member(table, enum):
    assert set(table) == set(enum)


def test_each_role_is_where_it_is_listed():
    assert [work.role_named(name).name for name in RoleName] == list(RoleName)


def test_each_action_has_a_write():
    assert set(ActionKind) - set(WriteKind) == {kind for kind in ActionKind if kind.is_pushed}


@pytest.mark.parametrize(
    ("page", "enum"),
    [("evidence.md", Outcome), ("readiness.md", Code), ("agents.md", RoleName), ("commands.md", RoleName)],
)
def test_the_manual_names_each_member(page, enum):
    text = (ROOT / "docs" / page).read_text()
    assert [member for member in enum if f"`{member}`" not in text] == []


def test_the_architecture_page_names_only_files_that_exist():
    named = set(re.findall(r"`(\w+/[\w/]*(?:\.py)?)`", ARCHITECTURE)) - {".cache/tools"}
    assert len(named) > 30
    assert {
        name for name in named if not any((top / name).exists() for top in (ROOT, PACKAGE, PACKAGE / "environments"))
    } == set()


def test_a_word_of_the_glossary_names_one_class():
    glossary = ARCHITECTURE.partition("## Glossary")[2].partition("\n## ")[0]
    words = set(re.findall(r"(?m)^\| (\w+) \|", glossary)) - {"Snapshot"}  # a value, and the row that stores it
    own = "\n".join(text for name, text in SOURCES.items() if not name.startswith("demo/github/"))
    classes = Counter(re.findall(r"(?m)^class (\w+)", own))
    assert len(words) > 10
    assert [word for word in words if classes[word] > 1] == []


def test_an_import_inside_a_function_says_why_it_is_late():
    unexplained = []
    for name, text in SOURCES.items():
        tree = ast.parse(text)
        for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
            if any(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.walk(function)):
                said = "\n".join(
                    [ast.get_docstring(tree) or "", *text.splitlines()[function.lineno : function.end_lineno]]
                )
                if not re.search(r"(?i)\blate, (for|since)", said):
                    unexplained.append(f"{name}: {function.name}")
    assert unexplained == []


def test_the_lock_is_taken_without_an_advance_only_where_the_page_says():
    takers = {name for name, text in SOURCES.items() if re.search(r"with bookkeeping\(", text)}
    steps = {"cycle/polling.py", "cycle/refresh.py", "cycle/rechecks.py", "scope/outbox.py"}
    steps |= {"cycle/resolving.py", "cycle/stacking.py"}  # a recheck's result too
    assert takers == {"pulls/changes.py", "worker/rounds.py", "console/edits.py", *steps}
