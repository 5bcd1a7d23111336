"""Pull requests with many findings, cheaply. Their comments are really read, and their evidence is copied.

    crowd = Crowd(babysit, hub)
    pull = crowd.add(300)

The first pull request is small, and is worked for real. The copies are for looking at: no run stands behind them.
"""

import copy
import json
from functools import partial

from django.db import models

from babysit.agents.models import Job
from babysit.demo.busy import team
from babysit.demo.busy.samples import PROJECT, Feature, Sample
from babysit.demo.script import RESULT, script
from babysit.environments.models import Run
from babysit.findings.models import Finding
from babysit.proofs.models import FixCheck, Verdict
from babysit.pulls import watching
from babysit.pulls.changes import changing
from babysit.text import digest

MIX = (
    *("last-page", "lost-cent"),  # reproduced, with a commit
    *("unused-import", "page-size", "unused-footer"),  # confirmed, with a commit
    "retention",  # to decide
    "page-overlap",  # not reproduced
    *("shared-cache", "translate"),  # out of scope
    *("linear-search", "docstring", "injection", "encode-page", "magic-delay"),  # skipped
    "configurable",  # skipped, in a review's body
)
FEATURES = [Feature(*name.split("/")) for plan in team.PLANS for name in plan["features"]]
ORIGINAL = Feature("promotions", "giveaway")  # words that nothing else has, since they are replaced in each copy


class Crowd:
    def __init__(self, babysit, hub):
        self.babysit = babysit
        self.repository = hub.repository("acme/widgets", PROJECT["main"])
        samples = [Sample(name, ORIGINAL) for name in MIX]
        self.first = self._read(samples)
        self._work(partial(script, findings=[sample.answers for sample in samples]))
        self._originals = [self._finding(self.first, sample) for sample in samples]

    def add(self, findings):
        """Another watched pull request, as the local GitHub has it. Each 15 findings are the whole mix."""
        assert findings <= len(FEATURES) * len(MIX)
        samples = [Sample(MIX[number % len(MIX)], FEATURES[number // len(MIX)]) for number in range(findings)]
        pull = self._read(samples)
        with changing(watching.find(pull.url)):
            for number, sample in enumerate(samples):
                original = self._originals[number % len(MIX)]
                Copier(original, self._finding(pull, sample), sample.feature).copy_evidence()
        return pull

    def _read(self, samples):
        features = dict.fromkeys(sample.feature for sample in samples)
        files = {path: text for feature in features for path, text in feature.files.items()}
        pull = self.repository.open_pull("Move the sample back office to the new API", files)
        pull.check("test")
        team.post(pull, samples)
        self.babysit.run("watch", pull.url)
        self.babysit.run("sync", pull.url)
        return pull

    def _work(self, script):
        while (job := self.babysit.next())["job"]:
            answers = []
            tool, arguments = script(job["brief"], answers)
            while tool != RESULT:
                answers.append(self.babysit.call(job, tool, **arguments))
                tool, arguments = script(job["brief"], answers)
            self.babysit.submit(job, arguments)
        self.babysit.sync()

    def _finding(self, pull, sample):
        here = {"pull__number": pull.number, "pull__repository__name": self.repository.name}
        return Finding.objects.select_related("pull").get(**here, path=sample.path, line=sample.line)


class Copier:
    """Gives one finding the rows of another, in its own feature's words."""

    def __init__(self, original, finding, feature):
        self.original = original
        self.finding = finding
        self.words = {
            ORIGINAL.area: feature.area,
            ORIGINAL.thing: feature.thing,
            ORIGINAL.thing.title(): feature.thing.title(),
        }

    def copy_evidence(self):
        original, finding, pull = self.original, self.finding, self.finding.pull
        covers = list(finding.claims.values_list("pk", flat=True))
        runs = self._copies(Run.objects.filter(finding=original.pk), pull=pull, finding=finding.pk)
        jobs = {
            job.pk: self._copy(job, pull=pull, finding=finding.pk, head=pull.head, key=digest(job.key, finding.pk))
            for job in Job.objects.filter(finding=original.pk, end=Job.End.ACCEPTED)
        }
        for investigation in original.investigations.all():
            self._copy(investigation, finding=finding, job=jobs[investigation.job_id])
        proofs = {
            proof.pk: self._copy(proof, finding=finding, job=jobs[proof.job_id], covers=covers)
            for proof in original.proofs.all()
        }
        for verdict in Verdict.objects.filter(proof__finding=original):
            copied = self._copy(verdict, proof=proofs[verdict.proof_id], head=pull.head)
            copied.runs.set(runs[run.pk] for run in verdict.runs.all())
        for fix in original.fixes.all():
            links = {"job": jobs[fix.job_id], "proof": proofs.get(fix.proof_id)}
            drafted = self._copy(fix, pull=pull, finding=finding, covers=covers, **links)
            for check in FixCheck.objects.filter(fix=fix):
                copied = self._copy(check, fix=drafted, head=pull.head)
                copied.runs.set(runs[run.pk] for run in check.runs.all())
        after_intake = original.pull.events.filter(finding=original.pk).order_by("pk")[1:]
        self._copies(after_intake, pull=pull, finding=finding.pk)

    def _copies(self, rows, **changes):
        """By the ids of their originals."""
        return {row.pk: self._copy(row, **changes) for row in rows}

    def _copy(self, original, **changes):
        row = copy.copy(original)
        row.pk = None
        for field in row._meta.concrete_fields:
            if isinstance(field, models.TextField | models.JSONField):
                setattr(row, field.name, self._reworded(getattr(row, field.name)))
        for name, value in changes.items():
            setattr(row, name, value)
        row.save(force_insert=True)
        return row

    def _reworded(self, value):
        text = json.dumps(value)
        for old, new in self.words.items():
            text = text.replace(old, new)
        return json.loads(text)
