from argparse import ArgumentParser
from typing import Any

from babysit.console.management import base
from babysit.pulls import watching
from babysit.readiness.values import READY, Code, State
from babysit.reports import status
from babysit.state.loading import overview_of
from babysit.text import count


class Command(base.Command):
    help = "Show a pull request's readiness and findings, as last read."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url", metavar="URL")
        parser.add_argument("--json", action="store_true")

    def handle(self, *, url: str, json: bool, **_: Any) -> None:
        document = status.document(overview_of(watching.find(url)))
        if json:
            self.print_json(document)
            return
        state = document["readiness"]["state"]
        reasons = document["readiness"]["reasons"]
        lines = [f"{document['url']}: {READY if state is State.READY else state}"]
        lines += [f"  - {reason['text']}" for reason in reasons]
        for found in document["findings"]:
            lines += [f"{found['id']:>5}  {found['outcome']:<15} {found['label']}", f"{'':<23}{found['summary']}"]
        lines += [f"{count(len(document['ignored']), 'comment')} ignored or held."]
        if any(reason["code"] is Code.APPROVAL_NEEDED for reason in reasons):
            lines += [f"A person approves the fixes and replies at {document['authorize_url']}"]
        for line in lines:  # titles are other people's text, and must not steer the terminal
            self.stdout.write("".join(character if character.isprintable() else " " for character in line))
