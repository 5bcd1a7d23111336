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


def explained(outcome: str, reason: str) -> str:
    lead = {
        "skip": "No change made.",
        "disagree": "Not changed in this pull request.",
        "dismissed": "No change made.",
        "deferred": "Left for later.",
    }[outcome]
    return f"{lead} {defuse(reason.strip()[:3_000])}".strip()


def combined(author: str, url: str, parts: list[tuple[int, str, str]]) -> str:
    """One reply from each finding's id, title and statement. With a `url`, it says what it answers."""
    if len(parts) == 1 and not url:
        return parts[0][2]
    opening = [f"On [the comments by {defuse(author)}]({url}):"] if url else []
    sections = (f"**{defuse(title)}**\n{COMMIT.sub(f'{{commit {pk}}}', text)}" for pk, title, text in parts)
    return "\n\n".join([*opening, *sections])


def signed(text: str, person: object) -> str:
    """GitHub shows the token's account as the author, so the reply names who approved it."""
    return f"{text}\n\n<sub>Sent with Babysit, approved by {defuse(str(person))}.</sub>"


def with_commits(text: str, commits: dict[int, str]) -> str:
    """Put each finding's pushed commit in place of its `{commit}`."""
    only = next(iter(commits.values()), "")
    return COMMIT.sub(lambda found: (commits.get(int(found[1])) if found[1] else only) or found[0], text)
