"""Applying the proof rule with real runs."""

from dataclasses import asdict, dataclass, field, replace
from functools import cache, partial

from babysit.environments.copies import Files
from babysit.environments.models import Run
from babysit.environments.obstacles import Blocked
from babysit.environments.results.reader import failed_only_on_coverage
from babysit.environments.workbench import Breakage, Workbench, workbench
from babysit.findings.models import Claim
from babysit.git import handwritten, history
from babysit.git.mirror import EXECUTABLE
from babysit.git.trees import DoesNotApply
from babysit.outcomes import Outcome
from babysit.proofs import observing, places, rule
from babysit.proofs.controls import SYNTAX_ERROR
from babysit.proofs.functions import Language
from babysit.proofs.gaps import Gap
from babysit.proofs.models import Proof, Verdict
from babysit.proofs.observing import Damage, Observation, Says, Trial
from babysit.proofs.precedents import Precedent
from babysit.proofs.tripwire import Tripwire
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


def end_of(run: Run) -> str:
    """As much of its output as is kept for what was observed."""
    return plain(run.output).strip()[-4_000:]


def observe(proof: Proof, run: Run) -> Observation:
    if run.unbuilt:
        return Observation(Says.NOTHING, run.note)
    return observing.observe(
        exit_code=exit_code(run),
        output=run.output,
        fails_with=proof.fails_with,
        passes_with=proof.passes_with,
        sources=[*proof.files.values(), proof.command],
        stopped=run.stopped,
        changed_target=run.changed_target,
    )


def trial(
    bench: Workbench,
    proof: Proof,
    label: str,
    *,
    commit: str = "",
    patch: str = "",
    damage: Damage | None = None,
    tripwire: Tripwire | None = None,
) -> Observation:
    if proof.fault:
        noticed = Gap(bench, proof).notice(label, commit=commit, patch=patch)
        return Observation(noticed.says, noticed.why)
    markers = (proof.fails_with, proof.passes_with)
    try:
        run = bench.run(
            label, proof.command, commit=commit, patch=patch, files=proof.files,
            target=proof.target, breakage=_breakage(bench, proof, damage, tripwire), markers=markers,
            browser=proof.browser,
        )  # fmt: skip
    except DoesNotApply as problem:
        return Observation(Says.NOTHING, str(problem))
    return replace(observe(proof, run), tripped=tripwire.tripped(run.output) if tripwire else "")


def judge(proof: Proof, head: str, *, delivered: bool = False, in_full: bool = False) -> Judged:
    """`delivered` says that a fix for it was pushed, so that only whether it passes is in question.

    Unless `in_full`, an earlier verdict that still holds lends its runs.
    """
    finding = proof.finding
    try:
        with workbench(finding.pull, head, proof.target, finding.pk) as bench:
            claimed = places.Claimed([], []) if proof.fault else places.functions(proof, bench.mirror, head)
            precedent = Precedent(bench=bench, proof=proof, claimed=claimed, delivered=delivered, in_full=in_full)
            verdict = _by_the_suite(precedent) if proof.fault else _by_markers(precedent)
            lent = precedent.completed(verdict)
    except Blocked as blocked:
        return Judged(proof, Verdict(head=head, outcome=Outcome.UNABLE, reason=str(blocked), obstacle=blocked.obstacle))
    return Judged(proof, verdict, [*lent, *bench.runs])


def _by_the_suite(precedent: Precedent) -> Verdict:
    bench = precedent.bench
    proof = precedent.proof
    gap = Gap(bench, proof)
    earlier = precedent.verdict
    if earlier and (precedent.has_the_same_files or gap.ends_as(earlier)):
        return precedent.carried(earlier.observed, on_base="")
    ruling, observed = gap.judge(() if precedent.delivered else _reviewed(bench, proof))
    run = cache(partial(trial, bench, proof))  # it repeats what needs repeating, and each run is a whole suite
    return _verdict(bench, proof, ruling, observed, run)


def _by_markers(precedent: Precedent) -> Verdict:
    bench = precedent.bench
    proof = precedent.proof
    case = _case(precedent)
    run = partial(trial, bench, proof, tripwire=Tripwire(precedent.claimed.wirable, own_files=tuple(proof.files)))
    if precedent.verdict and precedent.says and precedent.has_the_same_files:
        on_head = Observation(precedent.says)
        observed = precedent.verdict.observed
    else:
        said_here = observe(proof, precedent.run_here).says if precedent.run_here else None
        on_head = rule.repeat(run, "head", proof.timing, as_before=said_here or precedent.says)
        observed = end_of(bench.runs[-1])
    if on_head.says == precedent.says:
        return precedent.carried(observed, rule.on_base(case, run) if on_head.says is Says.FAILS else "")
    return _verdict(bench, proof, rule.judge(case, run, on_head), observed, run)


def _verdict(bench: Workbench, proof: Proof, ruling: rule.Ruling, observed: str, run: Trial) -> Verdict:
    if ruling.outcome == Outcome.UNABLE:
        bench.require_build()
    verdict = Verdict(head=bench.head, observed=observed, **asdict(ruling))
    if ruling.failed_on:
        later = history.commits(bench.mirror, ruling.failed_on, bench.head, "--first-parent") or [bench.head]
        verdict.fixed_by = rule.first_passing(later, run, proof.timing)
    return verdict


def _breakage(bench: Workbench, proof: Proof, damage: Damage | None, tripwire: Tripwire | None) -> Breakage | None:
    if not damage:
        return None
    if damage is Damage.UNLOADABLE:
        broken = SYNTAX_ERROR + bench.mirror.read(bench.head, proof.target)
        return Breakage(_with_modes(bench, {proof.target: broken}))
    assert tripwire
    return Breakage(_with_modes(bench, tripwire.files()), partial(tripwire.armed, damage))


def _with_modes(bench: Workbench, contents: dict[str, bytes]) -> Files:
    entries = bench.mirror.files(bench.head)
    return {path: (content, entries[path].mode == EXECUTABLE) for path, content in contents.items()}


def _case(precedent: Precedent) -> rule.Case:
    bench = precedent.bench
    proof = precedent.proof
    claimed = precedent.claimed
    delivered = precedent.delivered
    content = places.content(bench.mirror, bench.head, proof.target)
    has_browser = proof.browser or bench.environment.supplies.browser is not None
    return rule.Case(
        target=proof.target,
        target_is_source=content is not None and rule.is_source(proof.target, content),
        wired=[function.label for function in claimed.wirable],
        unwired=claimed.unwirable,
        in_browser=has_browser and any(each.source.language is Language.JAVASCRIPT for each in claimed.wirable),
        timing=proof.timing,
        flip=handwritten.fitted(bench.mirror, bench.head, proof.flip),
        flip_is_known=delivered or _flipped_before(bench, proof),
        reviewed=() if delivered else _reviewed(bench, proof),
        merge_base=proof.finding.pull.head_at(bench.head).merge_base,
        on_base=precedent.on_base,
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
    claimed = Claim.objects.filter(pk__in=proof.covers).order_by("pk").values_list("commit", flat=True)
    commits = dict.fromkeys([*failed.values_list("head", flat=True)[:1], *claimed])
    earlier = [commit for commit in commits if commit != bench.head]
    available = [commit for commit in earlier if places.is_available(proof.finding.pull, commit)]
    return available[:MOST_REVIEWED]
