"""GitHub's `${{ }}` expressions, as far as they can be known without a run."""

import ast
import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from babysit.environments.folder import table
from babysit.environments.workflows import documents

EMBEDDED = re.compile(r"\$\{\{(.*?)\}\}", re.DOTALL)
TOKEN = re.compile(r"'(?:[^']|'')*'|\d[\d.]*|\.?[A-Za-z_][\w-]*|&&|\|\||[=!<>]=|\S")
SECRET = re.compile(r"\bsecrets\s*[.\[)]|\bgithub\.token\b")
# Python's own parser then gives the same precedence: `~` binds as tightly as GitHub's `!`.
OPERATORS = {"&&": "and", "||": "or", "!": "~"}
CONSTANTS = {"true": True, "false": False, "null": ""}
COMPLETE = ("matrix", "env", "inputs")  # where a missing name is empty, and not unknown
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "always": lambda: True,
    "success": lambda: True,
    "failure": lambda: False,
    "cancelled": lambda: False,
    "startswith": lambda whole, part: _folded(whole).startswith(_folded(part)),
    "endswith": lambda whole, part: _folded(whole).endswith(_folded(part)),
    "contains": lambda whole, part: _folded(part) in (map(_folded, whole) if type(whole) is list else _folded(whole)),
    "format": lambda text, *values: re.sub(r"\{(\d+)\}", lambda found: as_text(values[int(found[1])]), text),
    "fromjson": lambda text: json.loads(as_text(text), parse_float=str, parse_int=str),
}

Context = Mapping[str, Any]


class Unknown(Exception):
    """Only a run on GitHub would tell."""


class Secret(Unknown):
    pass


Variables = Mapping[str, str | Unknown]


def filled(text: str, context: Context) -> str:
    """Raises Unknown."""
    return EMBEDDED.sub(lambda found: as_text(evaluate(found[1], context)), text)


def value_of(given: object, context: Context) -> Any:
    """As `filled`, but a lone expression may give a list or a table."""
    if not isinstance(given, str):
        return given
    lone = EMBEDDED.fullmatch(given.strip())
    return evaluate(lone[1], context) if lone and "}}" not in lone[1] else filled(given, context)


def table_of(given: object, context: Context) -> Variables:
    """Each value filled in, or the reason why it cannot be."""
    found: dict[str, str | Unknown] = {}
    for name, value in table(given).items():
        try:
            found[name] = filled(documents.text(value), context)
        except Unknown as unknown:
            found[name] = unknown
    return found


def known(variables: Variables) -> dict[str, str]:
    return {name: value for name, value in variables.items() if isinstance(value, str)}


def may_hold(condition: object, context: Context) -> bool:
    """An `if`. What is unknown, such as whether a cache was missed, is taken to hold."""
    if not isinstance(condition, str) or not condition.strip():
        return True
    try:
        return is_true(evaluate(EMBEDDED.sub(r"(\1)", condition), context))
    except Unknown:
        return True


def evaluate(expression: str, context: Context) -> Any:
    if SECRET.search(expression):
        raise Secret
    try:
        source = " ".join(map(_in_python, TOKEN.findall(expression)))
        return _value(ast.parse(source, mode="eval").body, context)
    except (SyntaxError, ValueError, TypeError, LookupError, RecursionError, MemoryError) as error:
        raise Unknown from error


def as_text(value: object) -> str:
    if isinstance(value, list | dict):
        raise Unknown
    return str(value).lower() if isinstance(value, bool) else str(value)


def is_true(value: object) -> bool:
    return value not in (False, "", "false", "0")  # the YAML is read with every value as a text


def _in_python(token: str) -> str:
    if token.startswith("'"):
        return repr(token[1:-1].replace("''", "'"))
    if token[0].isdigit():
        return repr(token)
    if token.startswith(".") and len(token) > 1:
        return f"[{token[1:]!r}]"
    return f"_{token.lower().replace('-', '_')}" if token[0].isalpha() else OPERATORS.get(token, token)


def _value(node: ast.expr, context: Context) -> Any:
    match node:
        case ast.Constant(value=value):
            return value
        case ast.Name(id=name):
            return {**context, **CONSTANTS}[name[1:]]
        case ast.Subscript(value=holder, slice=key):
            found = _member(_value(holder, context), _value(key, context), _root(holder) in COMPLETE)
            if isinstance(found, Unknown):
                raise found
            return found
        case ast.UnaryOp(op=ast.Invert(), operand=operand):
            return not is_true(_value(operand, context))
        case ast.BoolOp(op=operator, values=operands):
            return _first_deciding(operands, isinstance(operator, ast.Or), context)
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as operator], comparators=[right]):
            equal = _folded(_value(left, context)) == _folded(_value(right, context))
            return equal == isinstance(operator, ast.Eq)
        case ast.Call(func=ast.Name(id=name), args=arguments):
            return FUNCTIONS[name[1:]](*(_value(each, context) for each in arguments))
    raise Unknown


def _first_deciding(operands: list[ast.expr], decisive: bool, context: Context) -> Any:
    """`unknown && false` is false all the same."""
    unknown = None
    for operand in operands:
        try:
            value = _value(operand, context)
        except (Unknown, LookupError) as error:
            unknown = error
            continue
        if is_true(value) == decisive:
            return value
    if unknown:
        raise unknown
    return value


def _member(holder: object, key: str, may_be_missing: bool) -> Any:
    if isinstance(holder, list):
        return holder[int(key)]
    members = {name.lower(): value for name, value in holder.items()} if isinstance(holder, dict) else {}
    return members.get(key.lower(), "") if may_be_missing else members[key.lower()]


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Subscript):
        node = node.value
    return node.id[1:] if isinstance(node, ast.Name) else ""


def _folded(value: object) -> str:
    return as_text(value).lower()
