"""The symbol that encloses a line: what must be read before the line may be cited."""

import importlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from tree_sitter import Language, Node, Parser

from babysit.text import lines

GRAMMARS = {
    "python.language": ".py .pyi",
    "javascript.language": ".js .jsx .mjs .cjs",
    "typescript.language_typescript": ".ts .mts .cts",
    "typescript.language_tsx": ".tsx",
    "go.language": ".go",
    "rust.language": ".rs",
    "elixir.language": ".ex .exs",
    "bash.language": ".sh .bash",
    "swift.language": ".swift",
}
FUNCTIONS = {
    *("function_definition", "function_declaration", "function_expression", "function_item", "func_literal"),
    *("generator_function", "generator_function_declaration", "arrow_function"),
    *("method_definition", "method_declaration", "init_declaration", "deinit_declaration"),
    *("computed_property", "subscript_declaration"),
}
INTERPRETERS = {"python": ".py", "node": ".js", "elixir": ".exs", "bash": ".sh", "dash": ".sh", "sh": ".sh"}
ATTRIBUTES = {"decorator", "attribute_item"}  # they stand before what they belong to, as its siblings
BINDINGS = {"variable_declarator", "public_field_definition", "field_definition", "pair", "property_declaration"}
ELIXIR_FUNCTIONS = {b"def", b"defp", b"defmacro", b"defmacrop", b"test", b"property", b"setup", b"setup_all"}
LONGEST = 300  # lines; past this an outer function is a module in all but name, as a UMD wrapper is
MARGIN = 60  # lines on each side, in a long file with no grammar


@dataclass(frozen=True)
class Symbol:
    name: str
    start: int
    end: int
    is_function: bool = False


def enclosing(path: str, text: str, line: int) -> Symbol:
    """The outermost function around the line, else its top-level statement or class.

    With no grammar for the file, or broken syntax there: all of a short file, or a margin around the line.
    """
    rows = lines(text)
    around = _nodes_around(path, text, line, rows[line - 1])
    functions = [node for node in around if _is_function(node)]
    node = _outermost_short(functions or around)
    if node is None and functions:
        node = functions[-1]  # all are long, so the innermost
    if node and not node.has_error:  # the parser only guesses where broken code ends
        unnamed = "a function" if functions else "the statement"
        return Symbol(name_of(node) or unnamed, *extent(node), is_function=bool(functions))
    if len(rows) <= LONGEST:
        return Symbol("the file", 1, len(rows))
    return Symbol("the surrounding lines", max(1, line - MARGIN), min(len(rows), line + MARGIN))


def _outermost_short(nodes: list[Node]) -> Node | None:
    return next((node for node in nodes if _length(node) <= LONGEST), None)


def parse(grammar: str, content: bytes) -> Node:
    module, _, function = grammar.partition(".")
    language = Language(getattr(importlib.import_module(f"tree_sitter_{module}"), function)())
    return Parser(language).parse(content).root_node


def _nodes_around(path: str, text: str, line: int, row: str) -> list[Node]:
    """Outermost first, without the root. Empty where the file cannot be parsed."""
    grammar = grammar_of(path, text)
    if not grammar:
        return []
    root = parse(grammar, text.encode())
    found: list[Node] = []
    encoded = row.encode()  # the parser counts columns in bytes
    first_column = len(encoded) - len(encoded.lstrip())
    last_column = max(len(encoded.rstrip()) - 1, 0)
    # Both ends, since `const f = () => {` starts outside the function that it opens.
    for column in (first_column, last_column):
        node = root.descendant_for_point_range((line - 1, column), (line - 1, column))
        while node and node.parent:
            found.append(node)
            node = node.parent
    if root.is_error or any(node.is_error for node in found):
        return []
    return sorted(map(_subject, found), key=lambda node: node.start_byte - node.end_byte)


def _subject(node: Node) -> Node:
    """What a decorator or an attribute belongs to; any other node is its own subject."""
    if node.type == "decorated_definition":
        return node.children[-1]
    subject = node
    while node.type in ATTRIBUTES and _is_preamble(subject) and subject.next_named_sibling:
        subject = subject.next_named_sibling
    return subject


def _is_preamble(node: Node) -> bool:
    return node.type in ATTRIBUTES or node.type.endswith("comment")


def grammar_of(path: str, text: str) -> str:
    suffix = PurePosixPath(path).suffix
    first = text.partition("\n")[0]
    if not suffix and first.startswith("#!"):
        suffix = next((INTERPRETERS[word] for word in re.findall("[a-z]+", first) if word in INTERPRETERS), "")
    return next((grammar for grammar, suffixes in GRAMMARS.items() if suffix in suffixes.split()), "")


def _is_function(node: Node) -> bool:
    """Not a nameless one on a single line, such as `x => x.id`, which means nothing without its caller."""
    if _elixir_name(node):
        return True
    if node.type not in FUNCTIONS:
        return False
    return _length(node) > 1 or bool(name_of(node))


def name_of(node: Node) -> str:
    """Its own name, or that of the variable or field that holds it."""
    holders = [node, node.parent] if node.parent and node.parent.type in BINDINGS else [node]
    names = (holder.child_by_field_name(field) for holder in holders for field in ("name", "key"))
    return _elixir_name(node) or _text(next(filter(None, names), None))


def _elixir_name(node: Node) -> str:
    """Elixir defines a function with an ordinary call, whose arguments start with the name."""
    called = node.child_by_field_name("target") if node.type == "call" else None
    if not called or called.text not in ELIXIR_FUNCTIONS:
        return ""
    arguments = next((child for child in node.children if child.type == "arguments"), None)
    name = re.match(r'"[^"\n]*"|[\w?!]+', _text(arguments))
    return name[0] if name else _text(called)


def extent(node: Node) -> tuple[int, int]:
    """With its decorators, and with the other clauses of an Elixir function."""
    first = node
    last = node
    name = _elixir_name(node)
    for sibling in _siblings(node, "prev_named_sibling"):
        if sibling.type in ATTRIBUTES or (name and _elixir_name(sibling) == name):
            first = sibling
        elif not _is_between_clauses(sibling):
            break
    if not name:
        return span(first)[0], span(node)[1]
    for sibling in _siblings(node, "next_named_sibling"):
        if _elixir_name(sibling) == name:
            last = sibling
        elif not _is_between_clauses(sibling):
            break
    start = span(first)[0]
    end = span(last)[1]
    return span(node) if end - start >= LONGEST else (start, end)


def _siblings(node: Node, direction: str) -> Iterator[Node]:
    sibling = getattr(node, direction)
    while sibling:
        yield sibling
        sibling = getattr(sibling, direction)


def _is_between_clauses(node: Node) -> bool:
    return node.type.endswith("comment") or _text(node).startswith("@impl")


def _text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def span(node: Node) -> tuple[int, int]:
    """Its first and last line, counted from 1."""
    start_row, _ = node.start_point
    end_row, end_column = node.end_point
    first = start_row + 1
    last = end_row + 1 if end_column else end_row  # ending in column 0, it has nothing on that row
    return first, max(first, last)


def _length(node: Node) -> int:
    start, end = span(node)
    return end - start + 1
