from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Stated:
    """One problem, as a comment states it, without the boilerplate."""

    text: str  # Markdown, the title included
    title: str = ""  # plain text; empty where the comment gives none
    path: str = ""  # empty where the body names none; a thread's own place is then used
    line: int | None = None
    end_line: int | None = None
    old_line: int | None = None  # in place of `line`, for a comment on the diff's old side
    old_end_line: int | None = None
    hunk: str = ""
    severity: str = ""  # the reviewer's own label
    category: str = ""
    suggestion: str = ""  # the suggested change
    addressed: bool = False  # the bot has since called it fixed
    whole: bool = False  # the body was not understood, and may hold any number of problems


@dataclass(frozen=True, kw_only=True)
class Content:
    """What a comment holds: claims, or the reason that it has none."""

    claims: tuple[Stated, ...] = ()
    ignored: str = ""
