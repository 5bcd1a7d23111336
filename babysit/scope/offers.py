"""The rest of the plan: re-runs, updating the branch, and asking reviewers again."""

from collections.abc import Iterable, Iterator, Sequence

from babysit.bots.known import Bot
from babysit.github.values import Author, Check
from babysit.scope.values import Action

MOST_RERUNS = 3  # for one head


def reruns(flaky: Iterable[Check], head: str, *, done: int) -> Iterator[Action]:
    """One for each workflow run. Leave these out when a push is about to replace the head."""
    by_run: dict[int | None, list[Check]] = {}
    for check in flaky:
        by_run.setdefault(check.run, []).append(check)
    for run, checks in list(by_run.items())[: max(0, MOST_RERUNS - done)]:
        yield Action(
            key=f"rerun:{run}",
            kind="rerun",
            title=f"Re-run {', '.join(check.name for check in checks)}, which looks flaky",
            details={"run": run, "head": head, "attempts": sorted(check.number for check in checks)},
            ticked=True,
            routine=True,
        )


def update_branch(head: str, base_branch: str, *, mends_a_check: bool, can_push: bool) -> Action:
    why = "which should mend a failed check" if mends_a_check else "as it must be up to date"
    return Action(
        key="update_branch",
        kind="update_branch",
        title=f"Merge {base_branch} into the branch, {why}",
        details={"head": head},
        ticked=mends_a_check and can_push,
        optional=not mends_a_check,
        impossible="" if can_push else "The token's account may not push to this branch. Ask the author to update it.",
    )


def ask_again(reviewers: Sequence[tuple[Author, Bot | None]], head: str) -> Iterator[Action]:
    """One request for each reviewer and head. Some bots take a comment, the rest GitHub's own request."""
    named = {bot.logins[0] if bot else author.login: (author, bot) for author, bot in reviewers}
    for login, (author, bot) in named.items():
        yield Action(
            key=f"ask_again:{login}:{author.is_bot}",
            kind="ask_again",
            title=f"Ask {bot.name if bot else login} to review again",
            text=bot.review_command if bot else "",
            details={"login": f"{login}[bot]" if author.is_bot else login, "head": head},
            optional=True,
        )
