"""The review bots that Babysit knows."""

from collections.abc import Collection
from dataclasses import dataclass

from babysit.github.values import Author


@dataclass(frozen=True)
class Bot:
    name: str
    logins: tuple[str, ...]
    review_command: str = ""  # the comment that asks for another review; without one, GitHub's own request
    checks: tuple[str, ...] = ()  # the names of its review check or commit status
    other_commands: tuple[str, ...] = ()  # that also ask for a review
    is_analyser: bool = False  # its checks are CI, and it may comment only when it finds something


BOTS = (
    Bot(
        "CodeRabbit",
        ("coderabbitai",),
        "@coderabbitai review",
        checks=("CodeRabbit",),
        other_commands=("@coderabbitai full review",),
    ),
    Bot("Codex", ("chatgpt-codex-connector",), "@codex review"),
    Bot(
        "Cursor Bugbot",
        ("cursor",),
        "bugbot run",
        checks=("Cursor Bugbot",),
        other_commands=("cursor review", "@cursor review"),
    ),
    Bot("Copilot", ("copilot-pull-request-reviewer", "copilot")),
    Bot("Gemini", ("gemini-code-assist",), "/gemini review"),
    Bot("Greptile", ("greptile-apps",), "@greptileai review", checks=("Greptile Review",)),
    Bot("Claude", ("claude",), "@claude review", checks=("Claude Code Review",)),
    Bot("Qodo", ("qodo-code-review",), "/review"),
    Bot("Sourcery", ("sourcery-ai",), "@sourcery-ai review", checks=("Sourcery review",)),
    Bot("Devin", ("devin-ai-integration",), checks=("Devin Review",)),
    Bot("Sentry Seer", ("sentry", "seer-by-sentry"), "@sentry review", checks=("Seer Code Review",)),
    Bot("Cubic", ("cubic-dev-ai",), other_commands=("@cubic-dev-ai review",)),
    Bot("Kilo", ("kilo-code-bot", "kiloconnect"), checks=("Kilo Code Review",)),
    Bot("Code scanning", ("github-advanced-security",), is_analyser=True),
    Bot("Code quality", ("github-code-quality",), is_analyser=True),
    Bot("DeepSource", ("deepsource-io",), is_analyser=True),
    Bot("CodeScene", ("codescene-delta-analysis", "codescene-access"), is_analyser=True),
    Bot("SonarQube", ("sonarqubecloud", "sonarcloud"), is_analyser=True),
    Bot("GitGuardian", ("gitguardian",), is_analyser=True),
)


def bare(login: str) -> str:
    return login.lower().removeprefix("@").removesuffix("[bot]")


def identify(author: Author, declared: Collection[str] = ()) -> Bot | None:
    """By account type as well as login: a person named like a bot is a person."""
    if not author.is_bot:
        return None
    login = bare(author.login)
    extra = Bot(login, (login,)) if login in map(bare, declared) else None
    return next((bot for bot in BOTS if login in bot.logins), extra)
