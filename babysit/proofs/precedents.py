"""What a proof's earlier verdicts can lend to the one on a new head."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from babysit.environments.models import Run
from babysit.environments.workbench import Workbench
from babysit.git import handwritten, history, trees
from babysit.outcomes import Outcome
from babysit.proofs import faults, places, rule
from babysit.proofs.models import Proof, Verdict
from babysit.proofs.observing import Says
from babysit.text import digest

HEAD = "head"
BASE = "base"  # the label of a run on the merge base
AS_THEY_WERE = ("outcome", "flipped", "failed_on", "control", "tripped", "doubt")


@dataclass(frozen=True, kw_only=True)
class Precedent:
    bench: Workbench
    proof: Proof
    claimed: places.Claimed
    delivered: bool
    in_full: bool  # only runs on this head and on its merge base may be lent

    @cached_property
    def verdict(self) -> Verdict | None:
        """One whose other runs rest on nothing that has changed."""
        if self.in_full:
            return None
        on_this_tree = [each for each in self._earlier if each.tree == self._tree]
        for found in (*on_this_tree[-1:], *self._earlier[-1:]):
            is_alike = (found.environment, found.grounds) == (self.bench.environment.key, self._grounds)
            has_lost_its_fix = bool(found.fixed_by) and not self._on_the_branch(found.fixed_by)
            is_overtaken = found.passes and self._failed_since(found)  # then something has fixed it again
            if is_alike and found.outcome != Outcome.UNABLE and not has_lost_its_fix and not is_overtaken:
                return found
        return None

    @property
    def says(self) -> Says | None:
        """What a run on this head must say for that verdict to stand."""
        if not self.verdict:
            return None
        return Says.PASSES if self.verdict.passes else Says.FAILS

    @cached_property
    def run_here(self) -> Run | None:
        """For a full check, the one run that a partial verdict made on this very head. It needs only its repeat."""
        if not self.in_full or not self._earlier or self.proof.fault or self.proof.timing:
            return None
        last = self._earlier[-1]
        if not last.is_partial or (last.head, last.environment) != (self.bench.head, self.bench.environment.key):
            return None
        return last.runs.filter(label=HEAD, commit=self.bench.head).order_by("pk").last()

    @property
    def has_the_same_files(self) -> bool:
        return self.verdict is not None and self.verdict.tree == self._tree

    @property
    def on_base(self) -> Says | None:
        """What the proof said on this merge base, if it has been run there."""
        return Says(self._last_on_base.on_base) if self._last_on_base else None

    def carried(self, observed: str, on_base: str) -> Verdict:
        """For this head, once it is known to agree."""
        earlier = self.verdict
        assert earlier
        origin = earlier.origin or earlier
        return Verdict(
            **{name: getattr(origin, name) for name in AS_THEY_WERE},
            head=self.bench.head,
            origin=origin,
            reason=self._reason(earlier, origin),
            fixed_by=earlier.fixed_by and self._on_the_branch(earlier.fixed_by),
            observed=observed,
            on_base=on_base,
        )

    def completed(self, verdict: Verdict) -> list[Run]:
        """Notes on the verdict what it rests on. Returns the earlier runs that are part of it."""
        verdict.tree = self._tree
        verdict.environment = self.bench.environment.key
        verdict.grounds = self._grounds
        lender = self.verdict if verdict.origin and self.has_the_same_files else verdict.origin
        lent = list(lender.runs.exclude(label=BASE)) if lender else []
        was_repeated = sum(run.label == HEAD for run in self.bench.runs) == 1
        if self.run_here and was_repeated:
            lent.append(self.run_here)
        if verdict.on_base and self._last_on_base:
            lent += self._last_on_base.runs.filter(label=BASE)
        return lent

    def _reason(self, earlier: Verdict, origin: Verdict) -> str:
        if self.has_the_same_files:
            lead = f"The head has the same files as {earlier.head[:7]}, so the proof was not run on it."
        elif self.proof.fault:
            lead = "With the fault, the project's tests end as before on the head."
        else:
            lead = f"The proof still {self.says} on the head."
        there = origin.reason.replace(rule.ON_THE_HEAD, "")
        return f"{lead} Its full check was on {origin.head[:7]}, where {there[0].lower()}{there[1:]}"

    @cached_property
    def _earlier(self) -> Sequence[Verdict]:
        if not self.proof.pk:
            return []
        return list(self.proof.verdicts.select_related("origin").order_by("pk"))

    @cached_property
    def _last_on_base(self) -> Verdict | None:
        if not self._earlier:
            return None
        merge_base = self.proof.finding.pull.head_at(self.bench.head).merge_base
        alike = self.proof.verdicts.filter(environment=self.bench.environment.key).exclude(on_base="")
        return alike.filter(runs__label=BASE, runs__commit=merge_base, runs__stopped="").order_by("pk").last()

    @property
    def _tree(self) -> str:
        return self.bench.mirror.tree(self.bench.head)

    @cached_property
    def _grounds(self) -> str:
        """The code that a control damages, and whether the proof's own patches still fit."""
        proof = self.proof
        target = self.bench.mirror.files(self.bench.head).get(proof.target)
        functions = [(each.source.path, each.address, each.text) for each in self.claimed.wirable]
        is_whole_file = not functions or bool(self.claimed.unwirable)
        return digest(
            self.delivered,
            functions,
            target.blob if target and is_whole_file else bool(target),
            [self._fits(patch) for patch in (proof.flip, proof.patch) if patch],
            proof.fault and faults.applies(self.bench.mirror, self.bench.head, proof.fault),
            proof.fault and self.bench.environment.recipe.suite,
        )

    def _failed_since(self, verdict: Verdict) -> bool:
        return any(each.pk > verdict.pk and each.outcome == Outcome.REPRODUCED for each in self._earlier)

    def _fits(self, patch: str) -> bool:
        try:
            handwritten.applied(self.bench.mirror, self.bench.head, patch)
        except trees.DoesNotApply:
            return False
        return True

    def _on_the_branch(self, commit: str) -> str:
        """The commit, or the one that it became when it was reworded. Empty if there is none."""
        mirror = self.bench.mirror
        pull = self.proof.finding.pull
        if history.contains(mirror, self.bench.head, commit):
            return commit
        if not places.is_available(pull, commit):
            return ""
        commits = pull.head_at(self.bench.head).commits
        return next((each for each in commits if mirror.tree(each) == mirror.tree(commit)), "")
