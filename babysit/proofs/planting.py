"""A tripwire's statement in each language, and where it goes. It depends on no name that the file could have taken."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from string import Template
from typing import assert_never

from tree_sitter import Node

from babysit.proofs.functions import Function, Language, SourceFile

Insertion = tuple[int, str]  # a text, and the byte that it goes before

# `posix`, since tests replace `open` and much of `os`.
PYTHON = Template("""\
import posix, sys
frame = sys._getframe()
while frame and not (frame.f_code.co_name == '<module>' and frame.f_globals.get('__name__')):
    frame = frame.f_back
by_proof = frame and frame.f_code.co_filename.endswith(tuple($own_files))
while frame and not frame.f_code.co_filename.startswith('<frozen importlib'):
    frame = frame.f_back
if (by_proof or not frame) and posix.access('$signal', posix.F_OK):
    posix.write(posix.open('$signal', posix.O_WRONLY | posix.O_APPEND), b'$number\\n')
    if posix.access('$raises', posix.F_OK):
        raise type('Tripwire', (Exception,), {})('$name')
    posix._exit($status)
""")
# Under Node's loader, the stack shows whose top level is running. Under any other, the file's last line says that
# it is loaded. A signal ends it, since test runners replace `process.exit`, and in a worker that ends only the thread.
JAVASCRIPT = Template("""\
const host = globalThis.process;
const fs = host?.getBuiltinModule?.('fs') ?? host?.mainModule?.require('fs');
if (!fs?.existsSync('$signal')) return;
const limit = Error.stackTraceLimit;
Error.stackTraceLimit = Infinity;
const frames = String(new Error().stack).split('\\n');
Error.stackTraceLimit = limit;
const isLoader = (frame) => frame?.includes('node:internal/modules/');
const top = frames.find((frame, index) => !frame.includes('node:') && isLoader(frames[index + 1]));
const entry = fs.existsSync(host.argv[1] ?? '') ? [fs.realpathSync(host.argv[1])] : [];
if (top ? ![...$own_files, ...entry].some((file) => top.includes(file + ':')) : !globalThis.$symbol) return;
fs.appendFileSync('$signal', '$number\\n');
if (fs.existsSync('$raises')) throw new Error('$name');
host.kill(host.pid, 'SIGKILL');
""")
GO_IMPORTS = Template('; import (${name}os "os"; ${name}runtime "runtime")')
GO = Template("""
func $symbol(number string) {
	for depth := 0; ; depth++ {
		counter, _, _, found := ${name}runtime.Caller(depth)
		if !found {
			break
		}
		if ${name}runtime.FuncForPC(counter).Name() == "runtime.doInit" {
			return
		}
	}
	file, err := ${name}os.OpenFile("$signal", ${name}os.O_WRONLY|${name}os.O_APPEND, 0)
	if err != nil {
		return
	}
	file.WriteString(number + "\\n")
	if _, err := ${name}os.Stat("$raises"); err == nil {
		panic("$name")
	}
	${name}os.Exit($status)
}
""")
# `extern crate` reaches the standard library from a `no_std` crate too. Cargo sets that variable for build scripts.
RUST = Template("""\
{ extern crate std as $name;
if $name::path::Path::new("$signal").exists() && $name::env::var_os("CARGO_CFG_TARGET_OS").is_none() {
let _ = $name::fs::OpenOptions::new().append(true).open("$signal")
.and_then(|mut ${name}file| $name::io::Write::write_all(&mut ${name}file, b"$number\\n"));
if $name::path::Path::new("$raises").exists() { $name::panic!("$name"); }
$name::process::exit($status); } }""")
STATUS = 97


@dataclass(frozen=True, kw_only=True)
class Wire:
    name: str  # an identifier that nobody could have guessed
    own_files: Sequence[str]

    @property
    def signal(self) -> str:
        # Not under $TMPDIR: the path is compiled in, and a test may clear its environment.
        return f"/tmp/{self.name}"

    @property
    def raises(self) -> str:
        """While this file exists too, the statement raises an error and does not end the process."""
        return f"{self.signal}.raises"

    def fill(self, template: Template, number: int) -> str:
        return template.substitute(
            name=self.name,
            signal=self.signal,
            raises=self.raises,
            number=number,
            symbol=self.symbol(number),
            own_files=json.dumps([f"/{path}" for path in self.own_files], ensure_ascii=False),
            status=STATUS,
        )

    def symbol(self, number: int) -> str:
        return f"{self.name}n{number}"


def planted(source: SourceFile, functions: Mapping[int, Function], wire: Wire) -> bytes:
    """The file with a statement in each of these, by its number. Every byte that was there stays."""
    insertions = [each for number, function in functions.items() for each in _insertions(function, wire, number)]
    if source.language is Language.GO:
        clauses = (child for child in source.root.children if child.type == "package_clause")
        insertions += [(clause.end_byte, wire.fill(GO_IMPORTS, 0)) for clause in clauses]
    content = source.content
    # At the file's end, a bracket closes before new lines begin.
    insertions.sort(key=lambda insertion: (insertion[0], insertion[1].startswith("\n")))
    for place, text in reversed(insertions):
        content = content[:place] + text.encode() + content[place:]
    return content


def _insertions(function: Function, wire: Wire, number: int) -> Iterator[Insertion]:
    language = function.source.language
    end = len(function.source.content)
    assert language
    match language:
        case Language.PYTHON:
            yield _in_python(function, f'__import__("builtins").exec({wire.fill(PYTHON, number)!a}, {{}})')
        case Language.JAVASCRIPT:
            # As a string, the code is hidden from type checkers, bundlers and instrumenters.
            yield from _in_javascript(
                function.body, f"globalThis.Function({json.dumps(wire.fill(JAVASCRIPT, number))})()"
            )
            yield end, f'\n;globalThis.Function("globalThis.{wire.symbol(number)} = true")();\n'
        case Language.GO:
            yield function.body.start_byte + 1, f'{wire.symbol(number)}("{number}");'
            yield end, wire.fill(GO, number)
        case Language.RUST:
            yield _in_rust(function.body, wire.fill(RUST, number).replace("\n", " "))
        case _:
            assert_never(language)


def _in_python(function: Function, statement: str) -> Insertion:
    """After the docstring, which code may read."""
    first = next(iter(_statements(function.body)), function.body)
    if _is_expression_of(first, "string", "concatenated_string"):
        return first.end_byte, f"; {statement}"
    lead = function.source.content[: first.start_byte].rpartition(b"\n")[2]
    if lead.strip():
        return first.start_byte, f"{statement}; "
    return first.start_byte, f"{statement}\n{lead.decode()}"


def _in_javascript(body: Node, call: str) -> Iterator[Insertion]:
    """After the directives, and after a call of `super` that comes first."""
    if body.type != "statement_block":
        yield body.start_byte, f"({call}, "
        yield body.end_byte, ")"
        return
    place = body.start_byte + 1
    for statement in _statements(body):
        calls = statement.named_children[0].children if _is_expression_of(statement, "call_expression") else []
        calls_super = bool(calls) and calls[0].type == "super"
        if not (calls_super or _is_expression_of(statement, "string")):
            break
        place = statement.named_children[0].end_byte
    yield place, f";{call};"


def _in_rust(body: Node, statement: str) -> Insertion:
    """After the attributes and the documentation that belong to the function from inside."""
    inner = [
        child
        for child in body.named_children
        if child.type == "inner_attribute_item" or child.child_by_field_name("inner")
    ]
    return (inner[-1].end_byte if inner else body.start_byte + 1), f"{statement};"


def _statements(body: Node) -> list[Node]:
    return [child for child in body.named_children if not child.is_extra]


def _is_expression_of(statement: Node, *types: str) -> bool:
    parts = _statements(statement)
    return statement.type == "expression_statement" and len(parts) == 1 and parts[0].type in types
