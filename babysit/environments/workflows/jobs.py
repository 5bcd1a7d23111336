"""Workflow files as plain jobs: one for each combination of a matrix that runs on Linux for a pull request.

Expressions are filled in, and the repository's own actions and reusable workflows are put in place.
"""

import contextlib
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from babysit.environments.folder import Folder, table
from babysit.environments.values import Omission, Service
from babysit.environments.variables import ROOT
from babysit.environments.workflows import containers, documents, expressions, matrix, steps
from babysit.environments.workflows.expressions import Context, Secret, Unknown, Variables, known, table_of
from babysit.environments.workflows.steps import Step
from babysit.errors import Problem

FOLDER = ".github/workflows"
WORKFLOW = re.compile(r"[^/]+\.ya?ml")
OTHER_SYSTEM = re.compile(r"(?i)windows|macos")
DEEPEST = 4  # actions and workflows that call others
MOST_STEPS = 300
RUNNER = {"os": "Linux", "arch": "X64", "temp": "/tmp"}
GITHUB = {"workspace": ROOT, "sha": "0" * 40, "run_id": "1", "run_number": "1", "actor": "babysit"}


@dataclass(frozen=True, kw_only=True)
class WorkflowJob:
    file: str
    name: str
    on_pull_request: bool
    experimental: bool
    services: tuple[Service, ...]
    image: str  # of its container
    variables: frozenset[str]  # those that all its steps get
    steps: tuple[Step, ...]
    left_out: tuple[Omission, ...]

    @property
    def where(self) -> str:
        return _where(self.file, self.name)


def read(root: Folder) -> tuple[list[WorkflowJob], list[Omission]]:
    """The jobs, and the files and jobs that are left out whole."""
    reader = _Reader(root)
    for name in sorted(filter(WORKFLOW.fullmatch, (root / FOLDER).below())):
        reader.add_file(f"{FOLDER}/{name}")
    return reader.jobs, list(dict.fromkeys(reader.left_out))


@dataclass
class _Reader:
    root: Folder
    jobs: list[WorkflowJob] = field(default_factory=list)
    left_out: list[Omission] = field(default_factory=list)

    def add_file(self, file: str) -> None:
        workflow = self._load(file)
        if event := _event(workflow.get("on")):
            ref = "refs/pull/1/merge" if event == "pull_request" else Unknown()
            github = GITHUB | {"event_name": event, "ref": ref}
            self._add_jobs(file, workflow, {"github": github, "runner": RUNNER, "inputs": {}}, DEEPEST)
        elif workflow and "workflow_call" not in documents.names(workflow.get("on")):
            self._omit(file, "", "It runs neither for pull requests nor for pushes to a branch.")

    def _load(self, file: str) -> dict[str, Any]:
        try:
            return documents.load(self.root, file)
        except Problem as problem:
            self._omit(file, "", str(problem))
            return {}

    def _omit(self, file: str, job: str, why: str) -> None:
        self.left_out.append(Omission(_where(file, job), "The whole job" if job else "The whole file", why))

    def _add_jobs(self, file: str, workflow: dict[str, Any], outer: Context, depth: int) -> None:
        env = table_of(workflow.get("env"), {**outer, "env": {}})
        for name, given in table(workflow, "jobs").items():
            job = table(given)
            contexts = [{**outer, "env": env, "matrix": m} for m in matrix.combinations(job.get("strategy"), outer)]
            on_linux = [context for context in contexts if _is_on_linux(job, context)]
            called = documents.text(job.get("uses"))
            if job.get("environment"):
                self._omit(file, name, "It deploys, or needs an environment's secrets.")
            elif not expressions.may_hold(job.get("if"), contexts[0]):
                self._omit(file, name, "Its condition does not hold for a pull request.")
            elif not on_linux:
                self._omit(file, name, "It does not run on Linux.")
            elif called.startswith("./") and depth:
                self._add_called(posixpath.normpath(called), job, on_linux, depth - 1)
            elif called:
                self._omit(file, name, f"It runs a workflow of another repository, {called.partition('@')[0]}.")
            else:
                self.jobs += [self._job(file, name, workflow, job, context) for context in on_linux]

    def _add_called(self, file: str, job: dict[str, Any], contexts: list[dict[str, Any]], depth: int) -> None:
        workflow = self._load(file)
        for context in contexts:
            if len(self.jobs) < 4 * matrix.MOST:
                inputs = _inputs(table(workflow, "on", "workflow_call"), job, context)
                self._add_jobs(file, workflow, {**context, "inputs": inputs}, depth)

    def _job(self, file: str, name: str, workflow: dict[str, Any], job: dict[str, Any], outer: Context) -> WorkflowJob:
        where = _where(file, name)
        env = {**outer["env"], **table_of(job.get("env"), outer)}
        described = {host: _filled_in(each, {**outer, "env": env}) for host, each in table(job, "services").items()}
        services, left_out = containers.of_job(described, where)
        ports = {service.host: {"ports": containers.ports(service)} for service in services}
        context = {**outer, "env": env, "job": {"services": ports}}
        defaults = table(workflow, "defaults", "run") | table(job, "defaults", "run")
        withheld = {variable: value for variable, value in env.items() if isinstance(value, Unknown)}
        left_out += [
            Omission(where, f"The variable {variable}", steps.why(value)) for variable, value in withheld.items()
        ]
        optional = job.get("continue-on-error")
        container = table(job, "container") or {"image": job.get("container")}
        return WorkflowJob(
            file=file,
            name=name,
            on_pull_request=outer["github"]["event_name"] == "pull_request",
            experimental=bool(optional) and expressions.may_hold(optional, context),
            services=tuple(services),
            variables=frozenset(env),
            image=known(table_of(container, context)).get("image", ""),
            steps=steps.in_the_checkout(tuple(self._steps(job.get("steps"), defaults, context, DEEPEST))[:MOST_STEPS]),
            left_out=tuple(left_out),
        )

    def _steps(self, listed: object, defaults: dict[str, Any], outer: Context, depth: int) -> Iterator[Step]:
        for step in documents.tables(listed)[:MOST_STEPS]:
            own = table_of(step.get("env"), outer)
            context = {**outer, "env": {**outer["env"], **own}}
            if not expressions.may_hold(step.get("if"), context):
                continue
            uses = documents.text(step.get("uses"))
            files = self.root.present(f"{uses}/action.yml", f"{uses}/action.yaml") if uses.startswith("./") else []
            if files and depth:
                action = self._load(files[0])
                inner = {**context, "inputs": _inputs(action, step, context)}
                yield from self._steps(table(action, "runs").get("steps"), {}, inner, depth - 1)
            else:
                yield steps.read(defaults | step, context, any(isinstance(value, Secret) for value in own.values()))


def _event(triggers: object) -> str:
    events, push = documents.names(triggers), table(triggers, "push")
    if "pull_request" in events:
        return "pull_request"
    only_tags = "tags" in push and not {"branches", "branches-ignore"} & push.keys()
    return "push" if "push" in events and not only_tags else ""


def _is_on_linux(job: dict[str, Any], context: Context) -> bool:
    labels = list(known(table_of(job.get("with"), context)).values())  # a called workflow gets it as an input
    with contextlib.suppress(Unknown):
        for label in documents.names(job.get("runs-on")):
            labels += documents.names(expressions.value_of(label, context))
    return not any(map(OTHER_SYSTEM.match, labels))


def _inputs(callee: dict[str, Any], caller: dict[str, Any], context: Context) -> Variables:
    defaults = {name: table(each).get("default", "") for name, each in table(callee, "inputs").items()}
    return table_of(defaults | table(caller, "with"), context)


def _filled_in(service: object, context: Context) -> dict[str, Any]:
    ports = dict(enumerate(documents.names(table(service).get("ports"))))
    return {
        "image": known(table_of(service, context)).get("image", ""),
        "env": known(table_of(table(service, "env"), context)),
        "ports": list(known(table_of(ports, context)).values()),
    }


def _where(file: str, job: str) -> str:
    return f"{posixpath.basename(file)}, job {job}" if job else posixpath.basename(file)
