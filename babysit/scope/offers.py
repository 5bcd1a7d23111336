"""The rest of the plan: re-runs, updating the branch, and asking reviewers again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from babysit.github.values import Check
from babysit.scope.actions import Action, AskAgain, Rerun, UpdateBranch

MOST_RERUNS = 3  # for one head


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


def update_branch(head: str, base_branch: str, *, mends_a_check: bool, can_push: bool) -> Action:
    why = "which should mend a failed check" if mends_a_check else "as it must be up to date"
    return Action(
        key="update_branch",
        title=f"Merge {base_branch} into the branch, {why}",
        terms=UpdateBranch(head=head),
        ticked=mends_a_check and can_push,
        optional=not mends_a_check,
        impossible="" if can_push else "Babysit may not push to this branch. Ask the author to update it.",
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
