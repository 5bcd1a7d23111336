"""GitHub, git and the sandbox as values, in place of the functions through which Babysit reaches them.

A claim is about a topic, and a commit is the set of topics that have been dealt with. The rest is Babysit's own:
the database, intake, jobs, rules, tasks and the outbox.
"""

import contextlib
import itertools
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from types import SimpleNamespace
from unittest import mock

from django.utils import timezone

from babysit.findings import citations, gates
from babysit.git import conventions, history, push
from babysit.github import read, write
from babysit.github import values as github
from babysit.github.errors import Unavailable
from babysit.proofs import drafts, fix, trials
from babysit.proofs.models import FixCheck, Verdict
from babysit.pulls import access
from babysit.scope import commits, verification
from babysit.scope.checking import Report
from babysit.scope.models import Delivery
from babysit.text import digest
from tests.promises.base import INHERITED, TRUNK, Base
from tests.support.story import SNAPSHOT

TOPICS = {
    "overflow": "Totals overflow for huge invoices.",
    "rounding": "Halves are rounded toward zero.",
    "phantom": "Negative refunds lose their sign.",
    "naming": "Please rename that variable.",
}
BUGS = ("overflow", "rounding")
BABYSIT = github.Author(login=SNAPSHOT.viewer, association="MEMBER")
BASE = TRUNK
SHOWN_LATE = timedelta(seconds=20)


class Crash(BaseException):
    """The process dies, so nothing catches it."""


@dataclass(frozen=True)
class Commit:
    parent: str = ""
    done: frozenset[str] = frozenset()
    patch: str = ""  # for one of Babysit's
    message: str = ""
    clashes: int = 0  # how many of the base's clashing changes it has
    merged: str = ""  # its second parent


@dataclass
class Thread:
    id: str
    comments: list[github.Comment] = field(default_factory=list)
    resolved: bool = False


def patch_for(topic, variant):
    return f"diff --git a/calc.py b/calc.py\n--- a/calc.py\n+++ b/calc.py\n@@ -1 +1 @@\n-old\n+{topic} {variant}\n"


def topic_of_patch(patch):
    return patch.rpartition("\n+")[2].split()[0]


def topic_of_claim(claim):
    return next(topic for topic, text in TOPICS.items() if text in claim.text)


class World:
    def __init__(self, witness):
        self.witness = witness  # it is told of each run and each write
        self.ids = itertools.count(1)
        self.commits = {BASE: Commit()}
        self.head = self.commit(BASE, frozenset())
        self.base = Base(self)
        self.issues: dict[str, str] = {}
        self.threads: list[Thread] = []
        self.conversation: list[github.Comment] = []
        self.hidden_until: dict[str, datetime] = {}
        self.mishap = ""  # what befalls the next write, or the next verification
        self.failing = None  # the delivery that it befell

    def commit(self, parent, done, patch="", name=None, message="", **more):
        sha = (digest(name or next(self.ids)) * 2)[:40]
        self.commits[sha] = Commit(parent, done, patch, message, **{"clashes": self.commits[parent].clashes, **more})
        return sha

    def ancestry(self, sha):
        return [*self.ancestry(self.commits[sha].parent), sha] if sha != BASE else []

    def comment(self, author, body):
        pk = next(self.ids)
        url = f"https://example.com/{pk}"
        return github.Comment(
            id=f"C{pk}", number=pk, url=url, author=author, body=body, created_at=timezone.now(), commit=self.head
        )

    def shown(self, comments):
        now = timezone.now()
        return tuple(each for each in comments if self.hidden_until.get(each.id, now) <= now)

    @contextlib.contextmanager
    def in_place(self):
        mirror = SimpleNamespace(files=lambda commit: {}, fetch=lambda *_: None, has=lambda commit: True)
        stand_ins = [
            (access, "github", contextlib.nullcontext),
            (access, "remote", lambda *_: None),
            (access, "mirror", lambda *_: mirror),
            (read, "snapshot", self._snapshot),
            (read, "thread_comments", lambda _, thread: self.shown(self._thread(thread).comments)),
            (write, "reply", self._reply),
            (write, "comment", self._comment),
            (write, "issue", self._issue),
            (read, "issues_by", self._issues_shown),
            (write, "resolve", self._resolve),
            (conventions, "of", lambda *_: conventions.Conventions()),
            (history, "merge_base", lambda *_: BASE),
            (history, "committed_at", lambda *_: timezone.now()),
            (history, "commits", lambda _, base, head: self.ancestry(head)),
            (history, "changes", lambda *_: [history.Change("calc.py", 1, 1)]),
            (history, "contains", lambda _, head, commit: commit in self.ancestry(head)),
            (push, "tip", lambda *_: self.head),
            (push, "landed", lambda _, remote, branch, commit: commit in self.ancestry(self.head)),
            (push, "push", self._push),
            (commits, "build", self._build),
            (citations, "check", lambda *_: ([], [])),
            (gates, "confirmation", lambda *_, **__: []),
            (trials, "judge", self._judge),
            (fix, "_patch", lambda job, given, edits: given),
            (drafts, "check", self._check),
            (verification.Verifier, "check", lambda verifier, _: self._verify(verifier.delivery)),
            (verification, "commands", lambda *_: []),
            *self.base.stand_ins(),
        ]
        with contextlib.ExitStack() as stack:
            for owner, name, stand_in in stand_ins:
                stack.enter_context(mock.patch.object(owner, name, stand_in))
            yield

    # GitHub

    def _snapshot(self, *_):
        threads = tuple(
            github.Thread(
                id=each.id, path="calc.py", line=2, resolved=each.resolved, comments=self.shown(each.comments)
            )
            for each in self.threads
        )
        snapshot = replace(SNAPSHOT, head=self.head, threads=threads, conversation=self.shown(self.conversation))
        return self.base.shown_in(snapshot)

    def _thread(self, thread):
        return next(each for each in self.threads if each.id == thread)

    def _reply(self, client, repository, number, first, body):
        thread = next(each for each in self.threads if each.comments[0].number == first)
        return self._post(thread.comments, thread.id, body)

    def _comment(self, client, repository, number, body):
        return self._post(self.conversation, "", body)

    def _post(self, among, thread, body):
        is_late = self.mishap == "late answer"
        with self._writing():
            self.witness.posted(thread, body)
            among.append(self.comment(BABYSIT, body))
            if is_late:
                self.hidden_until[among[-1].id] = timezone.now() + SHOWN_LATE
        return among[-1].url

    def _issue(self, client, repository, title, body):
        url = f"https://example.com/issues/{next(self.ids)}"
        is_late = self.mishap == "late answer"
        with self._writing():
            self.witness.opened(f"{title}\n\n{body}")
            self.issues[url] = body
            if is_late:
                self.hidden_until[url] = timezone.now() + SHOWN_LATE
        return url

    def _issues_shown(self, *_, since):
        now = timezone.now()
        return {url: body for url, body in self.issues.items() if self.hidden_until.get(url, now) <= now}

    def _resolve(self, client, thread):
        with self._writing():
            self.witness.resolved(self._thread(thread))
            self._thread(thread).resolved = True

    @contextlib.contextmanager
    def _writing(self):
        mishap, self.mishap = self.mishap, ""
        if mishap == "crash before":
            raise Crash
        if mishap == "no answer":
            raise Unavailable("GitHub answered 502.")
        yield
        if mishap == "crash after":
            raise Crash
        if mishap == "late answer":
            raise Unavailable("GitHub answered 502.")

    # Git

    def _build(self, delivery, approvals):
        if merge := delivery.merge:
            name = (merge.pk, approvals[0].pk)
            return [(approvals[0], self.base.merged_into(merge.head, merge.base, patch=merge.diff, name=name))]
        built = []
        tip = delivery.head
        for approval in approvals:
            done = self.commits[tip].done
            topic = topic_of_patch(approval.fix.patch)
            if topic not in done:  # two fixes for one topic overlap
                tip = self.commit(
                    tip, done | {topic}, approval.fix.patch, name=(tip, approval.pk), message=approval.text
                )
                built.append((approval, tip))
        return built

    def _push(self, mirror, remote, branch, commit, *, onto):
        if self.head != onto:
            raise push.BranchMoved("It moved.")
        with self._writing():
            self.witness.pushed([self.commits[sha].patch for sha in self.ancestry(commit)[len(self.ancestry(onto)) :]])
            self.witness.merged(self.commits[commit], onto)
            self.head = commit

    # The sandbox

    def _judge(self, proof, head, *, delivered=False, in_full=False):
        topic = proof.command
        outcome = "not_reproduced"
        if topic in BUGS and topic not in self.commits[head].done:
            outcome = "reproduced"
        elif topic in BUGS and not delivered:
            outcome = "already_fixed"
        verdict = Verdict(head=head, outcome=outcome, reason="It ran.", flipped=True, observed=topic, failed_on=BASE)
        verdict.on_base = "fails" if (outcome, topic) == ("reproduced", INHERITED) else ""
        return trials.Judged(proof, verdict)

    def _verify(self, delivery):
        if self.mishap == "failed verification":
            self.mishap = ""
            self.failing = delivery
        return Report(Delivery.Result.FAILED if delivery is self.failing else Delivery.Result.PASSED)

    def _check(self, draft, head, *, in_full=False):
        is_there = topic_of_patch(draft.patch) in self.commits[head].done
        return drafts.Checked(FixCheck(head=head, state="contained" if is_there else "sound", reason="It was tried."))
