"""Running a proof on the layers below its pull request, to learn which has the bug and when that has a fix."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from babysit.environments.workbench import Workbench
from babysit.git import history
from babysit.github.values import Layer, Snapshot
from babysit.proofs import rule, trials
from babysit.proofs.models import Proof, Trace
from babysit.proofs.observing import Says
from babysit.pulls import access
from babysit.text import digest

TRUNK = "trunk"
LAYER = "lower layer"


def basis(snapshot: Snapshot) -> str:
    return digest(snapshot.head, [(layer.number, layer.head, layer.state) for layer in snapshot.stack.below])


@dataclass(frozen=True)
class Tracer:
    bench: Workbench
    proof: Proof
    snapshot: Snapshot

    def trace(self, earlier: Trace | None) -> Trace:
        """Not saved yet. Once a layer has taken the bug up, only that one is looked at."""
        trace = self._followed(earlier) if earlier and earlier.taken_up_as else self._found()
        trace.proof = self.proof
        trace.basis = basis(self.snapshot)
        return trace

    def passes_with(self, commit: str, patch: str) -> bool:
        return self._says(LAYER, commit, patch) is Says.PASSES

    def _found(self) -> Trace:
        if self._says(TRUNK, self._shared_with(self.snapshot.trunk)) is Says.FAILS:
            return Trace()
        for layer, commit in self._parts_of_this_branch():
            if self._says(LAYER, commit) is Says.FAILS:
                trace = Trace(layer=layer.number, layer_url=layer.url, failed_on=commit)
                is_fixed = layer.head != commit and self._says(LAYER, layer.head) is Says.PASSES
                trace.passes_on = self._fixing_commit(commit, layer.head) if is_fixed else ""
                return trace
        return Trace()

    def _parts_of_this_branch(self) -> Iterator[tuple[Layer, str]]:
        """Each layer, as far as this branch has it."""
        seen = {self._shared_with(self.snapshot.trunk)}
        for layer in self.snapshot.stack.below:
            commit = self._shared_with(layer.head)
            if commit not in seen:
                seen.add(commit)
                yield layer, commit

    def _followed(self, earlier: Trace) -> Trace:
        assert earlier.taken_up_as
        trace = Trace(layer=earlier.layer, layer_url=earlier.layer_url, failed_on=earlier.failed_on)
        layer = self.snapshot.stack.lower(earlier.layer)
        its_head = layer.head if layer else earlier.taken_up_as.pull.head
        carrier = self._first_that_passes([its_head])
        if carrier and not layer:  # it was merged, so the fix must come from further down
            carrier = self._first_that_passes([self.snapshot.trunk, *(each.head for each in self.snapshot.stack.below)])
        if carrier:
            passes_on = earlier.passes_on or self._fixing_commit(earlier.failed_on, its_head)
            has_not_helped = self._has(passes_on) or self._has(carrier)
            if has_not_helped:
                return Trace()
            trace.passes_on = passes_on
        if trace.passes_on or (layer and layer.state == "open"):
            trace.taken_up_as = earlier.taken_up_as
        return trace

    def _first_that_passes(self, commits: Iterable[str]) -> str:
        return next((commit for commit in commits if self._says(LAYER, commit) is Says.PASSES), "")

    def _fixing_commit(self, failing: str, passing: str) -> str:
        mirror = self.bench.mirror
        if not history.contains(mirror, passing, failing):  # it was rebased
            return passing
        later = history.commits(mirror, failing, passing, "--first-parent")
        return rule.first_passing(later, partial(trials.trial, self.bench, self.proof), self.proof.timing) or passing

    def _shared_with(self, commit: str) -> str:
        return history.merge_base(access.mirror(self.proof.finding.pull, commit), commit, self.bench.head)

    def _has(self, commit: str) -> bool:
        return self._shared_with(commit) == commit

    def _says(self, label: str, commit: str, patch: str = "") -> Says:
        if not commit:  # no shared history
            return Says.NOTHING
        access.mirror(self.proof.finding.pull, commit)
        trial = partial(trials.trial, self.bench, self.proof)
        return rule.repeat(trial, label, self.proof.timing, commit=commit, patch=patch).says
