"""A pull request's stack, as its pages show it."""

from dataclasses import dataclass

from babysit.github.values import Layer
from babysit.pulls.models import Pull


@dataclass(frozen=True, kw_only=True)
class Shown:
    layer: Layer
    url: str  # its page here if it has one, or else on GitHub
    is_this: bool
    note: str


def layers_of(pull: Pull) -> list[Shown]:
    layers = pull.snapshot.layers if pull.head else ()
    if not layers:
        return []
    numbers = {layer.head_branch: layer.number for layer in layers}
    known = {each.number: each for each in pull.repository.pulls.filter(number__in=[each.number for each in layers])}
    shown: list[Shown] = []
    for layer in layers:
        ours = known.get(layer.number)
        notes = []
        if shown and layer.base_branch != shown[-1].layer.head_branch:  # the stack forks
            notes.append(f"on #{numbers[layer.base_branch]}")
        if layer.state != "open":
            notes.append(layer.state)
        elif not (ours and ours.watching):
            notes.append("not watched")
        url = ours.get_absolute_url() if ours else layer.url
        shown.append(Shown(layer=layer, url=url, is_this=layer.number == pull.number, note=", ".join(notes)))
    return shown
