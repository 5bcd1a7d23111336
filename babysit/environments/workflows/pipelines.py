"""Each job as the actions that it takes, in order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from babysit.environments.folder import Folder
from babysit.environments.values import Omission, Service, Tool, unique
from babysit.environments.workflows import actions, jobs, setups
from babysit.environments.workflows.actions import Invocation, Shell
from babysit.environments.workflows.jobs import WorkflowJob
from babysit.environments.workflows.programs import Purpose
from babysit.environments.workflows.steps import NEEDS_SECRET, Step
from babysit.text import one_line


@dataclass(frozen=True)
class Pipeline:
    job: WorkflowJob
    actions: tuple[Invocation, ...]

    @property
    def tools(self) -> tuple[Tool, ...]:
        return unique([*(tool for action in self.actions for tool in action.tools), *setups.of_image(self.job.image)])

    @property
    def services(self) -> tuple[Service, ...]:
        return (*self.job.services, *(service for action in self.actions for service in action.services))

    @property
    def is_unusual(self) -> bool:
        return self.job.experimental or setups.is_unusual(self.job.steps)

    @property
    def left_out(self) -> list[Omission]:
        """What cannot be run for any project. A service or a tool that a command would bring is supplied instead."""
        refused = (action for action in self.actions if action.meaning.why)
        unserved = (action for action in refused if not (action.services or any(t.optional for t in action.tools)))
        return [*self.job.left_out, *(self.omission(action, action.meaning.why) for action in unserved)]

    def omission(self, action: Invocation, why: str) -> Omission:
        return Omission(self.job.where, one_line(action.text, 200), why)


@dataclass(frozen=True)
class Workflows:
    """All of a commit's."""

    root: Folder
    pipelines: tuple[Pipeline, ...]
    left_out: tuple[Omission, ...]


def read(root: Folder) -> Workflows:
    found, left_out = jobs.read(root)
    pipelines = tuple(Pipeline(job, tuple(_actions(job, root))) for job in found)
    return Workflows(root, pipelines, tuple(left_out))


def _actions(job: WorkflowJob, root: Folder) -> Iterator[Invocation]:
    python = setups.python_version(job.steps)
    for step in job.steps:
        if step.uses:
            yield setups.read(step)
            continue
        found = actions.read(step.run, Shell(root / step.folder, step.env, python))
        yield from (_judged(action, step) for action in found)


def _judged(action: Invocation, step: Step) -> Invocation:
    """It keeps its purpose: a job whose tests need a secret still says what the tests run on."""
    used = re.findall(r"\$\{?(\w+)", "\n".join([*action.before, action.text]))
    why = step.unusable or (NEEDS_SECRET if set(used) & set(step.secrets) else "")
    if not why or action.purpose in (Purpose.NOTHING, Purpose.INSTALL, Purpose.PUBLISH):
        return action
    return replace(action, meaning=replace(action.meaning, why=why))
