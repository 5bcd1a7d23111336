"""A file's functions, in the languages that take a tripwire: which holds a line, and which it became later."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from tree_sitter import Node

from babysit.agents import symbols


class Language(Enum):
    PYTHON = auto()
    JAVASCRIPT = auto()
    GO = auto()
    RUST = auto()


LANGUAGES = {
    "python": Language.PYTHON,
    "javascript": Language.JAVASCRIPT,
    "typescript": Language.JAVASCRIPT,
    "go": Language.GO,
    "rust": Language.RUST,
}
HOLDERS = {*symbols.BINDINGS, "assignment_expression", "export_statement"}  # they make a function callable by name


@dataclass(frozen=True)
class Function:
    source: "SourceFile"
    node: Node
    outer: "Function | None"

    @cached_property
    def name(self) -> str:
        parent = self.node.parent
        assigned = parent.child_by_field_name("left") if parent and parent.type in HOLDERS else None
        return symbols.name_of(self.node) or _text(assigned)

    @property
    def label(self) -> str:
        what = f"`{self.name}`" if self.name else "the function"
        return f"{what} at {self.source.path}:{self.first_line}"

    @property
    def first_line(self) -> int:
        return symbols.span(self.node)[0]

    @property
    def text(self) -> str:
        """With its decorators."""
        first, last = symbols.extent(self._with_decorators)
        return b"\n".join(self.source.content.split(b"\n")[first - 1 : last]).decode(errors="replace")

    @property
    def _with_decorators(self) -> Node:
        parent = self.node.parent
        return parent if parent and parent.type == "decorated_definition" else self.node

    @property
    def body(self) -> Node:
        body = self.node.child_by_field_name("body")
        assert body
        return body

    @property
    def takes_statements(self) -> bool:
        """Rust's `const fn` can do nothing that would be seen from outside."""
        modifiers = (child for child in self.node.children if child.type == "function_modifiers")
        return not any(word.type == "const" for child in modifiers for word in child.children)

    @cached_property
    def lines(self) -> range:
        """Its own, decorators included. An expression shares its first and last with the function around it."""
        parent = self.node.parent
        first, last = symbols.extent(self._with_decorators)
        is_declared = self.node.child_by_field_name("name") is not None
        if self.outer and not is_declared:
            return range(first + 1, last)
        is_held = is_declared or (parent is not None and parent.type in HOLDERS)
        is_part_of_a_line = first == last and not is_held  # such as `x => x.id`
        return range(0) if is_part_of_a_line else range(first, last + 1)

    @cached_property
    def address(self) -> tuple[str, ...]:
        """Its name, and those of the classes, types and functions that it belongs to."""
        names = [_text(self.node.child_by_field_name("receiver"))]
        node = self.node.parent
        while node:
            names += [_text(node.child_by_field_name(field)) for field in ("name", "type", "trait")]
            node = node.parent
        return (self.name, *filter(None, names))


@dataclass(frozen=True)
class SourceFile:
    path: str
    content: bytes

    @property
    def language(self) -> Language | None:
        return LANGUAGES.get(self._grammar.partition(".")[0])

    @cached_property
    def root(self) -> Node:
        return symbols.parse(self._grammar, self.content)

    @cached_property
    def functions(self) -> list[Function]:
        """Each comes before those inside it."""
        return list(self._walk()) if self.language else []

    def holding(self, first: int, last: int) -> list[Function]:
        """The innermost function of each of these lines."""
        innermost = {line: each for each in self.functions for line in each.lines if first <= line <= last}
        return list(dict.fromkeys(innermost.values()))

    def successor(self, earlier: Function) -> Function | None:
        """The one of the same name. Failing that, the one that kept most of its lines."""
        namesakes = [each for each in self.functions if each.name and each.address == earlier.address]
        if len(namesakes) == 1:
            return namesakes[0]
        kept = _kept_lines(earlier, self)
        known = {each.address for each in earlier.source.functions if each.name}
        newcomers = [each for each in self.functions if not each.name or each.address not in known]

        def likeness(function: Function) -> float:
            return len(kept.intersection(function.lines)) / len(kept.union(function.lines))

        inner_first = reversed(namesakes or newcomers)
        likest = max(inner_first, key=likeness, default=None) if kept else None
        return likest if likest and likeness(likest) else None

    @cached_property
    def _grammar(self) -> str:
        return symbols.grammar_of(self.path, self.content.partition(b"\n")[0].decode(errors="replace"))

    def _walk(self) -> Iterator[Function]:
        waiting: list[tuple[Node, Function | None]] = [(self.root, None)]
        while waiting:  # no recursion, since generated code can be nested thousands deep
            node, outer = waiting.pop()
            if node.type in symbols.FUNCTIONS and node.child_by_field_name("body"):
                outer = Function(self, node, outer)
                yield outer
            waiting += [(child, outer) for child in reversed(node.named_children)]


def _kept_lines(function: Function, later: SourceFile) -> set[int]:
    """Where its lines are in the later file, if unchanged or changed one for one."""
    if function.source.content == later.content:
        return set(function.lines)
    before, after = ([row.strip() for row in each.content.split(b"\n")] for each in (function.source, later))
    moved: dict[int, int] = {}
    for _, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if end - start == new_end - new_start:
            moved |= {row + 1: row + 1 + new_start - start for row in range(start, end)}
    return {moved[line] for line in function.lines if line in moved}


def _text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""
