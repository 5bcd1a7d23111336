"""A shell script's statements and the commands in them, read without running anything."""

import functools
import itertools
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

Words = tuple[str, ...]

PLAIN = ("command", "redirected_statement", "pipeline", "list", "subshell", "negated_command", "test_command")
ASSIGNMENTS = ("variable_assignment", "variable_assignments", "declaration_command", "unset_command")
LONGEST = 200_000  # characters


@dataclass(frozen=True)
class Statement:
    text: str
    calls: tuple[Words, ...]  # each command in it at any depth, without its variables and redirections
    assigns: bool = False  # it only sets variables
    is_block: bool = False  # such as an `if` or a loop
    in_background: bool = False


@functools.lru_cache(maxsize=1024)
def statements(script: str) -> tuple[Statement, ...]:
    """The two sides of `&&` count as two, since CI stops at a failure anyway."""
    root = Parser(Language(tree_sitter_bash.language())).parse(script[:LONGEST].encode()).root_node
    found = (part for node in root.named_children if node.type != "comment" for part in _parts(node))
    return tuple(
        Statement(
            text=_text(node) + redirection,
            calls=tuple(filter(None, map(_words, _commands(node)))),
            assigns=node.type in ASSIGNMENTS,
            is_block=node.type not in PLAIN + ASSIGNMENTS,
            in_background=node.next_sibling is not None and node.next_sibling.type == "&",
        )
        for node, redirection in found
    )


def option_values(words: Words, *names: str) -> list[str]:
    """What follows each of these options, after a space or an equals sign."""
    spaced = [word for before, word in itertools.pairwise(words) if before in names]
    return spaced + [word.partition("=")[2] for word in words if "=" in word and word.partition("=")[0] in names]


def operands(words: Words, valued: tuple[str, ...] = ()) -> Words:
    """The words that are neither options nor the values of the `valued` ones."""
    pairs = zip(("", *words), words, strict=False)
    return tuple(word for before, word in pairs if not word.startswith("-") and before not in valued)


def from_first_operand(words: Words, valued: tuple[str, ...] = ()) -> Words:
    """What a program such as `env` or `npx` goes on to run."""
    while words and words[0].startswith("-"):
        words = words[2 if words[0] in valued else 1 :]
    return words


def _parts(node: Node) -> list[tuple[Node, str]]:
    """Each with its redirection, which the grammar gives to a whole list and the shell to its last command."""
    body = node.child_by_field_name("body") if node.type == "redirected_statement" else None
    if body and body.type == "list":
        *first, (last, _) = _parts(body)
        return [*first, (last, _text(node).removeprefix(_text(body)))]
    parts: list[Node] = []
    while node.type == "list" and node.child_count == 3 and node.children[1].type == "&&":
        parts.insert(0, node.children[2])
        node = node.children[0]
    return [(part, "") for part in (node, *parts)]


def _commands(top: Node) -> Iterator[Node]:
    pending = [top]
    while pending:
        node = pending.pop()
        if node.type == "command":
            yield node
        pending += reversed(node.named_children)


def _words(command: Node) -> Words:
    nodes = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
    return tuple(_unquoted(_text(node)) for node in nodes)


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
