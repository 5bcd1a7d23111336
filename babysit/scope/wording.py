"""Putting a reply together from statements, and making it safe to post."""

import re
from collections.abc import Iterable, Sequence

from babysit.scope.values import Answer
from babysit.text import mask, plain

COMMIT = re.compile(r"\{commit(?: (\d+))?\}")
SIGNATURE = re.compile(r"\n\n<sub>Sent with Babysit, approved by [^\n]*\.</sub>\Z")
# Bots act on these even inside a code block. A zero-width space breaks them and leaves them readable.
TRIGGERS = re.compile(
    r"(?im)(?<![a-z0-9])@(?=\w)|(?:^[ \t>]*|(?<=[ `]))/(?=(?:gemini|review|improve|describe|ask|agentic_\w+)\b)"
    r"|^[ \t>]*/(?=[a-z][\w-]*(?:\s|$))|\bbugbot(?=\s+run)|\bcursor(?=\s+review)|<(?=!--)|\{(?=commit)"
)


def defuse(text: str) -> str:
    """Make quoted text safe to post: no mention, bot command, hidden comment or credential."""
    return TRIGGERS.sub(lambda found: found[0] + "\u200b", mask(plain(text)))


def combined(answers: Sequence[Answer]) -> str:
    """One reply from a source's answers. Outside a thread, it says what it answers."""
    source = answers[0].source
    if len(answers) == 1 and source.is_thread:
        return answers[0].statement
    sections = []
    if not source.is_thread:
        sections.append(f"On [the comments by {defuse(source.author)}]({source.url}):")
    for answer in answers:
        numbered = COMMIT.sub(f"{{commit {answer.finding}}}", answer.statement)  # each finding has its own commit
        others = ", ".join(f"[{defuse(other.author)}]({other.url})" for other in answer.also_for)
        also = f" (also raised by {others})" if others else ""
        sections.append(f"**{defuse(answer.title)}**{also}\n{numbered}")
    return "\n\n".join(sections)


def signed(text: str, person: object) -> str:
    """GitHub shows Babysit's account as the author, so the reply names who approved it."""
    return f"{text}\n\n<sub>Sent with Babysit, approved by {defuse(str(person))}.</sub>"


def unsigned(text: str) -> str:
    return SIGNATURE.sub("", text)


def follow_up(urls: Iterable[str], *, is_combined: bool = False) -> str:
    """At the end of a combined reply, it must not read as if it were about the last finding."""
    label = "Follow-up to one or more of these" if is_combined else "Follow-up"
    return f"{label}: {', '.join(dict.fromkeys(urls))}"


def with_follow_ups(text: str, urls: Iterable[str], *, is_combined: bool) -> str:
    """A line for those that it does not name yet, above its signature."""
    unnamed = [url for url in urls if not re.search(rf"{re.escape(url)}\b", text)]
    if not unnamed:
        return text
    said = unsigned(text)
    return f"{said}\n\n{follow_up(unnamed, is_combined=is_combined)}{text.removeprefix(said)}"


def title_and_body(text: str) -> tuple[str, str]:
    """Of an issue, which is edited as one text."""
    title, _, body = text.strip().partition("\n")
    return title.strip(), body.strip()


def with_commits(text: str, commits: dict[int, str]) -> str:
    """Put each finding's pushed commit in place of its `{commit}`."""

    def commit_for(placeholder: re.Match[str]) -> str:
        as_typed, finding = placeholder.group(0, 1)
        if finding:
            return commits.get(int(finding), as_typed)
        return next(iter(commits.values()), as_typed)

    return COMMIT.sub(commit_for, text)
