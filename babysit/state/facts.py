"""All that is recorded about each finding, in a number of queries that does not grow with them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from babysit.environments.models import Obstacle
from babysit.findings.models import Claim, Decision, Finding, Hint, Investigation
from babysit.proofs.models import Fix, FixCheck, Proof, Verdict
from babysit.pulls.models import Pull
from babysit.scope.models import Approval


@dataclass(frozen=True)
class Facts:
    """Each list is oldest first, and spans all rounds and heads."""

    finding: Finding
    pull: Pull
    claims: list[Claim] = field(default_factory=list)
    investigations: list[Investigation] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    hints: list[Hint] = field(default_factory=list)
    proofs: list[Proof] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    fixes: list[Fix] = field(default_factory=list)
    checks: list[FixCheck] = field(default_factory=list)
    pushes: list[Approval] = field(default_factory=list)

    @property
    def investigation(self) -> Investigation | None:
        return next((i for i in reversed(self.investigations) if i.round == self.finding.round), None)

    @property
    def decision(self) -> Decision | None:
        last = next((d for d in reversed(self.decisions) if d.round == self.finding.round), None)
        return last if last and last.kind != Decision.Kind.UNDO else None

    @property
    def proof(self) -> Proof | None:
        """The latest of this round, unless a person has asked for another or its obstacle has gone."""
        offered = (p for p in reversed(self.proofs) if p.round == self.finding.round)
        proof = next((p for p in offered if not p.rejected and not p.amends_id), None)
        hint = self.hint("prove")
        return None if not proof or _lifted(proof.obstacle) or (hint and hint.at > proof.created_at) else proof

    @property
    def pushed_fix(self) -> Fix | None:
        return next((fix for fix in self.fixes if fix.pk == self.pushes[-1].fix_id), None) if self.pushes else None

    @property
    def pushed_at(self) -> datetime:
        """Only for a finding that has a pushed fix."""
        assert self.pushes[-1].done_at
        return self.pushes[-1].done_at

    def hint(self, role: str) -> Hint | None:
        return next((hint for hint in reversed(self.hints) if hint.role == role), None)

    def verdict(self, proof: Proof) -> Verdict | None:
        mine = (v for v in reversed(self.verdicts) if v.proof_id == proof.pk and v.head == self.pull.head)
        return next((verdict for verdict in mine if not _lifted(verdict.obstacle)), None)

    def check(self, fix: Fix) -> FixCheck | None:
        return current_check(self.checks, fix, self.pull.head)


def current_check(checks: Iterable[FixCheck], fix: Fix, head: str) -> FixCheck | None:
    mine = [check for check in checks if check.fix_id == fix.pk and check.head == head]
    return next((check for check in reversed(mine) if not _lifted(check.obstacle)), None)


def load(pull: Pull, pushed: Iterable[Approval]) -> list[Facts]:
    """For each finding that has a claim, or a pushed fix to keep an eye on."""
    if not (findings := list(pull.findings.order_by("pk"))):
        return []
    here = {"finding__pull": pull}
    lists: dict[int, dict[str, Any]] = defaultdict(lambda: defaultdict(list))

    def add(name: str, rows: QuerySet[Any], through: str = "") -> bool:
        for row in (found := rows.order_by("pk")):
            lists[(getattr(row, through) if through else row).finding_id][name].append(row)
        return bool(found)

    add("claims", Claim.objects.live().filter(**here).select_related("comment"))
    add("investigations", Investigation.objects.filter(**here).select_related("job").defer("job__brief"))
    add("decisions", Decision.objects.filter(**here).select_related("person"))
    add("hints", Hint.objects.filter(**here))
    if add("proofs", Proof.objects.filter(**here).select_related("obstacle")):
        add("verdicts", Verdict.objects.filter(proof__finding__pull=pull).select_related("proof", "obstacle"), "proof")
    if add("fixes", pull.fixes.select_related("job", "proof").defer("job__brief")):
        add("checks", FixCheck.objects.filter(fix__pull=pull, head=pull.head).select_related("fix", "obstacle"), "fix")
    for approval in pushed:
        for finding_id in approval.findings:
            lists[finding_id]["pushes"].append(approval)
    every = (Facts(finding, pull, **lists[finding.pk]) for finding in findings)
    return [facts for facts in every if facts.claims or facts.pushes]


def _lifted(obstacle: Obstacle | None) -> bool:
    return obstacle is not None and obstacle.cleared_at is not None
