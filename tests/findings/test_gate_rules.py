"""The gates over values. `test_gates` meets them as an agent does."""

import pytest

from babysit.agents.symbols import Symbol
from babysit.findings import gates
from babysit.findings.packs.values import Rule
from tests.support.sample import CALC

RULES = {
    "fault": Rule(severity="major", text="A fault."),
    "valid": Rule(severity="minor", text="Sound code.", valid=True),
    "style": Rule(severity="minor", text="A matter of style.", style=True),
}


def cited(line=2, code="total = a - b", read=(1, 2, 3)):
    return gates.Cited("calc.py", line, code, CALC, Symbol("add", 1, 3), read)


def objects(objections, words):
    """With these words, or not at all if there are none."""
    return [words in objection for objection in objections] == ([True] if words else [])


@pytest.mark.parametrize(
    ("citation", "objection"),
    [
        ({}, ""),
        ({"code": "  total  =  a - b\n"}, ""),
        ({"code": "total = a"}, ""),
        ({"code": "total = a - b\nreturn total"}, ""),
        ({"line": 6, "code": "# These gaps", "read": [6]}, ""),
        ({"line": 7, "code": "#", "read": [7]}, ""),
        ({"code": "a - b"}, "Copy it exactly."),
        ({"code": " "}, "Copy it exactly."),
        ({"code": "total = a * b"}, "Copy it exactly."),
        ({"line": 3}, "That code is on line 2."),
        ({"read": [1, 3]}, "calc.py:2 was not read in this job"),
        ({"code": "total = a - b\nreturn total", "read": [2]}, "calc.py:2 was not read in this job"),
    ],
)
def test_a_quote_is_on_its_line_and_was_read(citation, objection):
    assert objects(gates.echo(cited(**citation)), objection)


@pytest.mark.parametrize(("read", "objection"), [((1, 2, 3), ""), ((1, 2), "add, lines 1 to 3"), ((2, 3), "Anchor")])
def test_the_whole_enclosing_symbol_was_read(read, objection):
    assert objects(gates.anchor(cited(read=read)), objection)


@pytest.mark.parametrize(("citations", "artifacts", "objection"), [(1, 0, ""), (0, 1, ""), (0, 0, "Evidence")])
def test_a_verdict_rests_on_a_citation_or_a_tools_output(citations, artifacts, objection):
    assert objects(gates.evidence([cited()] * citations, artifacts), objection)


@pytest.mark.parametrize(
    ("is_fault", "severity", "rule", "objection"),
    [
        (True, "minor", "", ""),
        (True, "major", "fault", ""),
        (False, "", "", ""),
        (False, "", "valid", ""),
        (True, "", "", "give critical, major or minor"),
        (True, "", "fault", "give critical, major or minor"),
        (True, "minor", "fault", "fault is major, not minor"),
        (True, "minor", "valid", "describes sound code"),
        (False, "", "unknown", "not a rule of the packs that fit"),
    ],
)
def test_a_fault_has_a_severity_that_agrees_with_its_rule(is_fault, severity, rule, objection):
    rating = gates.Rating(path="calc.py", is_fault=is_fault, severity=severity, rule=rule)
    assert objects(gates.severity(rating, RULES), objection)


@pytest.mark.parametrize(
    ("is_fault", "rule", "objection"), [(True, "style", "a matter of style"), (False, "style", ""), (True, "fault", "")]
)
def test_only_a_fault_of_style_needs_backing(is_fault, rule, objection):
    assert objects(gates.style(gates.Rating(path="calc.py", is_fault=is_fault, rule=rule), RULES, [], []), objection)
