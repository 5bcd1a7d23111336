"""The state of each part that Babysit depends on, for the Set-up page and `babysit doctor`."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from babysit import capacity
from babysit.agents import budgets, choice, starting
from babysit.agents.questions import RoleName
from babysit.cycle import pausing
from babysit.cycle.models import Task
from babysit.environments import runs
from babysit.environments.values import GENERAL_IMAGE
from babysit.errors import Problem
from babysit.ops import github_health
from babysit.pulls.models import Pull, Site
from babysit.readiness import notices
from babysit.readiness.rule import stale_after
from babysit.sandbox.values import Request
from babysit.state.needs import TaskKind
from babysit.text import count

State = Literal["ok", "notice", "broken"]
NO_AGENT = (
    "No agent is set, so jobs wait. Choose one on the Set-up page or with BABYSIT_AGENT; or work them in the "
    "console, or with your own coding agent (`babysit install-skill`)."
)


@dataclass(frozen=True)
class Health:
    part: str
    title: str
    state: State
    text: str


def examine(part: str, *, test: bool = False, hidden: Collection[int] = ()) -> Health:
    """Without `test`, nothing leaves the machine. It tells nothing of the `hidden` repositories."""
    title, look = PARTS[part]
    try:
        return Health(part, title, *look(Site.load(), test, Pull.watched().exclude(repository__in=hidden)))
    except Problem as problem:
        return Health(part, title, "broken", str(problem))


def _github(site: Site, test: bool, watched: QuerySet[Pull]) -> tuple[State, str]:
    return "ok", github_health.describe(watched, test=test)


def _agent(site: Site, test: bool, watched: QuerySet[Pull]) -> tuple[State, str]:
    choice.check_variables()
    agents = choice.by_role(site)
    if not agents:
        return "notice", NO_AGENT
    distinct = dict.fromkeys(agents.values())
    for agent in distinct:
        choice.check_name(agent)
        if not choice.is_program(agent):
            choice.key_for(agent, site)  # which raises if the saved one cannot be read
    budgets.check_day(site)
    said = _who_works(site)
    if test:
        said = [*(starting.greet(agent, site) for agent in distinct), *said]
        pausing.try_again()
    else:
        paused = Task.objects.filter(kind=TaskKind.JOB, pull__in=watched).exclude(error="").first()
        if paused:
            return "broken", paused.error
    return "ok" if len(agents) == len(RoleName) else "notice", " ".join(said)


def _who_works(site: Site) -> list[str]:
    roles = settings.ROLE_AGENTS
    own = [f"{agent} works the {role} jobs (`{choice.variable(role)}`)." for role, agent in roles.items()]
    general = choice.chosen(site)
    if len(own) == len(RoleName):
        return own
    if not general:
        return [*own, "No agent is set for the others, so they wait for a person."]
    return [*own, f"{'Other jobs' if own else 'Jobs'} are worked by {general}."]


def _sandbox(site: Site, test: bool, watched: QuerySet[Pull]) -> tuple[State, str]:
    box = runs.sandbox()
    if test:
        result = box.run(Request(command="echo ok", archives=(), image=settings.IMAGE or GENERAL_IMAGE))
        if result.exit_code != 0:
            return "broken", f"{box.name} could not run `echo`: {result.output or result.stopped}"
    if box.name == "process":
        return "notice", "Code runs as a plain process, with no isolation. Use this for trusted code only."
    return "ok", f"Code runs in {box.name}." + (" A test command ran." if test else "")


def _workers(site: Site, test: bool, watched: QuerySet[Pull]) -> tuple[State, str]:
    state, text = _work_in_hand(site)
    return state, f"{text} {_room()}"


def _room() -> str:
    at_once = f"On this machine, jobs and proofs run {settings.QUEUES['long']} at a time"
    if settings.WORKERS_ARE_SET:
        return f"{at_once}, as BABYSIT_WORKERS says."
    machine = settings.MACHINE
    return (
        f"{at_once}: it has {count(machine.cores, 'core')} and {machine.memory_mb:,} MB, and the rule is one for each "
        f"core with {settings.RUN_MEMORY_MB:,} MB, from {capacity.FEWEST} to {capacity.MOST}. "
        "BABYSIT_WORKERS sets another number."
    )


def _work_in_hand(site: Site) -> tuple[State, str]:
    if not is_polling(site):
        return "notice", "Nothing is running in the background. Start `babysit serve`, or run `babysit sync`."
    stuck = Task.objects.filter(stuck=True).count()
    if stuck:
        return "broken", f"{count(stuck, 'task')} stuck. Each pull request says why, and can try again."
    running = Task.objects.filter(leased_until__gt=timezone.now()).count()
    return "ok", f"Running, with {count(running, 'task')} in hand."


def _notices(site: Site, test: bool, watched: QuerySet[Pull]) -> tuple[State, str]:
    url = notices.webhook(site)
    if not url:
        return "ok", "Notices show in the browser. No webhook is set."
    notices.check_webhook(url)
    return "ok", f"Notices show in the browser, and go to a webhook at {urlsplit(url).hostname}."


def is_polling(site: Site) -> bool:
    patience = stale_after(timedelta(seconds=settings.POLL_SECONDS))
    return site.polled_at is not None and timezone.now() - site.polled_at < patience


PARTS: dict[str, tuple[str, Callable[[Site, bool, QuerySet[Pull]], tuple[State, str]]]] = {
    "github": ("GitHub", _github),
    "agent": ("Agent", _agent),
    "sandbox": ("Sandbox", _sandbox),
    "workers": ("Workers", _workers),
    "notices": ("Notices", _notices),
}
