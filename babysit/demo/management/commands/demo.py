from typing import Any

from django.conf import settings

from babysit.console.management.commands import serve
from babysit.demo import seeding


class Command(serve.Command):
    help = "Run the console on a sample pull request, with a local GitHub and a scripted agent."

    def handle(self, **options: Any) -> None:
        seeding.seed()
        self.announce("This is the demo: a sample pull request on a local GitHub, and a scripted agent.")
        if settings.SANDBOX == "process":
            self.announce("No sandbox was found, so the sample's code runs in `process` mode, with no isolation.")
        super().handle(**options)
