"""The machine's moves that come from the base branch: conflicts, and a layer below."""

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from babysit.cycle import resolving, work
from babysit.pulls.models import Pull
from tests.promises.base import PARENT
from tests.promises.witness import refused_if
from tests.promises.world import patch_for


class BaseMoves:
    def become_a_child(self):
        parent = Pull.objects.create(repository=self.pull.repository, number=PARENT, watching=False)
        parent.head = self.world.base.tip
        parent.save()
        self.world.base.lower = parent.findings.create(title="Raised above")
        self.world.base.is_a_layer = True

    def resolve_the_conflict(self, job, gives_up):
        clashes = self.world.commits[job.question.base].clashes
        resolution = {"message": "Merge it", "patch": patch_for(f"clash-{clashes}", job.pk)}
        work.submit(job, {"unable": "They clash."} if gives_up else resolution)

    @rule(clashes=st.booleans(), mends=st.booleans(), noticed=st.booleans())
    def move_the_base(self, clashes, mends, noticed):
        self.world.base.move(clashes=clashes, mends=mends)
        if noticed:
            self.sync()

    @precondition(lambda self: self.world.base.tip != self.world.base.fork)
    @rule(noticed=st.booleans())
    def take_in_the_base(self, noticed):
        self.world.head = self.world.base.merged_into(self.world.head, self.world.base.tip)
        if noticed:
            self.sync()

    @precondition(lambda self: self.world.base.is_a_layer)
    @rule()
    def merge_the_parent(self):
        self.world.base.is_a_layer = False
        self.sync()

    @precondition(lambda self: self.seen.conflict)
    @rule()
    def resolve_again(self):
        standing = self.seen.conflict.guidance
        unpushed = list(self.pull.approvals.filter(kind="merge_base", withdrawn=False, done_at=None))
        is_being_pushed = any(write.approval in unpushed for write in self.seen.ledger.in_doubt)
        with refused_if(is_being_pushed, "being pushed"):
            resolving.guide(self.pull, self.person, "Otherwise.", standing.pk if standing else 0)
        for approval in () if is_being_pushed else unpushed:
            self._saw_withdrawal(approval)
