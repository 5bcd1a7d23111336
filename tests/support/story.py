"""A pull request's facts, told step by step as values. Nothing is saved, so a rule that made a query would fail."""

import itertools
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from django.contrib.auth.models import User

from babysit.agents.models import Job
from babysit.agents.questions import ToFixFailure, ToFixFinding
from babysit.checks.models import Diagnosis, JobLog
from babysit.environments.models import Obstacle
from babysit.findings.models import Claim, Comment, Decision, Finding, Hint, Investigation
from babysit.github import values as github
from babysit.proofs import tracing
from babysit.proofs.models import Fix, FixCheck, Proof, Trace, Verdict
from babysit.pulls.models import Head, Pull, Repository
from babysit.readiness.models import Judgment
from babysit.scope.actions import ActionKind, Commit, stored
from babysit.scope.ledger import Ledger
from babysit.scope.models import Approval, Delivery, Grant, Write
from babysit.state import overview, waiting
from babysit.state.facts import FindingFacts, PullFacts
from babysit.state.needs import JobNeed
from tests.support.sample import ADD

START = datetime(2026, 1, 1, 12, tzinfo=UTC)
CODEX = github.Author(login="chatgpt-codex-connector", is_bot=True)
COLLEAGUE = github.Author(login="sample-reviewer", association="MEMBER")
GREEN = github.Check(name="test", conclusion="success", number=1)
SNAPSHOT = github.Snapshot(
    **dict.fromkeys(("id", "repository_id", "url", "title", "head_branch", "base"), "x"),
    repository="acme/widgets", head_repository="acme/widgets", number=1, author=github.Author(login="sample-author"),
    head="", base_branch="main", viewer="sample-maintainer", mergeable="MERGEABLE", merge_state="CLEAN",
    checks=(GREEN,),
)  # fmt: skip


class Story:
    def __init__(self, **snapshot):
        self.ids = itertools.count(2)  # 1 is the green check's
        self.now = START
        self.person = User(pk=1, username="sample-approver")
        self.pull = Pull(pk=1, repository=Repository(pk=1, name="acme/widgets"), number=1, reads_served=1)
        self.pull.snapshot = replace(SNAPSHOT, **snapshot)
        self.findings = []
        self.rows = defaultdict(list)  # by the field of PullFacts or of Ledger
        self.jobs = {}
        self.more = {}  # other fields of PullFacts
        self.moved()

    # What follows from it

    def facts(self):
        ledger = Ledger(**{name: list(self.rows[name]) for name in ("grants", "approvals", "writes", "deliveries")})
        return PullFacts(
            pull=self.pull,
            now=self.now,
            findings=[finding.facts() for finding in self.findings],
            jobs=self.jobs,
            ledger=ledger,
            **{name: self.rows[name] for name in ("fixes", "checks", "job_logs", "diagnoses", "tryouts", "judgments")},
            **self.more,
        )

    def overview(self):
        return overview.derive(self.facts())

    def reasons(self):
        return {reason.code: reason for reason in waiting.readiness(self.overview()).reasons}

    def actions(self, kind=None):
        return [action for action in self.overview().table.actions if kind in (None, action.kind)]

    def questions(self):
        return [need.question for need in self.overview().needs if isinstance(need, JobNeed)]

    # How things stand

    def given(self, **facts):
        self.more |= facts
        return self

    def with_pull(self, **fields):
        for name, value in fields.items():
            setattr(self.pull, name, value)
        return self

    def with_row(self, name, row):
        self.rows[name].append(row)
        return self

    # What happens on GitHub

    def tick(self, seconds=1):
        self.now += timedelta(seconds=seconds)
        return self.now

    def waited(self, seconds):
        """While Babysit was watching."""
        self.pull.confirmed_at = self.tick(seconds)
        return self

    def github(self, **changes):
        self.pull.snapshot = replace(self.pull.snapshot, **changes)
        return self

    def read(self):
        self.pull.read_at = self.pull.confirmed_at = self.tick()
        self.pull.changed_at = START
        return self

    def moved(self, head=None, commits=(), lines=10):
        """A new head has been read."""
        self.pull.head = head or f"{next(self.ids):07d}" + "h" * 33
        changes = [{"path": "calc.py", "added": lines, "removed": 0}]
        self.pull.latest_head = Head(
            sha=self.pull.head, commits=list(commits), changes=changes, began_at=self.now, seen_at=self.now
        )
        return self.github(head=self.pull.head).read()

    def stacked(self, state="open", head="below"):
        parent = github.Layer(
            number=9, title="Below", url="", state=state, head=head, head_branch="x", base_branch="main"
        )
        self.pull.latest_head.merge_base = self.pull.snapshot.base
        return self.github(stack=github.Stack(below=(parent,), trunk="trunk"))

    def conflicted(self):
        self.pull.latest_head.conflicts = ["calc.py"]
        return self.github(mergeable="CONFLICTING")

    def raised(self, author=CODEX, **claim):
        self.findings.append(FindingStory(self))
        return self.findings[-1].claimed(author, **claim)

    def shows(self, field, *more):
        """Adds to one of the snapshot's lists."""
        return self.github(**{field: (*getattr(self.pull.snapshot, field), *more)})

    def comment(self, author, body="", **fields):
        pk = next(self.ids)
        url = f"https://example.com/{pk}"
        return github.Comment(id=f"C{pk}", url=url, author=author, body=body, created_at=self.tick(), **fields)

    def commented(self, author, body):
        return self.shows("conversation", self.comment(author, body))

    def reviewed(self, author=CODEX, body="No issues.", state="COMMENTED"):
        return self.shows("reviews", self.comment(author, body, state=state, commit=self.pull.head))

    def discussed(self, *authors, **fields):
        """A thread from which no finding came."""
        comments = tuple(self.comment(author, commit=self.pull.head) for author in authors)
        thread = github.Thread(id=f"T{next(self.ids)}", path="calc.py", line=2, comments=comments, **fields)
        return self.shows("threads", thread)

    def resolved(self):
        return self.github(threads=tuple(replace(thread, resolved=True) for thread in self.pull.snapshot.threads))

    def reacted(self, content="EYES", author=CODEX):
        return self.shows("reactions", github.Reaction(author=author, content=content, created_at=self.tick()))

    def reported(self, name, conclusion="success", **fields):
        return self.shows("checks", github.Check(name=name, conclusion=conclusion, number=next(self.ids), **fields))

    def workflow(self, name="CI", conclusion="", number=7):
        return self.shows("workflow_runs", github.WorkflowRun(number=number, name=name, conclusion=conclusion))

    def failed(self, name="unit", blame=None, cause="cause", log=True, run=7, error=""):
        check = self.reported(name, "failure", run=run).pull.snapshot.checks[-1]
        if log:
            self.rows["job_logs"].append(JobLog(number=check.number, name=name, cause=cause, error=error))
        if blame:
            self.rows["diagnoses"].append(Diagnosis(head=self.pull.head, cause=cause, verdict=blame))
        return self

    # What agents and people do

    def opened(self, **fields):
        """The jobs that are needed now."""
        for need in self.overview().needs:
            if isinstance(need, JobNeed):
                self.jobs[need.key] = self.job(need.question, key=need.key, finding=need.finding, **fields)
        return self

    def job(self, question, **fields):
        return Job(pk=next(self.ids), role=question.role, head=self.pull.head, about=question.stored(), **fields)

    def fix(self, question, check, patch=ADD.patch, undoes=(), **fields):
        job = self.job(question, finding=fields["finding"].pk if "finding" in fields else None)
        fix = Fix(pk=next(self.ids), job=job, message="Mend it", patch=patch, **fields)
        self.rows["fixes"].append(fix)
        if check:
            self.check(fix, check, undoes=list(undoes))
        return fix

    def check(self, fix, state, **fields):
        self.rows["checks"].append(
            FixCheck(fix=fix, head=self.pull.head, state=state, reason=f"It is {state}.", **fields)
        )

    def mended(self, check="sound", cause="cause"):
        """A fix for a failed check."""
        self.fix(ToFixFailure(cause=cause), check)
        return self

    def judged(self, verdict):
        """Every reviewer, on its present evidence."""
        for review in self.overview().reviews:
            who = review.reviewer
            judgment = Judgment(reviewer=who.key, head=self.pull.head, evidence=who.evidence, verdict=verdict)
            self.rows["judgments"].append(judgment)
        return self

    def waived(self, code):
        return self.given(waived={*self.more.get("waived", ()), self.reasons()[code].waiver})

    def revoked(self):
        self.rows["grants"][-1].revoked_at = self.tick()
        return self

    def grant(self, **fields):
        self.rows["grants"].append(Grant(pk=next(self.ids), person=self.person, at=self.tick(), **fields))
        return self.rows["grants"][-1]

    def approved(self, kind=None, grant=None, **fields):
        grant = grant or self.grant()
        for action in self.overview().table.undecided:
            if kind in (None, action.kind):
                approval = Approval(
                    pk=next(self.ids), grant=grant, digest=action.digest, kind=action.kind, title=action.title,
                    details=stored(action.terms), findings=list(action.findings), **fields,
                    fix_id=action.terms.fix if isinstance(action.terms, Commit) else None,
                )  # fmt: skip
                self.rows["approvals"].append(approval)
        return self

    # What Babysit does

    def verified(self, result="passed", **fields):
        commits = [
            {"approval": each.pk, "sha": f"{each.pk:07d}" + "c" * 33} for each in self.overview().schedule.commits
        ]
        self.rows["deliveries"].append(Delivery(head=self.pull.head, commits=commits, result=result, **fields))
        return self

    def pushed(self, read=True):
        batch = self.verified().rows["deliveries"][-1]
        batch.pushed_at = self.tick()
        for approval in self.rows["approvals"]:
            if approval.pk in batch.members:
                approval.commit = batch.members[approval.pk]
                approval.done_at = batch.pushed_at
        return self.moved(batch.tip, batch.members.values()) if read else self

    def posted(self):
        for approval in self.overview().schedule.to_post:
            approval.done_at = self.tick()
        return self.read()

    def held(self, why="GitHub refused."):
        self.rows["approvals"][-1].held = why
        return self

    def reran(self, times):
        """A flaky check, which fails again after each re-run."""
        for _ in range(times):
            self.approved(ActionKind.RERUN).posted().failed()
        return self

    def wrote(self, kind, state, **fields):
        self.rows["writes"].append(Write(kind=kind, state=state, approval=self.rows["approvals"][-1], **fields))
        return self


class FindingStory:
    def __init__(self, story):
        self.story = story
        self.finding = Finding(pk=next(story.ids), pull=story.pull, title="It subtracts", path="calc.py")
        self.rows = defaultdict(list)

    def facts(self):
        pk = self.finding.pk
        return FindingFacts(
            finding=self.finding,
            pull=self.story.pull,
            fixes=[fix for fix in self.story.rows["fixes"] if fix.finding_id == pk],
            checks=self.story.rows["checks"],
            pushes=[each for each in self.story.rows["approvals"] if each.commit and pk in each.findings],
            **self.rows,
        )

    def state(self):
        return self.story.overview().finding(self.finding.pk)

    def claimed(self, author=CODEX, thread=None, **fields):
        """In a new thread, unless one is named. With an empty name, in a review's body."""
        story = self.story
        pk = next(story.ids)
        thread = f"T{pk}" if thread is None else thread
        said = github.Comment(id=f"C{pk}", url=f"https://example.com/{pk}", author=author, body="", created_at=START)
        if thread and thread not in [each.id for each in story.pull.snapshot.threads]:
            story.github(
                threads=(
                    *story.pull.snapshot.threads,
                    github.Thread(id=thread, path="calc.py", line=2, comments=(said,)),
                )
            )
        bot = "Codex" if author is CODEX else ""
        comment = Comment(pk=pk, node_id=said.id, thread=thread, url=said.url, author=author.login, bot=bot)
        return self._add("claims", Claim(pk=pk, comment=comment, created_at=story.tick(), **fields))

    def claims(self):
        return [claim.pk for claim in self.rows["claims"]]

    def reopened(self, author=CODEX):
        """By a new claim, in a thread of its own."""
        self.finding.round += 1
        return self.claimed(author)

    def withdrawn(self, nth=0):
        return self._add("withdrawn", self.rows["claims"].pop(nth))

    def split_off(self, nth=-1):
        """The claim goes to a finding that is no part of the story."""
        self.rows["claims"].pop(nth)
        self.finding.round += 1
        return self

    def investigated(self, verdict, **fields):
        fields = {"reason": "It is meant.", "job": Job(head=self.story.pull.head)} | fields
        investigation = Investigation(round=self.finding.round, verdict=verdict, **fields)
        return self._add("investigations", investigation)

    def decided(self, kind, **fields):
        story = self.story
        decision = Decision(
            pk=next(story.ids),
            round=self.finding.round,
            kind=kind,
            reason="We know.",
            person=story.person,
            at=story.tick(),
            **fields,
        )
        return self._add("decisions", decision)

    def hinted(self, role, seen=-1):
        seen = self.rows["proofs"][seen].pk if self.rows["proofs"] and seen is not None else None
        return self._add("hints", Hint(pk=next(self.story.ids), role=role, proof=seen, at=self.story.tick()))

    def proof(self, **fields):
        story = self.story
        fields = {"command": "python proof.py", "target": "calc.py", "covers": self.claims(), "job_id": 1} | fields
        return self._add(
            "proofs", Proof(pk=next(story.ids), round=self.finding.round, created_at=story.tick(), **fields)
        )

    def ran(self, outcome, **fields):
        """The latest proof, on the present head."""
        proof = self.rows["proofs"][-1]
        verdict = Verdict(
            proof=proof, head=self.story.pull.head, outcome=outcome, reason="It ran.", at=self.story.tick(), **fields
        )
        return self._add("verdicts", verdict)

    def proven(self, outcome="reproduced", **fields):
        return self.proof().ran(outcome, **fields)

    def inherited(self):
        """A bug that the layer below has too."""
        self.story.stacked()
        return self.proven(on_base="fails")

    def traced(self, **fields):
        basis = tracing.basis(self.story.pull.snapshot)
        return self._add("traces", Trace(proof=self.rows["proofs"][-1], basis=basis, layer=9, **fields))

    def drafted(self, check="sound", proven=True, **fields):
        question = ToFixFinding(round=self.finding.round, path="calc.py", hint=None)
        proof = self.rows["proofs"][-1] if proven else None
        self.story.fix(question, check, finding=self.finding, proof=proof, **{"covers": self.claims()} | fields)
        return self

    def checked(self, state):
        self.story.check(self.facts().fixes[-1], state)
        return self

    def pushed(self, read=True):
        self.story.approved(ActionKind.COMMIT).pushed(read)
        return self

    def fixed(self):
        """Proven, drafted and pushed; and the proof passes on the new head."""
        return self.proven().drafted().pushed().ran("not_reproduced", flipped=True)

    def moved(self):
        self.story.moved()
        return self

    def _add(self, name, row):
        self.rows[name].append(row)
        return self


def drafted(story, author=CODEX, **fields):
    """One more finding, with a proven fix."""
    return story.raised(author).proven().drafted(**fields).story


def skipped(story, author=CODEX, **claim):
    """One more finding, which needs only a reply."""
    return story.raised(author, **claim).investigated("skip").story


def obstacle(cleared=False):
    return Obstacle(pk=1, text="There is no sandbox.", cleared_at=START if cleared else None)
