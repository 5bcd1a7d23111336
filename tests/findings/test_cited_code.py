"""Whether cited code is still as it was."""

import pytest

from babysit.findings.citations import stands

HALF = "def half(n):\n    print(n)\n"
CITED = {"path": "calc.py", "line": 12, "start": 11, "source": HALF.rstrip()}


@pytest.mark.parametrize(
    ("source", "is_as_it_was"),
    [
        (HALF, True),
        (f"import sys\n\n\n{HALF}\n\ndef other():\n    pass\n", True),
        (HALF.replace("\n", "\r\n"), True),
        (f"{HALF}    return n\n\n\n{HALF}", True),
        (f"{HALF}    return n\n", False),
        (f"@cache\n{HALF}", False),
        (HALF.replace("print(n)", "print(n + 1)"), False),
        ("", False),
    ],
)
def test_a_function_may_move_but_not_change_or_grow(source, is_as_it_was):
    assert stands(CITED, source) is is_as_it_was
