"""What the people and bots of the busy day do on one pull request."""

from functools import partial

from babysit.demo.github import Pull
from scripts.benchmarks import busy_project as project
from scripts.benchmarks.busy_project import Claim, Topic
from scripts.benchmarks.busy_stage import Stage
from tests.support.sample import BOT, PERSON

CHECKS = {"lint": (10, 70), "test": (15, 280)}  # the seconds after a push at which each starts and ends
BADGE = "<sub><sub>![P2 Badge](https://img.shields.io/badge/P2-yellow?style=flat)</sub></sub>"


class Change:
    """A pull request. Each edit is made on its present head, whatever Babysit has pushed."""

    pull: Pull

    def __init__(self, stage: Stage, noun: str) -> None:
        self.stage = stage
        self.noun = noun
        self.path = project.module_path(noun)
        self.pushes = 0  # the author's
        self.pushes_into_a_job = 0

    def open(self) -> None:
        body = (
            f"Adds the rules for a {self.noun}: prices, listings and deadlines. The rates are in a file of their own."
        )
        self.pull = self.stage.repository.open_pull(f"Add {self.noun} rules", project.branch(self.noun), body)
        self.pull.on_push = self._run_checks
        self._run_checks(self.pull)

    def comment(self, topic: Topic, author: str = BOT) -> None:
        claim = Claim(self.noun, topic)
        line = self.pull.file(self.path).splitlines().index(claim.code) + 1
        body = f"{claim.title}." if author == PERSON else f"**{BADGE}  {claim.title}**\n\nSee `{claim.code.strip()}`."
        self.pull.thread(author, self.path, line, body)

    def approve(self) -> None:
        self.stage.ask("approve", f"/{self.stage.repository.name}/pull/{self.pull.number}")
        self.stage.ask("do_tasks")

    def edit_docs(self) -> None:
        self._push({"README.md": self.pull.file("README.md") + f"\nNote {self.pushes} on a {self.noun}.\n"})

    def edit_another_file(self) -> None:
        self._push({f"shop/{self.noun}_texts.py": f"REVISION = {self.pushes}\n"})

    def edit_the_file(self) -> None:
        added = project.function(f"{self.noun}_step_{self.pushes}", "", "One more step.", str(self.pushes))
        self._push({self.path: self.pull.file(self.path) + added})

    def edit_the_function(self, topic: Topic) -> None:
        first = f'    note("{Claim(self.noun, topic).function}")\n'
        self._push({self.path: self.pull.file(self.path).replace(first, f"{first}    note({self.pushes})\n")})

    def mend_the_tax_rate(self) -> None:
        self._push({project.rates_path(self.noun): project.TAX_AS_A_SHARE})

    def reword(self) -> None:
        head = self.pull.head
        self._push(self._files_of(head), f"Reword change {self.pushes}", self._git("rev-parse", f"{head}^"))

    def rebase(self) -> None:
        """No merge to the base touches a pull request's files. With no new base, only the dates change."""
        *earlier, (last, last_message) = self.pull.commits()
        bare, tip = self.stage.repository.bare, self.stage.repository.head
        for commit, message in earlier:
            tip = bare.commit("refs/rebasing", tip, self._files_of(commit), message, "author", self.stage.hub.now())
        self._push(self._files_of(last), last_message, tip)

    def _push(self, files: dict[str, str], message: str = "", onto: str | None = None) -> None:
        self.pushes += 1
        self.pushes_into_a_job += f"`{self.noun}_" in self.stage.in_a_job
        self.pull.push(files, message or f"Change {self.pushes}", onto=onto)

    def _run_checks(self, pull: Pull) -> None:
        for name, (start, end) in CHECKS.items():
            self.stage.after(start, partial(pull.check, name, None, head=pull.head))
            self.stage.after(end, partial(pull.check, name, "success", head=pull.head))

    def _files_of(self, commit: str) -> dict[str, str]:
        paths = self._git("diff", "--name-only", f"{commit}^", commit).splitlines()
        return {path: self.stage.repository.bare.text(commit, path) for path in paths}

    def _git(self, *arguments: str) -> str:
        return self.stage.repository.bare.git(*arguments)
