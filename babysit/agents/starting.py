"""Starting an agent: a program such as Claude Code, or a model through its API."""

from babysit.agents import choice
from babysit.agents.conversations import Conversation
from babysit.pulls.models import Site


def work(conversation: Conversation) -> None:
    choice.check_name(conversation.agent)
    if choice.is_program(conversation.agent):
        from babysit.agents.programs import launch  # late, for start-up time

        launch.work(conversation)
    else:
        from babysit.agents import model_api  # late, for start-up time

        model_api.work(conversation)


def greet(agent: str, site: Site) -> str:
    """Try the agent out. Raises a Problem if it cannot work."""
    if choice.is_program(agent):
        from babysit.agents.programs import launch  # late, for start-up time

        launch.greet(agent)
    else:
        from babysit.agents import model_api  # late, for start-up time

        model_api.greet(agent, site)
    return f"{agent} answered."
