"""A small project with known bugs, and proofs and fixes for them."""

import difflib
from dataclasses import dataclass

BOT = "chatgpt-codex-connector[bot]"
OTHER_BOT = "cursor[bot]"
PERSON = "sample-reviewer"

CALC = """\
def add(a, b):
    total = a - b
    return total


# These gaps keep the functions' patches apart.
#
#


def half(n):
    return n // 2


#
#
#


def double(n):
    return n * 2
"""
MAIN = {"README.md": "A sample.\n"}
BRANCH = {"calc.py": CALC}


def patch(old, new, path="calc.py", text=CALC):
    assert old in text
    return diff(path, text, text.replace(old, new))


def diff(path, before, after):
    old = f"a/{path}" if before else "/dev/null"
    return "".join(difflib.unified_diff(before.splitlines(True), after.splitlines(True), old, f"b/{path}"))


def proof(expression, right, **more):
    source = f"from calc import *\ngot = {expression}\nprint(got)\n"
    source += f"if got != {right}:\n    raise SystemExit('IS_WRONG')\nprint('IS_RIGHT')\n"
    markers = {"fails_with": "IS_WRONG", "passes_with": "IS_RIGHT"}
    # Without -S, whatever is installed beside the machine's Python can take longer to load than all the rest of a run.
    return {"files": {"proof.py": source}, "command": "python3 -S proof.py", **markers, **more}


@dataclass(frozen=True)
class Case:
    comment: str
    line: int
    proof: dict
    message: str = ""
    patch: str = ""

    @property
    def code(self):
        return CALC.splitlines()[self.line - 1]

    def raise_on(self, pull, author=BOT):
        return pull.thread(author, "calc.py", self.line, self.comment)


ADD = Case("`add` subtracts its operands.", 2, proof("add(2, 3)", 5), "Make add add", patch("a - b", "a + b"))
HALF = Case("Halving 3 drops the fraction.", 12, proof("half(3)", 1.5), "Keep the half", patch("n // 2", "n / 2"))
DOUBLE = Case("Twice a negative loses the sign.", 21, proof("double(-2)", -4, flip=patch("n * 2", "abs(n) * 2")))
