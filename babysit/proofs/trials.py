"""Applying the proof rule with real runs."""

from dataclasses import asdict, dataclass, field
from functools import partial

from babysit import limits
from babysit.environments.models import Run
from babysit.environments.obstacles import Blocked
from babysit.environments.results.reader import failed_only_on_coverage
from babysit.environments.workbench import Workbench, workbench
from babysit.git import handwritten, history
from babysit.git.command import GitError
from babysit.git.mirror import EXECUTABLE, REGULAR
from babysit.git.trees import DoesNotApply
from babysit.outcomes import Outcome
from babysit.proofs import rule
from babysit.proofs.models import Proof, Verdict
from babysit.pulls import access
from babysit.pulls.models import Pull
from babysit.text import plain

MOST_REVIEWED = 3


@dataclass
class Judged:
    """A verdict that is not saved yet."""

    proof: Proof
    verdict: Verdict
    runs: list[Run] = field(default_factory=list)

    def save(self, by: object = "Babysit", *, announce: bool = True) -> None:
        if not self.proof.pk:
            self.proof.save()
        verdict = self.verdict
        finding = self.proof.finding
        verdict.proof = self.proof
        verdict.save()
        verdict.runs.set(self.runs)
        if announce:
            text = f"At {verdict.head[:7]}: {verdict.reason}"
            finding.pull.record(text, by=by, finding=finding.pk, outcome=Outcome(verdict.outcome))


def exit_code(run: Run) -> int | None:
    """A few tests cannot reach a whole project's coverage threshold, so missing that is no failure of theirs."""
    if run.exit_code == 1 and failed_only_on_coverage(run.output):
        return 0
    return run.exit_code


def observe(proof: Proof, run: Run) -> rule.Observation:
    if run.unbuilt:
        return rule.Observation(rule.Says.NOTHING, run.note)
    return rule.observe(
        exit_code=exit_code(run),
        output=run.output,
        fails_with=proof.fails_with,
        passes_with=proof.passes_with,
        sources=[*proof.files.values(), proof.command],
        stopped=run.stopped,
        changed_target=run.changed_target,
    )


def trial(
    bench: Workbench, proof: Proof, label: str, *, commit: str = "", patch: str = "", broken: bool = False
) -> rule.Observation:
    markers = (proof.fails_with, proof.passes_with)
    try:
        run = bench.run(
            label, proof.command, commit=commit, patch=patch, files=proof.files,
            target=proof.target, broken=broken, markers=markers,
        )  # fmt: skip
    except DoesNotApply as problem:
        return rule.Observation(rule.Says.NOTHING, str(problem))
    return observe(proof, run)


def judge(proof: Proof, head: str, *, delivered: bool = False) -> Judged:
    """`delivered` says that a fix for it was pushed, so that only whether it passes is in question."""
    finding = proof.finding
    try:
        with workbench(finding.pull, head, proof.target, finding.pk) as bench:
            run = partial(trial, bench, proof)
            ruling = rule.judge(_case(bench, proof, delivered=delivered), run)
            if ruling.outcome == Outcome.UNABLE:
                bench.require_build()
            verdict = Verdict(head=head, **asdict(ruling))
            if ruling.failed_on:
                later = history.commits(bench.mirror, ruling.failed_on, head, "--first-parent") or [head]
                verdict.fixed_by = rule.first_passing(later, run, proof.timing)
    except Blocked as blocked:
        return Judged(proof, Verdict(head=head, outcome=Outcome.UNABLE, reason=str(blocked), obstacle=blocked.obstacle))
    last = [run for run in bench.runs if run.label == "head"][-1]
    verdict.observed = plain(last.output).strip()[-4_000:]
    return Judged(proof, verdict, bench.runs)


def _case(bench: Workbench, proof: Proof, *, delivered: bool) -> rule.Case:
    entry = bench.mirror.files(bench.head).get(proof.target)
    readable = entry is not None and entry.mode in (REGULAR, EXECUTABLE) and entry.size <= limits.FILE
    return rule.Case(
        target=proof.target,
        target_is_source=readable and rule.is_source(proof.target, bench.mirror.read(bench.head, proof.target)),
        timing=proof.timing,
        flip=handwritten.fitted(bench.mirror, bench.head, proof.flip),
        flip_is_known=delivered or _flipped_before(bench, proof),
        reviewed=() if delivered else _reviewed(bench, proof),
        merge_base=_merge_base(bench, proof),
    )


def _flipped_before(bench: Workbench, proof: Proof) -> bool:
    """A flip that was seen to work still counts once later commits stop its patch from applying."""
    if not (proof.pk and proof.flip and proof.verdicts.filter(flipped=True).exists()):
        return False
    try:
        handwritten.applied(bench.mirror, bench.head, proof.flip)
    except DoesNotApply:
        return True
    return False


def _reviewed(bench: Workbench, proof: Proof) -> list[str]:
    """Where it was last seen to fail, then where the claims were made."""
    failed = Verdict.objects.filter(proof__finding=proof.finding, outcome=Outcome.REPRODUCED).order_by("-pk")
    claimed = proof.finding.claims.order_by("pk").values_list("commit", flat=True)
    commits = dict.fromkeys([*failed.values_list("head", flat=True)[:1], *claimed])
    earlier = [commit for commit in commits if commit != bench.head]
    available = [commit for commit in earlier if _available(proof.finding.pull, commit)]
    return available[:MOST_REVIEWED]


def _available(pull: Pull, commit: str) -> bool:
    try:
        access.mirror(pull, commit)
    except GitError as error:
        if "not our ref" in str(error) or "unadvertised object" in str(error):  # lost in a force-push
            return False
        raise
    return True


def _merge_base(bench: Workbench, proof: Proof) -> str:
    head = proof.finding.pull.heads.filter(sha=bench.head).last()
    return head.merge_base if head else ""
