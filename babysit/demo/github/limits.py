"""GitHub's hourly quotas, and what a GraphQL query costs by its documented formula."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

import graphql
from graphql import FieldNode, FragmentDefinitionNode, FragmentSpreadNode, InlineFragmentNode

from babysit.demo.github.wire import Json

HOURLY = 5000
MAX_PAGE = 100
MAX_NODES = 500_000


class Quota:
    def __init__(self, resource: str, now: Callable[[], datetime]) -> None:
        self._resource = resource
        self._now = now
        self.reset(HOURLY)

    def reset(self, remaining: int) -> None:
        self.remaining = remaining
        self.resets_at = self._now().replace(microsecond=0) + timedelta(hours=1)

    def spend(self, points: int) -> bool:
        if self._now() >= self.resets_at:
            self.reset(HOURLY)
        if not self.remaining:
            return False
        self.remaining = max(0, self.remaining - points)
        return True

    def headers(self) -> dict[str, str]:
        return {
            "X-RateLimit-Resource": self._resource,
            "X-RateLimit-Limit": str(HOURLY),
            "X-RateLimit-Remaining": str(self.remaining),
            "X-RateLimit-Used": str(HOURLY - self.remaining),
            "X-RateLimit-Reset": str(int(self.resets_at.timestamp())),
        }


class OverLimit(Exception):
    pass


@dataclass(frozen=True)
class _Connection:
    fetches: int  # if every page above it were full
    size: int


def cost(document: graphql.DocumentNode, variables: Json) -> int:
    fragments = {d.name.value: d for d in document.definitions if isinstance(d, FragmentDefinitionNode)}

    def walk(selections: graphql.SelectionSetNode | None, parents: int) -> Iterator[_Connection]:
        for node in selections.selections if selections else ():
            if isinstance(node, FragmentSpreadNode):
                yield from walk(fragments[node.name.value].selection_set, parents)
            elif isinstance(node, InlineFragmentNode):
                yield from walk(node.selection_set, parents)
            elif isinstance(node, FieldNode):
                size = _size(node, variables)
                if _is_connection(node):
                    yield _Connection(parents, size)
                yield from walk(node.selection_set, parents * size)

    operation = graphql.get_operation_ast(document)
    connections = list(walk(operation.selection_set if operation else None, 1))
    if (nodes := sum(each.fetches * each.size for each in connections)) > MAX_NODES:
        raise OverLimit(f"This query requests up to {nodes:,} nodes, over the limit of {MAX_NODES:,}.")
    return max(1, (sum(each.fetches for each in connections) + 50) // 100)


def _is_connection(field: FieldNode) -> bool:
    children = field.selection_set.selections if field.selection_set else ()
    names = {child.name.value for child in children if isinstance(child, FieldNode)}
    return not names.isdisjoint({"nodes", "edges", "pageInfo", "totalCount"})


def _size(field: FieldNode, variables: Json) -> int:
    """How many objects a field can give."""
    given = {a.name.value: graphql.value_from_ast_untyped(a.value, variables) for a in field.arguments or ()}
    if isinstance(ids := given.get("ids"), list):
        size = len(ids)
    elif _is_connection(field):
        size = given.get("first") or given.get("last") or 0
    else:
        return 1
    if not 1 <= size <= MAX_PAGE:
        raise OverLimit(f"`{field.name.value}` must ask for between 1 and {MAX_PAGE} records.")
    return size
