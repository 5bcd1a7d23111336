"""The rest of the plan: re-runs, updating the branch, and asking reviewers again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum

from babysit.github.values import Check, Snapshot
from babysit.scope.actions import Action, AskAgain, Rerun, UpdateBranch

MOST_RERUNS = 3  # for one head


class WhyUpdate(StrEnum):
    FAILED_CHECK = "which should mend a failed check"
    RULE = "as it must be up to date"
    STACK = "to take in what has changed below it"


def reruns(flaky: Iterable[Check], head: str, *, done: int) -> Iterator[Action]:
    """One for each workflow run. Leave these out when a push is about to replace the head."""
    by_run = defaultdict(list)
    for check in flaky:
        assert check.run  # only a job of Actions has a log to diagnose
        by_run[check.run].append(check)
    left = max(0, MOST_RERUNS - done)
    for run, checks in list(by_run.items())[:left]:
        yield Action(
            key=f"rerun:{run}",
            title=f"Re-run {', '.join(check.name for check in checks)}, which looks flaky",
            terms=Rerun(run=run, head=head, attempts=sorted(check.number for check in checks)),
            ticked=True,
            routine=True,
        )


def update_branch(snapshot: Snapshot, why: WhyUpdate, *, can_push: bool) -> Action:
    impossible = "" if can_push else "Babysit may not push to this branch. Ask the author to update it."
    if snapshot.stack.is_native:
        impossible = "GitHub's stacks want a linear history, and Babysit never rebases. Rebase the stack on GitHub."
    elif snapshot.rules.linear_history and why is WhyUpdate.STACK:
        impossible = "The rules here want a linear history, and Babysit never rebases. Rebase by hand."
    is_stacked = why is WhyUpdate.STACK or bool(snapshot.stack.below)
    mends_a_check = why is WhyUpdate.FAILED_CHECK
    return Action(
        key="update_branch",
        title=f"Merge {snapshot.base_branch} into the branch, {why}",
        terms=UpdateBranch(head=snapshot.head, base_branch=snapshot.base_branch if is_stacked else ""),
        ticked=mends_a_check and not impossible,
        optional=not mends_a_check,
        impossible=impossible,
    )


def ask_again(login: str, name: str, command: str, head: str) -> Action:
    """Once for each reviewer and head. Some bots take a comment; the rest take GitHub's own request."""
    return Action(
        key=f"ask_again:{login}",
        title=f"Ask {name} to review again",
        text=command,
        terms=AskAgain(login=login, head=head),
        optional=True,
    )
