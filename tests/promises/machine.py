"""Anything that reviewers, authors, agents, people and GitHub can do, in any order. The promises hold throughout."""

import contextlib
from dataclasses import replace
from datetime import UTC, datetime

import time_machine
from django.contrib.auth.models import User
from django.db import transaction
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from babysit.agents import jobs
from babysit.agents.questions import RoleName
from babysit.console.scope_form import ScopeForm
from babysit.cycle import approving, clearing, deciding, refresh, steering, work
from babysit.errors import Problem
from babysit.findings.models import Claim, Decision, Finding
from babysit.proofs import prove
from babysit.proofs.models import Fix, Proof
from babysit.pulls import watching
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull
from babysit.scope.actions import Commit, Issue, MergeBase, Reply
from babysit.state.loading import overview_of
from babysit.worker import runner
from tests.promises import world
from tests.promises.base_moves import BaseMoves
from tests.promises.witness import Broken, Consent, Evidence, Witness, promise, refused_if
from tests.promises.world import TOPICS, Crash, World, patch_for, topic_of_claim
from tests.support.story import CODEX, COLLEAGUE

PICK = st.integers(0, 5)
TOPIC = st.sampled_from(list(TOPICS))
AUTHOR = st.sampled_from([CODEX, replace(CODEX, login="cursor"), COLLEAGUE])
MISHAP = st.sampled_from(["late answer", "no answer", "crash before", "crash after", "failed verification"])
MOST_THREADS = 5
QUOTE = "The change: Mend it."
EDITED_QUOTE = "The change: Mend it In my words."


def pick(among, number):
    among = list(among)
    return among[number % len(among)] if among else None


def some(condition):
    return lambda machine: any(map(condition, machine.seen.findings))


def has_claims(state):
    return bool(state.facts.claims)


def has_several_claims(state):
    return len(state.facts.claims) > 1


def is_unfixed(state):
    return state.outcome != "fixed"


def can_be_tried_again(state):
    return has_claims(state) and is_unfixed(state)


def is_whole(state):
    return state.stage == "group"


def is_drafted(state):
    return state.stage == "drafted"


def shared_evidence(state):
    facts = state.facts
    pushed = [facts.fix_of(push) for push in facts.pushes]
    every = [*facts.proofs, *(fix for fix in pushed if not fix.proof)]
    return [each for each in every if not facts.owns(each.covered) and any(c.pk in each.covered for c in facts.claims)]


def has_shared_evidence(state):
    return bool(shared_evidence(state))


class PullRequest(BaseMoves, RuleBasedStateMachine):
    moves = 0  # in this process

    def __init__(self):
        super().__init__()
        self.witness = Witness()
        self.world = self.witness.world = World(self.witness)
        self.stack = contextlib.ExitStack()
        self.clock = self.stack.enter_context(time_machine.travel(datetime(2026, 1, 1, tzinfo=UTC)))
        self.stack.enter_context(self.world.in_place())
        self.stack.enter_context(transaction.atomic())
        self.stack.callback(transaction.set_rollback, True)
        self.person = User.objects.create(username="sample-approver")
        self.pk = watching.add(watching.repository_named("acme/widgets"), 1, "a test").pk
        self.seen = overview_of(self.pull)

    def teardown(self):
        self.stack.close()

    @property
    def pull(self):
        return Pull.current(self.pk)

    @invariant()
    def promises_hold(self):
        PullRequest.moves += 1
        self.seen = overview_of(self.pull)  # what the next move chooses from
        with _as_failure():
            self.witness.check(self.seen)

    @initialize(
        topics=st.lists(TOPIC, min_size=1, max_size=2, unique=True),
        together=st.booleans(),
        steps=st.integers(0, 6),
        mishap=st.none() | MISHAP,
        is_a_child=st.booleans(),
    )
    def begin(self, topics, together, steps, mishap=None, is_a_child=False):
        """Some way into the cycle, or few runs would get as far as a push."""
        if is_a_child:
            self.become_a_child()
        for topic in topics:
            self.comment(COLLEAGUE if topic == "naming" else CODEX, topic, in_a_thread=True)
            self.promises_hold()
        if together and len(topics) > 1:
            self.merge(0, 1)
        self.world.mishap = mishap or ""
        for _ in range(steps):
            self.promises_hold()
            self.go_on(0)

    # Babysit, agents and an approver, as they mostly behave

    @rule(number=PICK)
    def go_on(self, number):
        if self.pull.jobs.filter(end="").exists():
            self.work_a_job(number, lazy=True, doubt=False)
        else:
            self.approve(0b111111, edit=bool(number % 2))
        self.sync()

    @rule(seconds=st.sampled_from([1, 10, 70]))
    def sync(self, seconds=1):
        self.clock.shift(seconds)
        refresh.refresh(self.seen.pull)
        with _as_failure(), contextlib.suppress(Crash):
            errors = runner.drain()
            promise(not any("unexpectedly" in error for error in errors), f"A task failed: {errors}")

    @precondition(lambda self: not self.world.mishap)
    @rule(mishap=MISHAP)
    def have_a_mishap(self, mishap):
        self.world.mishap = mishap

    @precondition(lambda self: any(not job.end for job in self.seen.facts.jobs.values()))
    @rule(number=PICK, lazy=st.booleans(), doubt=st.booleans())
    def work_a_job(self, number, lazy, doubt):
        """A `lazy` prover names no claims. An investigator in `doubt` skips even a real bug; a grouper, all."""
        job = pick(self.pull.jobs.filter(end="").order_by("pk"), number)
        jobs.claim(job, "a sample agent", "")
        claims = list(Finding.of(job).claims.live().select_related("comment")) if job.finding else []
        with contextlib.suppress(Problem):
            if job.role == RoleName.INVESTIGATE:
                self._investigate(job, claims, doubt)
            elif job.role == RoleName.PROVE:
                result, meant = _proof_of(claims, number, lazy)
                work.submit(job, result)
                self._saw_proof(meant)
            elif job.role == RoleName.FIX:
                self._draft(job, claims)
            elif job.role == RoleName.RESOLVE:
                self.resolve_the_conflict(job, gives_up=doubt)
            elif job.role == RoleName.GROUP and doubt:
                whole = Claim.objects.live().filter(whole=True, pk__in=job.question.claims)
                work.submit(job, {"restate": [{"claim": claim.pk, "reason": "It is idle."} for claim in whole]})
            else:
                work.submit(job, {})

    def _investigate(self, job, claims, doubt):
        is_request = any(topic_of_claim(claim) == "naming" and not claim.comment.is_bot for claim in claims)
        verdict = "request" if is_request else "candidate"
        if all(topic_of_claim(claim) == "naming" and claim.comment.is_bot for claim in claims):
            verdict = "confirmed"
        if doubt:
            verdict = "skip"
        work.submit(job, {"verdict": verdict, "hypothesis": "Try it.", "reason": "It is meant.", "severity": "minor"})
        self.witness.evidence.append(Evidence({verdict}, {claim.pk for claim in claims}))

    def _saw_proof(self, meant):
        self.witness.evidence.append(Evidence({"proof"}, meant, proof=Proof.objects.latest("pk").pk))

    def _draft(self, job, claims):
        proof = Proof.objects.filter(pk=job.question.proof).first()
        work.submit(job, {"message": "Mend it", "patch": patch_for(proof.command if proof else "naming", job.pk)})
        if proof:
            next(each for each in self.witness.evidence if each.proof == proof.pk).kinds.add("fix")
        else:
            meant = set(job.question.covers or [claim.pk for claim in claims])  # those in its brief
            self.witness.evidence.append(Evidence({"fix"}, meant, fix=Fix.objects.latest("pk").pk))

    # On GitHub

    @rule(author=AUTHOR, topic=TOPIC, in_a_thread=st.booleans())
    def comment(self, author, topic, in_a_thread):
        comment = self.world.comment(author, TOPICS[topic])
        if not in_a_thread and len(self.world.conversation) < MOST_THREADS:
            self.world.conversation.append(comment)
        elif len(self.world.threads) < MOST_THREADS:
            self.world.threads.append(world.Thread(f"T{comment.number}", [comment]))
        self.sync()

    @rule(number=PICK, author=AUTHOR, topic=TOPIC, noticed=st.booleans())
    def reply(self, number, author, topic, noticed):
        pick(self.world.threads, number).comments.append(self.world.comment(author, f"No. {TOPICS[topic]}"))
        if noticed:
            self.sync()

    @rule(number=PICK, topic=TOPIC)
    def edit(self, number, topic):
        comments = pick(self.world.threads, number).comments
        comments[0] = replace(comments[0], body=TOPICS[topic])
        self.sync()

    @rule(number=PICK)
    def resolve_or_reopen(self, number):
        thread = pick(self.world.threads, number)
        thread.resolved = not thread.resolved
        self.sync()

    @rule(mends=st.none() | TOPIC, noticed=st.booleans())
    def push(self, mends, noticed):
        done = self.world.commits[self.world.head].done
        self.world.head = self.world.commit(self.world.head, done | {mends} if mends else done)
        if noticed:
            self.sync()

    @rule(number=PICK, forced=st.booleans())
    def revert_or_force_push(self, number, forced):
        done = self.world.commits[self.world.head].done
        self.world.head = self.world.commit(
            world.BASE if forced else self.world.head, done - {pick(sorted(done), number)}
        )
        self.sync()

    # In the console

    def _finding(self, number):
        return pick(self.seen.findings, number).finding

    @precondition(lambda self: len(self.seen.findings) > 1)
    @rule(number=PICK, other=PICK)
    def merge(self, number, other):
        finding = self._finding(number)
        others = [state.finding for state in self.seen.findings if state.finding != finding]
        deciding.merge(finding, self.person, None, pick(others, other))

    @precondition(some(has_several_claims))
    @rule(number=PICK, claim=PICK)
    def split(self, number, claim):
        state = pick(filter(has_several_claims, self.seen.findings), number)
        deciding.split(state.finding, self.person, None, pick(state.facts.claims, claim).pk)

    @precondition(some(has_shared_evidence))
    @rule(number=PICK)
    def say_which(self, number):
        evidence = next(each for state in self.seen.findings for each in shared_evidence(state))
        sharing = [
            state for state in self.seen.findings if any(claim.pk in evidence.covered for claim in state.facts.claims)
        ]
        finding = pick(sharing, number).finding
        given = (evidence.pk, None) if isinstance(evidence, Proof) else (None, evidence.pk)
        deciding.assign(finding, self.person, None, *given)
        known = next(each for each in self.witness.evidence if (each.proof, each.fix) == given)
        texts = Claim.objects.filter(pk__in=known.claims).values("text")
        known.claims = set(finding.claims.filter(text__in=texts).values_list("pk", flat=True))

    @precondition(some(has_claims))
    @rule(number=PICK, topic=PICK)
    def bring_a_proof(self, number, topic):
        state = pick(filter(has_claims, self.seen.findings), number)
        result, meant = _proof_of(state.facts.claims, topic, lazy=True)
        prove.bring(state.finding, prove.Result(**result), self.person)
        self._excuse(meant)
        self._saw_proof(meant)

    @precondition(some(is_unfixed))
    @rule(number=PICK, kind=st.sampled_from(Decision.Kind))
    def decide(self, number, kind):
        state = pick(filter(is_unfixed, self.seen.findings), number)
        standing = state.facts.decision
        is_nothing_to_undo = kind is Decision.Kind.UNDO and not standing
        with refused_if(is_nothing_to_undo, "no decision to undo"):
            seen = standing.pk if standing else 0
            deciding.decide(state.finding, self.person, None, kind, "We know.", "", seen_decision=seen)
        if is_nothing_to_undo:
            return
        every = {claim.pk for claim in (*state.facts.claims, *state.facts.withdrawn)}
        self.witness.evidence.append(Evidence({kind}, every))
        if kind in (Decision.Kind.DISMISS, Decision.Kind.DEFER):
            self._excuse(every)

    def _excuse(self, claims):
        """A word on a repeat is one on the claim that it repeats."""
        claims = claims | set(Claim.objects.filter(pk__in=claims).values_list("repeats", flat=True))
        for each in self.witness.evidence:
            each.excused = each.excused or bool(each.claims & claims)

    @precondition(some(can_be_tried_again))
    @rule(number=PICK, role=st.sampled_from([RoleName.INVESTIGATE, RoleName.PROVE]))
    def try_again(self, number, role):
        state = pick(filter(can_be_tried_again, self.seen.findings), number)
        paused = self.pull.paused
        with refused_if(paused, "is paused"):
            deciding.retry(state.finding, self.person, None, role, "Look again.")
        if role is RoleName.PROVE and state.proof and not paused:
            self._excuse(state.proof.covered)

    @precondition(some(is_drafted))
    @rule(number=PICK)
    def send_back(self, number):
        fix = pick(filter(is_drafted, self.seen.findings), number).fix
        in_doubt = [pk for write in self.seen.ledger.in_doubt for pk in write.members]
        with refused_if(fix.approvals.filter(pk__in=in_doubt).exists(), "being pushed"):
            approving.send_back(fix, self.person, "Otherwise.")

    @precondition(lambda self: self.seen.table.undecided)
    @rule(ticks=st.integers(1, 0b111111), edit=st.booleans())
    def approve(self, ticks, edit):
        with refused_if(self.pull.paused, "is paused"), changing(self.pull) as pull:
            overview = overview_of(pull)
            form = ScopeForm(overview, self.person)
            ticked = [field for place, field in enumerate(form.fields) if ticks >> (place % 6) & 1]
            ticked = [field for field in ticked if isinstance(field.action.terms, Commit | MergeBase | Reply | Issue)]
            texts = {field.action.digest: field.text + (" In my words." if edit else "") for field in ticked}
            logged = {state.finding.pk: form.log_line(state) for state in overview.findings}
            granted = approving.approve(overview, self.person, texts, logged)
            final = granted.texts
            for action in granted.actions:
                is_as_typed = final[action.digest].replace(EDITED_QUOTE, QUOTE) == texts[action.digest].replace(
                    EDITED_QUOTE, QUOTE
                )
                assert is_as_typed, "More than a quoted subject was changed in a text that a person approved."
                self._saw_consent(overview, action, final[action.digest])

    def _saw_consent(self, overview, action, text):
        patches = {fix.pk: fix.patch for fix in overview.facts.fixes}
        if isinstance(action.terms, Commit):
            self.witness.approved_patches[patches[action.terms.fix]] += 1
            return
        if isinstance(action.terms, MergeBase):
            self.witness.approved_patches[overview.conflict.merge.diff] += 1
            return
        if isinstance(action.terms, Issue):
            self.witness.approved_issues[text] += 1
            return
        rulings = [ruling for pk in action.findings for ruling in overview.finding(pk).rulings]
        shown = {ruling.fix.patch for ruling in rulings if ruling.fix}
        self.witness.consents.append(Consent(action.terms.thread, text, shown, action.terms.resolve, action.warnings))

    @precondition(lambda self: self.seen.table.approved)
    @rule(number=PICK)
    def withdraw(self, number):
        _, approval = pick(self.seen.table.approved, number)
        standing = [each.pk for each in self.seen.ledger.approvals]
        with contextlib.suppress(Problem):
            approving.withdraw(self.pull, self.person, approval.pk)
            self._saw_withdrawal(approval)
            for reply in self.pull.approvals.filter(pk__in=standing, withdrawn=True).exclude(pk=approval.pk):
                self._saw_withdrawal(reply)  # it quoted the commit's edited subject

    def _saw_withdrawal(self, approval):
        if approval.fix:
            self.witness.approved_patches[approval.fix.patch] -= 1
            return
        if isinstance(approval.terms, MergeBase):
            self.witness.approved_patches[self.pull.resolutions.get(pk=approval.terms.resolution).patch] -= 1
            return
        if isinstance(approval.terms, Issue):
            self.witness.approved_issues[approval.text] -= 1
            return
        thread = approval.terms.thread
        consents = self.witness.consents
        consents.remove(
            next(each for each in reversed(consents) if (each.thread, each.text) == (thread, approval.text))
        )

    @precondition(some(is_whole))
    @rule(number=PICK, kept=st.booleans(), undone=st.booleans())
    def sort_by_hand(self, number, kept, undone):
        (claim,) = pick(filter(is_whole, self.seen.findings), number).facts.claims
        if kept:
            clearing.keep(self.pull, self.person, claim.pk)
            return
        clearing.clear(self.pull, self.person, [claim.pk])
        self.witness.cleared.add(claim.comment.node_id)
        if undone:
            clearing.bring_back(self.pull, self.person, claim.pk)

    @rule()
    def pause_or_resume(self):
        (steering.resume if self.pull.paused else steering.pause)(self.pull, self.person)


def _proof_of(claims, number, lazy):
    """A proof of one claim's topic, and the claims that its author says it covers."""
    topic = topic_of_claim(pick(claims, number))
    meant = {claim.pk for claim in claims if lazy or topic_of_claim(claim) == topic}
    result = {"command": topic, "fails_with": "FAILS", "passes_with": "PASSES"}
    return (result if lazy else result | {"covers": sorted(meant)}), meant


@contextlib.contextmanager
def _as_failure():
    try:
        yield
    except Broken as broken:
        raise AssertionError(str(broken)) from None
