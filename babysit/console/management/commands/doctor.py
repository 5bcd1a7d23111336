from typing import Any

from babysit.console.management import base
from babysit.errors import Problem
from babysit.ops import health


class Command(base.Command):
    help = "Test GitHub, the agent, the sandbox and the workers, and say how to mend what is wrong."

    def handle(self, **_: Any) -> None:
        results = [health.examine(part, test=True) for part in health.PARTS]
        for result in results:
            self.stdout.write(f"{result.state:<8}{result.title:<9}{result.text}")
        broken = [result.title for result in results if result.state == "broken"]
        if broken:
            raise Problem(f"Not working: {', '.join(broken)}.")
