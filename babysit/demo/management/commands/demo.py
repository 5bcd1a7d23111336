from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from babysit.console.management.commands import serve
from babysit.demo import environment, scenario, seeding
from babysit.demo.busy import team


class Command(serve.Command):
    help = "Run the console on sample pull requests, with a local GitHub and a scripted agent."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--busy", action="store_true", help="A team's 15 pull requests, one with 150 findings.")

    def handle(self, **options: Any) -> None:
        if options["busy"]:
            self.load_busy_team()
        else:
            self.load_samples()
        if settings.SANDBOX == "process":
            self.announce("No sandbox was found, so the sample's code runs in `process` mode, with no isolation.")
        super().handle(**options)

    def load_samples(self) -> None:
        hub = environment.stand_ins().hub
        seeding.seed([scenario.open_pull(hub), scenario.open_conflicted_pull(hub)])
        self.announce("This is the demo: two sample pull requests on a local GitHub, and a scripted agent.")

    def load_busy_team(self) -> None:
        stand_ins = environment.stand_ins()
        busy = team.open_pulls(stand_ins.hub)
        stand_ins.model.script = busy.script
        seeding.seed(busy.pulls)
        self.announce(
            f"This is the demo: {len(busy.pulls)} sample pull requests on a local GitHub, and a scripted agent."
        )
        self.announce(
            f"Working through them takes a few minutes. Take the username {team.LEAD} to have some of your own."
        )
