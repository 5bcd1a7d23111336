from argparse import ArgumentParser
from typing import Any

from babysit.console.management import base
from babysit.errors import Problem
from babysit.pulls import watching


class Command(base.Command):
    help = "Start watching pull requests."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("urls", nargs="+", metavar="URL")
        parser.add_argument("--repository", action="store_true", help="The URLs name repositories, to watch whole.")
        parser.add_argument("--author", action="append", default=[], help="With --repository: only this author's.")
        parser.add_argument("--label", action="append", default=[], help="With --repository: only with this label.")

    def handle(self, *, urls: list[str], repository: bool, author: list[str], label: list[str], **_: Any) -> None:
        if (author or label) and not repository:
            raise Problem("--author and --label go with --repository.")
        problems = []
        for url in urls:
            try:
                if repository:
                    pulls = watching.watch_repository(url, ",".join(author), ",".join(label), "command line")
                    self.stdout.write(f"Watching {url.strip()} for new pull requests")
                else:
                    pulls = [watching.watch(url, "command line")]
            except Problem as problem:
                problems.append(f"{url}: {problem}" if len(urls) > 1 else str(problem))
                continue
            for pull in pulls:
                self.stdout.write(f"Watching {pull.url}")
        if problems:
            raise Problem("\n".join(problems))
