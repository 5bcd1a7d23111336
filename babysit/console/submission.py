"""What the browser sends of one pull request's table: its fields, and what each showed when the page was made."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.http import QueryDict

from babysit.scope.actions import Action
from babysit.text import digest, storable

SHORT = 8  # digits of a digest that only tells versions apart. A grant goes by the whole one


class Shown(NamedTuple):
    """What a field was when the page was made. It travels with the form."""

    version: str = ""  # for an action's text, the action's digest
    value: str = ""  # its digest
    title: str = ""

    def __str__(self) -> str:
        return " ".join(self)


class Offer(NamedTuple):
    """A checkbox as the page was made."""

    version: str
    ticked: bool


@dataclass(frozen=True)
class Submission:
    pull: int  # one form can hold the tables of several
    data: QueryDict

    @cached_property
    def ticked(self) -> set[str]:
        """Digests."""
        prefix = f"{self.pull}:"
        return {value.removeprefix(prefix) for value in self.data.getlist("action") if value.startswith(prefix)}

    @cached_property
    def offers(self) -> dict[str, Offer]:
        """By the action's name. A browser sends nothing of an unticked box, so the page lists its boxes."""
        words = storable(self.data.get(f"offered-{self.pull}", "")).split()
        parts = (word.partition(".") for word in words)
        return {f"{self.pull}-{key}": Offer(rest[:SHORT], rest.endswith("+")) for key, _, rest in parts}

    @cached_property
    def shown(self) -> dict[str, Shown]:
        """By the field's name."""
        texts = {f"text-{self.pull}-{name}": shown for name, shown in self._under("shown").items()}
        return self._under("was") | texts

    @cached_property
    def read(self) -> set[str]:
        """The kept wordings that the page knew of, each as `short` gives it."""
        return set(self.data.getlist("read"))

    def value(self, name: str) -> str | None:
        """None for a field that was not on the page."""
        typed = self.data.get(name)
        return None if typed is None else as_typed(storable(typed))

    def is_edited(self, name: str) -> bool:
        value = self.value(name)
        return value is not None and digest(value) != self.shown.get(name, Shown()).value

    def _under(self, word: str) -> dict[str, Shown]:
        prefix = f"{word}-{self.pull}-"
        ours = {key: storable(str(value)) for key, value in self.data.items() if key.startswith(prefix)}
        return {key.removeprefix(prefix): Shown(*value.split(" ", 2)) for key, value in ours.items()}


def name_of(pull: int, action: Action) -> str:
    """The same for every version of the action."""
    return f"{pull}-{digest(action.key)[:12]}"


def version_of(action: Action) -> str:
    return action.digest[:SHORT]


def offer(name: str, action: Action, *, ticked: bool) -> str:
    """One word of what `Submission.offers` reads."""
    _, _, key = name.partition("-")
    return f"{key}.{version_of(action)}{'+' if ticked else ''}"


def short(text: str) -> str:
    return digest(text)[:SHORT]


def as_typed(text: str) -> str:
    """A browser sends CRLF whatever it was given."""
    return text.replace("\r\n", "\n").strip()
