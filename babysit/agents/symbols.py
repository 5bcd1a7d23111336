"""The symbol that encloses a line: what must be read before the line may be cited."""

import importlib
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
}
ELIXIR_FUNCTIONS = {b"def", b"defp", b"defmacro", b"defmacrop", b"test", b"setup"}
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

    With no grammar for the file: all of a short file, or a margin around the line.
    """
    rows = lines(text)
    around = _nodes_around(path, text, line, rows[line - 1])
    if functions := [node for node in around if _is_function(node)]:
        node = next((node for node in functions if _length(node) <= LONGEST), functions[-1])
        whole = node.parent if node.parent and node.parent.type == "decorated_definition" else node
        return Symbol(_name(node) or "a function", *_span(whole), is_function=True)
    if statement := next((node for node in around if _length(node) <= LONGEST), None):
        return Symbol(_name(statement) or "the statement", *_span(statement))
    if len(rows) <= LONGEST:
        return Symbol("the file", 1, len(rows))
    return Symbol("the surrounding lines", max(1, line - MARGIN), min(len(rows), line + MARGIN))


def _nodes_around(path: str, text: str, line: int, row: str) -> list[Node]:
    """Outermost first, without the root. None where the file cannot be parsed."""
    if not (grammar := _grammar(path, text)):
        return []
    module, _, function = grammar.partition(".")
    language = Language(getattr(importlib.import_module(f"tree_sitter_{module}"), function)())
    root = Parser(language).parse(text.encode()).root_node
    found: list[Node] = []
    # Both ends, since `const f = () => {` starts outside the function that it opens.
    for column in (len(row.encode()) - len(row.encode().lstrip()), max(len(row.encode().rstrip()) - 1, 0)):
        node = root.descendant_for_point_range((line - 1, column), (line - 1, column))
        while node and node.parent:
            found.append(node)
            node = node.parent
    found += [child for node in found if node.type == "decorated_definition" for child in node.children]
    return [] if any(node.is_error for node in found) else sorted(found, key=lambda n: n.start_byte - n.end_byte)


def _grammar(path: str, text: str) -> str:
    suffix, first = PurePosixPath(path).suffix, text.partition("\n")[0]
    if not suffix and first.startswith("#!"):
        suffix = ".py" if "python" in first else ".js" if "node" in first else ".sh" if "sh" in first else ""
    return next((grammar for grammar, suffixes in GRAMMARS.items() if suffix in suffixes.split()), "")


def _is_function(node: Node) -> bool:
    called = node.child_by_field_name("target") if node.type == "call" else None
    return node.type in FUNCTIONS or (called is not None and called.text in ELIXIR_FUNCTIONS)


def _name(node: Node) -> str:
    name = node.child_by_field_name("name")
    if not name and node.parent and node.parent.type == "variable_declarator":
        name = node.parent.child_by_field_name("name")
    return name.text.decode(errors="replace") if name and name.text else ""


def _span(node: Node) -> tuple[int, int]:
    (first, _), (last, column) = node.start_point, node.end_point
    return first + 1, max(first + 1, last + bool(column))


def _length(node: Node) -> int:
    start, end = _span(node)
    return end - start + 1
