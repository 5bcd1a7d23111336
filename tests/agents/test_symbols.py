"""In each sample, `|` marks the lines that must give the symbol, `:` its other lines, and a space the rest."""

import pytest

from babysit.agents.symbols import LONGEST, MARGIN, Symbol, enclosing

SAMPLES = [
    ("a.py", "f", " import os\n \n|@cache\n|@route(\n|    '/')\n|def f():\n|    a = 1\n|\n|    return a\n \n x = 1"),
    ("a.py", "m", " class A:\n     x = 1\n|    @property\n|    async def m(self):\n|        pass\n     y = 2"),
    ("a.py", "f", "|def f():\n|    def inner():\n|        pass\n|    return inner\n x = 1"),
    ("a.py", "A", " x = 1\n|@dataclass\n|class A:\n|    x: int\n:    def m(self):\n:        pass\n y = 1"),
    ("a.py", "größe", " s = 'é😀'\n|def größe():\n|    return '日本語'\n x = 1"),
    ("a.js", "f", " let a;\n|export const f = async (x) => {\n|  return x.map(y => y);\n|};\n let b;"),
    ("a.js", "m", " class A {\n|  m() {\n|    return 1;\n|  }\n }"),
    ("a.js", "load", " const api = {\n|  load: () => {\n|    go();\n|  },\n };"),
    ("a.js", "the statement", " let a;\n|const b = pick(\n|  x => x.id\n|);\n let c;"),
    ("a.ts", "m", " class A {\n   x = 1;\n|  @Get()\n|  m(): number {\n|    return 1;\n|  }\n }"),
    ("a.ts", "f", " class A {\n|  f = <T>(x: T): T => {\n|    return x;\n|  };\n }"),
    ("a.tsx", "View", " let a;\n|const View = ({ a }: Props) => (\n|  <p onClick={() => go()}>é</p>\n|);\n let b;"),
    ("a.go", "M", " package a\n|func (s *S) M() {\n|\tgo func() {\n|\t\tf()\n|\t}()\n|}\n var x = 1"),
    (
        "a.rs",
        "m",
        " impl A {\n     fn k() {}\n|    #[inline]\n:    // why\n|    fn m(&self) {\n|        f();\n|    }\n }",
    ),
    ("a.rs", "A", " use b;\n|#[derive(Debug)]\n|struct A {\n|    x: u8,\n|}\n use c;"),
    (
        "a.ex",
        "f",
        " defmodule A do\n|  def f(0), do: 0\n:  # c\n|  def f(n) when n do\n|    n\n|  end\n   def g, do: 1\n end",
    ),
    ("a.exs", '"adds"', ' defmodule T do\n|  test "adds" do\n|    assert 1\n|  end\n   test "b" do\n   end\n end'),
    ("a.sh", "f", " set -e\n|f() {\n|  echo a\n|}\n f"),
    ("tool", "f", " #!/usr/bin/env python3\n|def f():\n|    pass\n f()"),
    ("a.swift", "m", " struct A {\n   let x = 1\n|  @MainActor\n|  func m() {\n|    f()\n|  }\n }"),
    ("a.swift", "body", ' struct A: View {\n   let x = 1\n|  var body: some View {\n|    Text("a")\n|  }\n }'),
]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(("path", "name", "sample"), SAMPLES, ids=[f"{path}-{name}" for path, name, _ in SAMPLES])
def test_the_symbol_in_each_grammar(path, name, sample, ending):
    rows = dict(enumerate(sample.split("\n"), 1))
    text = "".join(row[1:] + ending for row in rows.values())
    inside = [number for number, row in rows.items() if row[0] != " "]
    for line in (number for number in inside if rows[number][0] == "|"):
        symbol = enclosing(path, text, line)
        assert (symbol.name, symbol.start, symbol.end) == (name, inside[0], inside[-1]), line


def test_a_long_wrapper_counts_as_a_module():
    text = "(function (root) {\n" + "var a;\n" * LONGEST + "function f() {\n  return 1;\n}\n})(this);\n"
    assert enclosing("a.js", text, LONGEST + 3) == Symbol("f", LONGEST + 2, LONGEST + 4, is_function=True)


def test_a_long_function_is_still_one_symbol():
    text = "function f() {\n" + "g(\n  x => x\n);\n" * LONGEST + "}\n"
    assert enclosing("a.js", text, 3) == Symbol("f", 1, 3 * LONGEST + 2, is_function=True)


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("a.py", "def f(:\n    a = (1\n    return a\nx = 1\n", 3),
        ("a.js", "let a;\nfunction f() {\n  if (a) {\n  return 1;\n}\n", 4),
        ("a.rs", "use a;\nfn f() {\n    let = ;\n}\n", 3),
        ("a.py", "a = 1\n\nb = 2\n", 2),
        ("a.py", "\n", 1),
        ("a.yml", "a: 1\nb: 2\n", 1),
        ("tool", "#!/usr/bin/fish\necho a\n", 2),
    ],
)
def test_where_no_symbol_can_be_told_a_short_file_is_read_whole(path, text, line):
    assert enclosing(path, text, line) == Symbol("the file", 1, text.count("\n"))


@pytest.mark.parametrize("path", sorted({path for path, _, _ in SAMPLES}))
def test_an_empty_file(path):
    assert enclosing(path, "", 1) == Symbol("the file", 1, 1)


@pytest.mark.parametrize(("line", "span"), [(1, (1, 1 + MARGIN)), (200, (140, 260)), (400, (400 - MARGIN, 400))])
def test_a_long_file_with_no_grammar_gives_a_margin(line, span):
    assert enclosing("a.txt", "a\n" * 400, line) == Symbol("the surrounding lines", *span)
