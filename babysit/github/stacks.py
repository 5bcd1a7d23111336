"""Finding the pull requests below and above one. GitHub's own stacks are chains of base branches too."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlencode

from babysit.github import glances, queries
from babysit.github.client import Client, Json
from babysit.github.errors import NotFound, Refused, Unavailable
from babysit.github.parse import dig
from babysit.github.values import Layer, Snapshot

MOST_LAYERS = 20  # on each side
NO_SUCH_FIELD = "doesn't exist on type"


@dataclass(frozen=True)
class Chain:
    client: Client
    snapshot: Snapshot
    default_branch: str  # which is no layer, even with a pull request of its own

    def below(self) -> tuple[Layer, ...]:
        found: list[Layer] = []
        branches = [self.snapshot.base_branch]
        while len(found) < MOST_LAYERS and (parent := self._from(branches[-1])):
            if parent.number == self.snapshot.number or parent.base_branch in (*branches, self.snapshot.head_branch):
                break  # two pull requests can point at each other
            found.insert(0, parent)
            branches.append(parent.base_branch)
        return tuple(found)

    def above(self) -> tuple[Layer, ...]:
        if self.snapshot.from_fork:
            return ()
        found: dict[int, Layer] = {}
        waiting = list(self._onto(self.snapshot.head_branch))
        while waiting and len(found) < MOST_LAYERS:
            layer, is_from_here = waiting.pop(0)
            if layer.number in (*found, self.snapshot.number):
                continue
            found[layer.number] = layer
            if is_from_here:
                waiting[:0] = self._onto(layer.head_branch)
        return tuple(found.values())

    def is_native(self) -> bool:
        try:
            return self.client.graphql(queries.NATIVE_STACK, id=self.snapshot.id)["node"]["stack"] is not None
        except Unavailable as error:
            if NO_SUCH_FIELD in str(error):
                return False
            raise

    def _from(self, branch: str) -> Layer | None:
        """One that has ended counts only while the branch is as it left it."""
        if branch == self.default_branch:
            return None
        owner, _, _ = self.snapshot.repository.partition("/")
        items = self._list(head=f"{owner}:{branch}", state="all")
        layers = [_layer(item) for item in items if self._is_here(item) and dig(item, "head", "ref") == branch]
        if not layers:
            return None
        still_open = [layer for layer in layers if layer.state == "open"]
        if still_open:
            return still_open[0]
        return layers[0] if layers[0].head == glances.tip(self.client, self.snapshot.repository, branch) else None

    def _onto(self, branch: str) -> Iterator[tuple[Layer, bool]]:
        """The oldest first, each with whether its branch is in this repository."""
        if branch == self.default_branch:
            return
        with suppress(NotFound, Refused):  # unlike a parent, a child that is not seen changes no rule
            for item in reversed(self._list(base=branch, state="open")):
                if dig(item, "base", "ref") == branch:
                    yield _layer(item), self._is_here(item)

    def _is_here(self, item: Json) -> bool:
        return bool(dig(item, "head", "repo", "full_name") == self.snapshot.repository)

    def _list(self, **filters: str) -> list[Json]:
        """The newest first."""
        query = urlencode(filters | {"per_page": MOST_LAYERS})
        return list(self.client.rest("GET", f"/repos/{self.snapshot.repository}/pulls?{query}"))


def _layer(item: Json) -> Layer:
    return Layer(
        number=item["number"],
        title=item["title"],
        url=item["html_url"],
        state="merged" if item["merged_at"] else item["state"],
        head=item["head"]["sha"],
        head_branch=item["head"]["ref"],
        base_branch=item["base"]["ref"],
    )
