"""What was really said, shown and granted, kept apart from Babysit's own records; and the promises, checked on that."""

import contextlib
import re
from collections import Counter
from dataclasses import dataclass, field

import pytest

from babysit.errors import Problem
from babysit.findings import ignored
from babysit.findings.models import Claim, Comment
from babysit.proofs.models import Verdict
from babysit.scope.actions import Reply
from babysit.scope.models import Approval
from babysit.state import waiting
from babysit.state.needs import JobNeed
from tests.promises.base import INHERITED
from tests.promises.world import BABYSIT, topic_of_patch

FOLLOW_UP = re.compile(r"(?m)^Follow-up[^:]*: (\S+(?:, \S+)*)")
EVIDENCED = {"fixed": "fix", "reproduced": "proof", "not_reproduced": "proof", "already_fixed": "proof"}


class Broken(BaseException):
    """A promise. It is no Exception, so that a task which meets it cannot take it for its own failure."""


def promise(holds, text):
    if not holds:
        raise Broken(text)


def refused_if(is_stale, words):
    return pytest.raises(Problem, match=words) if is_stale else contextlib.nullcontext()


@dataclass
class Evidence:
    kinds: set[str]  # proof, fix, or what an investigator or a person said
    claims: set[int]  # those that its author had in view, and meant
    proof: int | None = None
    fix: int | None = None
    excused: bool = False  # a person has decided about it, or replaced it


@dataclass
class Consent:
    thread: str
    text: str
    patches: set[str] = field(default_factory=set)  # those that the page showed with it
    resolves: bool = False
    warnings: tuple[str, ...] = ()  # those that the page showed with it


class Witness:
    def __init__(self):
        self.evidence: list[Evidence] = []
        self.consents: list[Consent] = []
        self.approved_patches = Counter()
        self.approved_issues = Counter()
        self.markers = set()
        self.cleared = set()  # the comments that a person has said ask for nothing
        self.world = None

    # As each write is made

    def pushed(self, patches):
        for patch in patches:
            promise(self.approved_patches[patch] > 0, "A commit was pushed that nobody approved, or pushed twice.")
            self.approved_patches[patch] -= 1

    def merged(self, commit, onto):
        if commit.merged:
            promise(commit.merged == self.world.base.tip, "A merge was pushed that is not of the present base.")
            promise(commit.parent == onto, "A merge was pushed that is not of the present head.")
            promise(
                topic_of_patch(commit.patch) == f"clash-{commit.clashes}",
                "A merge resolves other conflicts than it has.",
            )

    def opened(self, body):
        text, _, marker = body.rpartition("\n\n")
        promise(marker not in self.markers, "An issue was opened twice.")
        self.markers.add(marker)
        promise(self.approved_issues[text] > 0, "An issue was opened that nobody approved.")
        self.approved_issues[text] -= 1

    def posted(self, thread, body):
        text, _, marker = body.rpartition("\n\n")
        links = {url for line in FOLLOW_UP.findall(text) for url in line.split(", ")}
        promise(links <= self.world.issues.keys(), "A reply links to an issue that does not exist.")
        for sha in re.findall(r"is fixed there.* passes on ([0-9a-f]{40})", text):
            promise(INHERITED in self.world.commits[sha].done, "A reply calls it fixed in a layer that has the bug.")
        promise(marker not in self.markers, "A reply was posted twice.")
        self.markers.add(marker)
        promise("{commit" not in text, "A reply was posted without its commit.")
        cited = {self.world.commits[sha].patch for sha in re.findall(r"(?<=Fixed in )[0-9a-f]{40}", text)}
        matching = [each for each in self.consents if each.thread == thread and _is_rendering(each.text, text)]
        promise(matching, "A reply was posted that nobody approved.")
        promise(
            any(cited <= each.patches for each in matching),
            "A reply was posted about a patch that it was not shown with.",
        )
        for sha, rest in re.findall(r"Fixed in ([0-9a-f]{40})\. The change: (.*)", text):
            subject = self.world.commits[sha].message.removesuffix(".")
            promise(rest.startswith(f"{subject}."), "A reply quotes a subject that its commit does not have.")

    def resolved(self, thread):
        promise(
            any(each.thread == thread.id and each.resolves for each in self.consents), "Nobody approved resolving it."
        )
        others = [each for each in thread.comments if each.author != BABYSIT]
        read = set(Comment.objects.filter(thread=thread.id).values_list("node_id", "body"))
        promise(all((each.id, each.body) in read for each in others), "A thread was resolved over an unread comment.")
        warned = [
            line for each in self.consents if each.thread == thread.id and each.resolves for line in each.warnings
        ]
        for each in others:
            was_seen = each.id in self.cleared or any(each.body in line for line in warned)
            promise(each.author.is_bot or was_seen, "A thread was resolved over a person's words that nobody saw.")
        own = [each.body for each in thread.comments if each.author == BABYSIT]
        if own and "is fixed there" in own[-1]:
            is_here = INHERITED in self.world.commits[self.world.head].done
            promise(is_here, "A thread was resolved before its branch had the lower layer's fix.")
        promise(len(others) < len(thread.comments), "A thread was resolved without a reply.")

    # After each move

    def check(self, overview):
        claims = {claim.pk: claim for claim in Claim.objects.select_related("comment")}
        readiness = waiting.readiness(overview)
        self._each_comment_is_in_one_place(overview)
        self._each_sentence_has_its_evidence(overview, claims)
        self._a_bug_is_open_or_decided(overview, claims)
        for need in overview.needs:
            job = overview.facts.jobs.get(need.key) if isinstance(need, JobNeed) else None
            promise(not (job and job.end), "It waits for a job that is over.")
        if readiness.state == "ready":
            self._nothing_is_open(overview)

    def _each_comment_is_in_one_place(self, overview):
        claimed = Counter(claim.pk for state in overview.findings for claim in state.facts.claims)
        promise(set(claimed.values()) <= {1}, "A claim is in two findings.")
        in_findings = {claim.comment.node_id for state in overview.findings for claim in state.facts.claims}
        set_aside = {comment.node_id for comment, reason in ignored.comments(overview.pull) if reason}
        promise(not in_findings & set_aside, "A comment is both claimed and ignored.")
        promise(
            {each.id for each in overview.pull.snapshot.comments} <= in_findings | set_aside, "A comment is nowhere."
        )

    def _each_sentence_has_its_evidence(self, overview, claims):
        for state in overview.findings:
            kind = EVIDENCED.get(state.outcome)
            if kind and state.verdict and state.stage == "settled":
                promise(state.verdict.head == overview.pull.head, "A verdict is from another head.")
            if state.outcome == "fixed" and not state.need:
                done = self.world.commits[overview.pull.head].done
                promise(
                    topic_of_patch(state.fix.patch) in done, "It is called fixed, and the change is not on the branch."
                )
        for action in overview.table.actions:
            for part in action.terms.parts if isinstance(action.terms, Reply) else ():
                pk, _, said = part.partition(":")
                promise(not claims[int(pk)].whole, "A claim is answered that nobody has read.")
                if said == "follow-up":
                    continue
                kinds = {"fix"} if said.startswith("fix ") else {EVIDENCED.get(said, said)}
                if said == "already_fixed":
                    kinds.add("fix")  # someone else made the drafted change
                covering = [
                    each for each in self.evidence if kinds & each.kinds and _covers(each, claims[int(pk)], claims)
                ]
                promise(covering, f"“{said}” is said of a claim that no such evidence covers.")

    def _a_bug_is_open_or_decided(self, overview, claims):
        last = dict(Verdict.objects.order_by("pk").values_list("proof", "outcome"))
        open_findings = {state.finding.pk for state in overview.findings if state.stage != "settled"}
        for each in self.evidence:
            if last.get(each.proof) == "reproduced" and not each.excused:
                homes = {claims[pk].finding_id for pk in each.claims}
                promise(homes & open_findings, "A reproduced bug is neither open nor decided.")

    def _nothing_is_open(self, overview):
        promise(all(thread.resolved for thread in overview.pull.snapshot.threads), "Ready, with a thread open.")
        promise(all(state.stage == "settled" for state in overview.findings), "Ready, with a finding open.")
        promise(not overview.pull.snapshot.stack.below, "Ready, above an open parent.")
        promise(overview.pull.snapshot.mergeable == "MERGEABLE", "Ready, with a conflict.")
        promise(not overview.table.asking and not overview.table.approved, "Ready, with something to write.")
        promise(not Approval.objects.filter(writes__state="sent").exists(), "Ready, with a write in doubt.")


def _is_rendering(approved, posted):
    words = map(re.escape, re.split(r"\{commit(?: \d+)?\}", approved))
    pattern = "[0-9a-f]{40}".join(words)
    without_added_link = re.sub(r"\n\nFollow-up[^:]*: [^\n]+(?=(\n\n<sub>[^\n]*)?\Z)", "", posted)
    return re.fullmatch(pattern, posted) or re.fullmatch(pattern, without_added_link)


def _covers(evidence, claim, claims):
    """It was about this claim or one in the same words; and what was run has not been split since."""
    meant = [claims[pk] for pk in evidence.claims]
    was_run = evidence.kinds & {"proof", "fix"}
    if was_run and any(each.finding_id != claim.finding_id for each in meant):
        return False
    if evidence.kinds & {"dismissed", "deferred"} and claim.is_reply and claim.comment.is_bot:
        return any(each.finding_id == claim.finding_id for each in meant)  # a bot cannot void a person's decision
    return any(each.text == claim.text and each.finding_id == claim.finding_id for each in meant)
