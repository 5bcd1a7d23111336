"""The base branch as values: it moves, clashes with the head, and may be a lower layer that has a bug."""

import contextlib
from dataclasses import replace
from types import SimpleNamespace

from babysit.agents import origins
from babysit.cycle import stacking
from babysit.git import history
from babysit.github import values as github
from babysit.merges import checking, resolve, sides
from babysit.merges.models import Merge
from babysit.merges.resolved import Resolved
from babysit.proofs.observing import Says
from babysit.proofs.tracing import Tracer

TRUNK = "0" * 40
INHERITED = "rounding"  # the bug that the base has too
PARENT = 7


class Base:
    def __init__(self, world):
        self.world = world
        self.fork = self.tip = world.commit(TRUNK, frozenset())
        self.lower = None  # the finding in the parent that takes a bug up
        self.is_a_layer = False

    def move(self, *, clashes, mends):
        before = self.world.commits[self.tip]
        done = before.done | {INHERITED} if mends else before.done
        self.tip = self.world.commit(self.tip, done, clashes=before.clashes + clashes)
        if self.is_a_layer:
            self.lower.pull.head = self.tip
            self.lower.pull.save()

    def merged_into(self, head, base, **more):
        ours, theirs = self.world.commits[head], self.world.commits[base]
        return self.world.commit(head, ours.done | theirs.done, clashes=theirs.clashes, merged=base, **more)

    def conflicts(self, base, head):
        return ["calc.py"] if self.world.commits[base].clashes > self.world.commits[head].clashes else []

    def shown_in(self, snapshot):
        mergeable = "CONFLICTING" if self.conflicts(self.tip, snapshot.head) else "MERGEABLE"
        snapshot = replace(snapshot, base=self.tip, mergeable=mergeable)
        if not self.is_a_layer:
            return snapshot
        url = f"https://example.com/pull/{PARENT}"
        parent = github.Layer(
            number=PARENT, title="Below", url=url, head=self.tip, head_branch="below", base_branch="main"
        )
        return replace(snapshot, base_branch="below", stack=github.Stack(below=(parent,), trunk=TRUNK))

    def stand_ins(self):
        return [
            (history, "conflicts", lambda _, base, head: self.conflicts(base, head)),
            (origins, "merge", lambda job: self._attempt(job.head, job.question.base)),
            (resolve, "handed_in", lambda job, given, edits: given),
            (sides, "quoted", lambda attempt: "Each side has its own."),
            (Resolved, "of", lambda resolution, head, base: Resolved(self._attempt(head, base), resolution)),
            (Resolved, "conflicts", property(lambda it: str(self.world.commits[it.attempt.base].clashes))),
            (checking, "check", self._check),
            (stacking, "workbench", lambda *_: contextlib.nullcontext(SimpleNamespace(runs=[]))),
            (stacking, "_taken_up_as", lambda _, found: found.taken_up_as or self._taker_of(found)),
            (Tracer, "_says", lambda tracer, label, commit: self._says(tracer.proof, commit)),
            (Tracer, "_shared_with", lambda tracer, commit: self._shared(commit, tracer.snapshot.head)),
            (Tracer, "_fixing_commit", lambda tracer, failing, passing: passing),
        ]

    def _attempt(self, head, base):
        conflict = SimpleNamespace(path="calc.py", text="<<<<<<<")
        return SimpleNamespace(head=head, base=base, conflicts={"calc.py": conflict})

    def _check(self, resolved, since):
        resolution, attempt = resolved.resolution, resolved.attempt
        fits = resolved.conflicts == resolution.conflicts
        merge = Merge(pull=resolution.pull, resolution=resolution, head=attempt.head, base=attempt.base)
        merge.result = Merge.Result.PASSED if fits else Merge.Result.FAILED
        merge.notes = [] if fits else [checking.OTHER_CONFLICTS]
        merge.decided = resolution.conflicts
        merge.diff = resolution.patch
        return checking.Checked(merge)

    def _taker_of(self, found):
        return self.lower if found.layer and self.is_a_layer else None

    def _says(self, proof, commit):
        fails = proof.command == INHERITED and commit != TRUNK and INHERITED not in self.world.commits[commit].done
        return Says.FAILS if fails else Says.PASSES

    def _shared(self, commit, head):
        merged = [self.world.commits[sha].merged for sha in self.world.ancestry(head)]
        had = {TRUNK, self.fork, *(sha for each in merged if each for sha in self.world.ancestry(each))}
        return next(sha for sha in reversed([TRUNK, *self.world.ancestry(commit)]) if sha in had)
