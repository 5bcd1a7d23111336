"""Which function a claim lies in, what becomes of it, and where its tripwire goes."""

import ast
import re

import pytest

from babysit.proofs.functions import SourceFile
from babysit.proofs.tripwire import Tripwire

PYTHON = """\
LIMIT = 3
@cached
def outer(rows):
    def inner(row):
        return row
    return sorted(rows, key=lambda row: row.id)
class Cart:
    size = 0
    async def total(self): return 1
"""
SCRIPT = """\
const ids = rows.map((row) => row.id);
exports.add = (a, b) => a + b;
function load(rows) {
  rows.forEach((row) => {
    keep(row);
  });
  const first = (row) => row[0];
}
app.get('/', function (request) {
  answer(request);
});
"""


def source(path, text):
    return SourceFile(path, text.encode())


@pytest.mark.parametrize(
    ("path", "text", "starts"),
    [
        ("a.py", PYTHON, [None, 3, 3, 4, 4, 3, None, None, 9]),
        ("a.py", "\ufeff" + PYTHON.replace("\n", "\r\n"), [None, 3, 3, 4, 4, 3, None, None, 9]),
        ("a.js", SCRIPT, [None, 2, 3, 3, 4, 3, 3, 3, 9, 9, 9]),
        ("a.ts", "function f(a: string): void;\nfunction f(a: any) {}\n", [None, 2]),
        ("a.go", "package a\nfunc (c Cart) Total() int {\n\treturn 1\n}\n", [None, 2, 2, 2]),
        ("a.rs", "const N: u8 = 1;\n#[inline]\nfn f() {\n}\n", [None, 3, 3, 3]),
        ("a.sh", "f() {\n  true\n}\n", [None, None, None]),
        ("tool", "#!/usr/bin/env python3\ndef f(): pass\n", [None, 2]),
    ],
)
def test_the_function_of_each_line(path, text, starts):
    held = [source(path, text).holding(line, line) for line in range(1, len(starts) + 1)]
    assert [int(each[0].label.rpartition(":")[2]) if each else None for each in held] == starts


def test_a_range_holds_each_function_that_it_touches():
    assert [function.name for function in source("a.py", PYTHON).holding(6, 9)] == ["outer", "total"]


ONE = "def one():\n    first = 1\n    return first\n"
TWO = "def two():\n    second = 2\n    return second\n"
METHOD = "class {}:\n    def run(self):\n        pass\n"


@pytest.mark.parametrize(
    ("before", "after", "label"),
    [
        (ONE + TWO, TWO + ONE, "`one` at a.py:4"),
        (ONE, "\n\ndef one(*rows):\n    return 0\n", "`one` at a.py:3"),
        (ONE + TWO, "\n" + TWO + ONE.replace("one", "uno"), None),
        (ONE + TWO, ONE.replace("one", "uno") + TWO, "`uno` at a.py:1"),
        (ONE + TWO, TWO, None),
        (ONE, "", None),
        (METHOD.format("A"), METHOD.format("B") + METHOD.format("A"), "`run` at a.py:5"),
    ],
)
def test_a_function_is_followed_to_a_later_commit(before, after, label):
    (earlier,) = source("a.py", before).holding(2, 2)
    later = source("a.py", after).successor(earlier)
    assert (later and later.label) == label


def test_a_nameless_function_is_not_taken_for_the_one_around_it():
    (earlier,) = source("a.js", SCRIPT).holding(5, 5)
    assert source("a.js", "\n" + SCRIPT).successor(earlier).label == "the function at a.js:5"


def planted(path, text):
    return Tripwire(source(path, text).functions).files()[path]


@pytest.mark.parametrize(
    "text",
    [
        "def f(): return 1",
        'def f(): "Says."',
        'def f():\n    # First.\n    """Says."""  # Then.\n    if f: pass\n',
        "def f():\n\t# First.\n\tif f:\n\t\tyield\n",
        "async def f(\n    é,\n):\n    @g\n    def h(): global a; a = 1\n",
        "\ufeffdef f():\r\n    for a in f: pass\r\n",
    ],
)
def test_python_gets_its_statement_first_and_keeps_its_docstring(text):
    (before,) = ast.parse(text.encode()).body
    (after,) = ast.parse(planted("a.py", text)).body
    docstring = ast.get_docstring(before)
    assert (ast.get_docstring(after), len(after.body)) == (docstring, len(before.body) + 1)
    assert "tripwire" in ast.unparse(after.body[1 if docstring else 0])


@pytest.mark.parametrize(
    ("path", "marked"),
    [
        ("a.js", "function* f() {@ yield 1 }"),
        ("a.js", "function f() { // First.\r\n 'use strict'@\r\n return 1 }"),
        ("a.js", "const f = async (a) => @({ a })"),
        ("a.js", "const f = (a) => @(b) => @a + b"),
        ("a.ts", "class A extends B { x = 1; constructor(private y: number) { super(y)@; this.x = 2 } }"),
        ("a.tsx", "export default () => @<p>Hello</p>"),
        ("a.go", "package a // The one.\nfunc F[T any]() {@ go func() {@}() }"),
        ("a.rs", "async fn f() -> u8 { #![allow(unused)]@ 1 }"),
        ("a.rs", "fn f() {\n    //! Says.\n@}"),
    ],
)
def test_where_the_statement_goes(path, marked):
    content = planted(path, marked.replace("@", ""))
    assert not SourceFile(path, content).root.has_error
    start = r'(?:[;(]globalThis\.Function|tripwire\w+\("|\{ extern).*?'
    assert re.search(
        start.join(map(re.escape, marked.removeprefix("package a").split("@")[:-1])) + start, content.decode()
    )


def test_a_const_fn_takes_no_statement():
    functions = source("a.rs", "pub const fn f() {}\npub unsafe fn g() {}\n").functions
    assert [function.takes_statements for function in functions] == [False, True]
