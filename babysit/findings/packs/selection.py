"""The packs for a job: the built-in ones and the repository's own, as far as they fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from babysit.errors import Problem
from babysit.findings.packs import detection
from babysit.findings.packs.values import Pack, Rule, built_in, parse
from babysit.git.mirror import Mirror
from babysit.pulls import access
from babysit.pulls.models import Pull

OWN = PurePosixPath(".babysit/packs")
LARGEST = 30_000  # characters of one pack, since all of it may go into a brief


@dataclass(frozen=True)
class Selection:
    packs: Sequence[Pack]
    left_out: Sequence[str]  # the repository's unusable packs, each with the reason

    @property
    def rules(self) -> dict[str, Rule]:
        return {name: rule for pack in self.packs for name, rule in pack.rules()}


def for_paths(pull: Pull, head: str, paths: Sequence[str]) -> Selection:
    trunk = pull.snapshot.trunk  # a pull request does not get to write the rules that it is judged by
    mirror = access.mirror(pull, head, trunk)
    packs, left_out = _available(mirror, trunk)
    fitting = detection.fitting(packs, paths, mirror.files(head), lambda path: _manifest(mirror, head, path))
    return Selection(fitting, left_out)


def _available(mirror: Mirror, trunk: str) -> tuple[list[Pack], list[str]]:
    packs = list(built_in())
    left_out = []
    for path in mirror.files(trunk):
        if path.endswith(".toml") and PurePosixPath(path).parent == OWN:
            try:
                packs.append(_own(mirror.read_text(trunk, path), packs))
            except Problem as problem:
                left_out.append(f"{path}: {problem}")
    return packs, left_out


def _own(text: str, others: Sequence[Pack]) -> Pack:
    if len(text) > LARGEST:
        raise Problem(f"It has {len(text):,} characters; the limit is {LARGEST:,}. Split it.")
    pack = parse(text)
    if any(other.name == pack.name for other in others):
        raise Problem(f"There is a pack named {pack.name} already. Choose another name.")
    return pack


def _manifest(mirror: Mirror, head: str, path: str) -> str:
    try:
        return mirror.read_text(head, path)
    except Problem:
        return ""  # a link, a binary or an oversized file marks nothing
