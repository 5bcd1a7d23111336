"""What the workflows add to one project's recipe.

One job leads: the one that runs the project's tests with the most services. It gives the tools, the variables and
the build. Other jobs add the commands that it does not run.
"""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from babysit.environments import catalog, variables
from babysit.environments.folder import Folder
from babysit.environments.values import BuildStep, Omission, Recipe, Service, Tool, Wishes, unique
from babysit.environments.workflows.actions import Invocation
from babysit.environments.workflows.pipelines import Workflows
from babysit.environments.workflows.programs import Purpose
from babysit.environments.workflows.shares import RootOf, Share, ranked

# Two commands that differ only in these run the same tests.
REPORTING = re.compile(r"--?(cov|no-cov|junit|report|color|dura|verbose|quiet|output|tb=)|-(v+|q+|r[fEsxXpPaA]+)$")
# pytest deletes that folder, and CI's scratch folders all stand for /tmp here.
BASETEMP = re.compile(r"""\s+--basetemp[= ](?:"[^"]*"|'[^']*'|[^\s;&|)])+""")
MOST_COMMANDS = 30


@dataclass(frozen=True, kw_only=True)
class Contribution:
    file: str = ""
    tools: tuple[Tool, ...] = ()
    wishes: Wishes = field(default_factory=Wishes)
    build: tuple[BuildStep, ...] = ()
    steps_before_install: int = 0
    builds_packages: bool = False
    services: tuple[Service, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    only_for_tests: tuple[str, ...] = ()  # the variables that the job's other steps do not get
    verify: tuple[str, ...] = ()
    has_the_tests: bool = False  # some job runs tests, and none had to be left without any
    lint: tuple[str, ...] = ()
    left_out: tuple[Omission, ...] = ()


def contribution(workflows: Workflows, project: Recipe, root_of: RootOf) -> Contribution:
    shares = ranked(workflows.pipelines, project, root_of)
    left_out = [*workflows.left_out, *(each for pipeline in workflows.pipelines for each in pipeline.left_out)]
    if not shares:
        return replace(_only_the_language(workflows, project), left_out=unique(left_out))
    lead, root = shares[0], workflows.root
    env = variables.usable((lead.tests or lead.checks)[0].env)
    wishes, services = lead.wishes, list(lead.pipeline.services)
    commands: dict[str, Invocation] = {}
    taken = [(lead.pipeline.job.where, action) for action in lead.preparing if action.core]  # each with its job
    for share in shares:
        where = share.pipeline.job.where
        fresh = [check for check in share.checks if not any(_repeats(check, where, *each) for each in taken)]
        if share is not lead and (not fresh or share.pipeline.is_unusual):
            continue
        preparing = () if _lines(share.preparing, root) == _lines(lead.preparing, root) else share.preparing
        commands |= {_script([*preparing, check], root, env): check for check in fresh}
        # Another combination of a matrix may pin other versions of the same packages.
        if not {(where, check.folder) for check in fresh} <= {(job, check.folder) for job, check in taken}:
            wishes |= share.wishes
        taken += [(where, check) for check in fresh]
        services += share.pipeline.services
        left_out += share.left_out
    left_out += [Omission(lead.pipeline.job.where, text, "There are too many.") for text in [*commands][MOST_COMMANDS:]]
    commands = dict(list(commands.items())[:MOST_COMMANDS])
    testing = [share for share in shares if share.tests]
    return Contribution(
        file=lead.pipeline.job.file,
        tools=_tools(lead, shares, project),
        wishes=wishes,
        build=tuple(BuildStep(_script([action], root, env), vital=False) for action in lead.preparing),
        steps_before_install=lead.before_install,
        builds_packages=any(action.purpose is Purpose.BUILD for action in lead.preparing),
        services=tuple({service.port: service for service in reversed(services)}.values())[::-1],
        env=tuple(env.items()),
        only_for_tests=tuple(name for name in env if name not in lead.pipeline.job.variables),
        verify=tuple(commands),
        has_the_tests=bool(testing) and all(any(test in each.checks for test in each.tests) for each in testing),
        lint=tuple(text for text, action in commands.items() if action.purpose is Purpose.LINT),
        left_out=unique(left_out),
    )


def _only_the_language(workflows: Workflows, project: Recipe) -> Contribution:
    for pipeline in workflows.pipelines:
        if tools := [tool for tool in pipeline.tools if _is_its_language(tool, project)]:
            return Contribution(file=pipeline.job.file, tools=(tools[0],))
    return Contribution()


def _tools(lead: Share, shares: Sequence[Share], project: Recipe) -> tuple[Tool, ...]:
    """Any version will do with which the matrix runs just the same."""

    def facts(share: Share) -> tuple[object, ...]:
        return share.pipeline.job.where, share.wishes, list(map(_signature, share.checks))

    usual = (share for share in shares if not share.pipeline.is_unusual)
    alike = [tool for share in usual if facts(share) == facts(lead) for tool in share.pipeline.tools]
    others = [tool for share in shares for tool in share.pipeline.tools if tool.name not in catalog.LANGUAGES]
    tools = []
    for name in unique(tool.name for tool in [*lead.pipeline.tools, *others]):
        versions = unique(tool.versions for tool in alike if tool.name == name)
        tool = Tool(name, "|".join(filter(None, versions)))
        tools.append(replace(tool, optional=not _is_its_language(tool, project)))
    return tuple(tools)


def _is_its_language(tool: Tool, project: Recipe) -> bool:
    return tool.name == project.language or (tool.name == "java" and not project.language)


def _repeats(check: Invocation, job: str, earlier_job: str, earlier: Invocation) -> bool:
    """In another job, a variable of its own may turn on other tests."""
    adds_variables = check.is_test and job != earlier_job and not check.env.items() <= earlier.env.items()
    return _signature(check) == _signature(earlier) and not adds_variables


def _signature(check: Invocation) -> object:
    return check.folder, tuple(tuple(word for word in call if not REPORTING.match(word)) for call in check.core)


def _lines(actions: Sequence[Invocation], root: Folder) -> list[str]:
    return [(root / action.folder).command(action.text) for action in actions]


def _script(actions: Sequence[Invocation], root: Folder, env: Mapping[str, str]) -> str:
    """One command that takes these actions in turn. `env` is set already."""
    commands = []
    for action in actions:
        own = variables.usable(action.env)
        lines = [
            *(f"export {name}={variables.quoted(value)}" for name, value in own.items() if env.get(name) != value),
            *action.before,
            BASETEMP.sub("", action.text),
        ]
        # Without pipefail, a runner's status is lost in `| tee`.
        is_simple = not re.search(r"[\n|;]", "".join(lines))
        script = " && ".join(lines) if is_simple else f"bash -eo pipefail -c {shlex.quote(chr(10).join(lines))}"
        commands.append((root / action.folder).command(script))
    *preparing, last = commands
    return "".join(f"({command}); " for command in preparing) + last
