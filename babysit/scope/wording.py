"""Everything that Babysit says on GitHub."""

import re

from babysit.text import fenced, mask, one_line, plain

COMMIT = re.compile(r"\{commit(?: (\d+))?\}")
# Bots act on these even inside a code block. A zero-width space breaks them and leaves them readable.
TRIGGERS = re.compile(
    r"(?im)(?<![a-z0-9])@(?=\w)|(?:^[ \t>]*|(?<=[ `]))/(?=(?:gemini|review|improve|describe|ask|agentic_\w+)\b)"
    r"|^[ \t>]*/(?=[a-z][\w-]*(?:\s|$))|\bbugbot(?=\s+run)|\bcursor(?=\s+review)|<(?=!--)|\{(?=commit)"
)


def defuse(text: str) -> str:
    """Make quoted text safe to post: no mention, bot command, hidden comment or credential."""
    return TRIGGERS.sub(lambda found: found[0] + "\u200b", mask(plain(text)))


def fixed(*, proven: bool) -> str:
    evidence = "A reproduction failed before this commit and passes on it." if proven else "No reproduction was run."
    return f"Fixed in {{commit}}. {evidence}"


def already_made() -> str:
    return "This change is on the branch already."


def already_fixed(fixed_by: str, failed_on: str, head: str) -> str:
    where = f"in {fixed_by}" if fixed_by else f"by {head}"
    return f"Already fixed {where}. A reproduction fails on {failed_on[:7]} and passes from there on."


def not_reproduced(head: str, command: str, observed: str, *, flipped: bool) -> str:
    excerpt = "\n".join(one_line(line, 200) for line in mask(observed).splitlines()[-6:])
    tried = fenced(defuse(f"$ {one_line(mask(command), 300)}\n{excerpt}"))
    flip = "The same check fails when the described bug is put in." if flipped else "Other conditions may differ."
    return f"Not reproduced under these conditions, on {head[:7]}:\n\n{tried}\n\n{flip}"


def no_change(reason: str) -> str:
    return _explained("No change made.", reason)


def out_of_scope(reason: str) -> str:
    return _explained("Not changed in this pull request.", reason)


def left_for_later(reason: str) -> str:
    return _explained("Left for later.", reason)


def _explained(lead: str, reason: str) -> str:
    return f"{lead} {defuse(reason.strip()[:3_000])}".strip()


def combined(author: str, url: str, parts: list[tuple[int, str, str]]) -> str:
    """One reply from each finding's id, title and statement. With a `url`, it says what it answers."""
    if len(parts) == 1 and not url:
        return parts[0][2]
    sections = []
    if url:
        sections.append(f"On [the comments by {defuse(author)}]({url}):")
    for finding, title, statement in parts:
        numbered = COMMIT.sub(f"{{commit {finding}}}", statement)  # each finding has a commit of its own
        sections.append(f"**{defuse(title)}**\n{numbered}")
    return "\n\n".join(sections)


def signed(text: str, person: object) -> str:
    """GitHub shows the token's account as the author, so the reply names who approved it."""
    return f"{text}\n\n<sub>Sent with Babysit, approved by {defuse(str(person))}.</sub>"


def with_commits(text: str, commits: dict[int, str]) -> str:
    """Put each finding's pushed commit in place of its `{commit}`."""

    def commit_for(placeholder: re.Match[str]) -> str:
        as_typed, finding = placeholder.group(0, 1)
        if finding:
            return commits.get(int(finding), as_typed)
        return next(iter(commits.values()), as_typed)

    return COMMIT.sub(commit_for, text)
