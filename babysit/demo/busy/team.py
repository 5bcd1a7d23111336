"""The busy team's pull requests on the local GitHub, and the script for the agent that works on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from babysit.demo import scenario
from babysit.demo.busy import comments
from babysit.demo.busy.samples import PROJECT, Feature, Sample, long_review, read
from babysit.demo.github import LocalGitHub, Pull, Write
from babysit.demo.model import Script
from babysit.demo.script import script

PLANS: list[dict[str, Any]] = read("team")["pull"]
REPOSITORY = "sample/shop"
LEAD = PLANS[0]["author"]  # who has the long review, a conflict, a failed check and requested changes


@dataclass(frozen=True)
class Team:
    pulls: Sequence[Pull]
    script: Script


def open_pulls(hub: LocalGitHub, *, pulls: int = 15, findings: int = 150) -> Team:
    """The first pull request has that many findings. The defaults are also the most that there are samples for."""
    opened = []
    known = []
    for plan in PLANS[:pulls]:
        features = [Feature(*name.split("/")) for name in plan["features"]]
        if plan is PLANS[0]:
            samples = long_review(features, findings)
        else:
            samples = [Sample(name, features[0]) for name in plan.get("remarks", [])]
        pull = _open(hub, plan, features)
        post(pull, samples)
        _review(pull, plan)
        _check(pull, plan)
        opened.append(pull)
        known += [sample.answers for sample in samples]
    failures = [plan["failure"] for plan in PLANS if "failure" in plan]
    hub.after_write = _react
    return Team(opened, partial(script, findings=known, failures=failures))


def _open(hub: LocalGitHub, plan: dict[str, Any], features: Sequence[Feature]) -> Pull:
    name = plan.get("repository", REPOSITORY)
    repository = hub.find(name) or hub.repository(name, PROJECT["main"])
    files = {path: text for feature in features for path, text in feature.files.items()}
    things = ", ".join(f"{feature.thing}s" for feature in features)
    body = f"Sample pull request. Adds the service, the back office's list and the API's guide for: {things}."
    pull = repository.open_pull(plan["title"], files, body=body, author=plan["author"])
    pull.draft = plan.get("draft", False)
    if plan.get("conflicts"):
        guide = features[0].filled(PROJECT["file"]["guide"]["path"])
        repository.commit({guide: "# Planned\n\nThis API does not exist yet.\n"}, "Announce an API that is planned")
    return pull


def post(pull: Pull, samples: Sequence[Sample]) -> None:
    posted = [comment for sample in samples for comment in sample.comments]
    posted.sort(key=lambda comment: (comment.path, comment.line))
    threads = [comment for comment in posted if not comment.in_body]
    folded = [comment for comment in posted if comment.in_body]
    for comment in threads:
        pull.thread(comment.author, comment.path, comment.line, comment.body)
    if folded:
        its_threads = sum(comment.author == comments.CODERABBIT for comment in threads)
        pull.review(comments.CODERABBIT, comments.review_body(folded, its_threads))


def _review(pull: Pull, plan: dict[str, Any]) -> None:
    if "approved_by" in plan:
        pull.review(plan["approved_by"], state="APPROVED")
    if "changes_requested_by" in plan:
        pull.review(plan["changes_requested_by"], state="CHANGES_REQUESTED")
    for thread in pull.threads:
        thread.resolved = plan.get("resolved", False)


def _check(pull: Pull, plan: dict[str, Any]) -> None:
    if "failure" in plan:
        pull.check("test", "failure", log=plan["failure"]["log"])
    else:
        pull.check("test")
    if "coverage" in plan:
        pull.check("coverage", "failure", app="sample-coverage", summary=plan["coverage"])
    pull.on_push = scenario.run_ci


def _react(write: Write) -> None:
    scenario.reviewer_answers(write)
    if write.kind == "rerun" and write.pull:
        scenario.pass_soon(write.pull)
