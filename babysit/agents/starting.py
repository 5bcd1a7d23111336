"""Starting an agent: a program such as Claude Code, or a model through its API."""

from babysit.agents import choice
from babysit.agents.models import Job
from babysit.agents.prompts import Prompt
from babysit.agents.roles import Role
from babysit.pulls.models import Site


def work(agent: str, job: Job, role: Role, prompt: Prompt, site: Site) -> None:
    choice.check_name(agent)
    if choice.is_program(agent):
        from babysit.agents.programs import launch  # late, for start-up time

        launch.work(agent, job, role, prompt, site)
    else:
        from babysit.agents import model_api  # late, for start-up time

        model_api.work(agent, job, role, prompt, site)


def greet(agent: str, site: Site) -> str:
    """Try the agent out. Raises a Problem if it cannot work."""
    if choice.is_program(agent):
        from babysit.agents.programs import launch  # late, for start-up time

        launch.greet(agent)
    else:
        from babysit.agents import model_api  # late, for start-up time

        model_api.greet(agent, site)
    return f"{agent} answered."
