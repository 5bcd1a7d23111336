"""Which commit a bot says that it reviewed. GitHub dates a late result as if it were about the newest."""

import re
from collections.abc import Collection

# A hidden marker, or the rest of a line about the review. Elsewhere a hash may be any commit under discussion.
STATEMENT = re.compile(r"(?is)<!--.{0,2000}?-->|review[^\n]{0,400}")
HASH = re.compile(r"(?P<label>[Cc]ommit\w{0,4}\W{1,8})?(?<![\w-])(?P<hash>[0-9a-f]{7,40})(?![\w-])")


def is_about_another(body: str, head: str, commits: Collection[str]) -> bool:
    """A hash is taken for a commit if it is called one, or is among the pull request's `commits`."""
    named = []
    for statement in STATEMENT.findall(body):
        for found in HASH.finditer(statement):
            if found["label"] or any(commit.startswith(found["hash"]) for commit in [head, *commits]):
                named.append(found["hash"])
    return bool(named) and not any(head.startswith(each) for each in named)
