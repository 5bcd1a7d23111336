"""A comment's own suggestion block, as a patch on the head."""

from collections.abc import Iterator, Sequence
from typing import Any

from babysit import limits
from babysit.agents import symbols
from babysit.agents.models import Job
from babysit.agents.roles import Refusal, Tool
from babysit.bots import code
from babysit.findings.models import Claim, Finding
from babysit.git import layout, trees
from babysit.git.mirror import EXECUTABLE, REGULAR, Mirror
from babysit.github.values import Thread
from babysit.pulls import access
from babysit.text import clip, lines

LEAVE_IT = "Leave `use_suggestion` out. If a change is called for, a fix job drafts it."


class ReadSuggestion(Tool):
    """Read the diff that the comment's own suggestion block makes on the head."""

    name = "read_suggestion"

    def use(self, job: Job) -> dict[str, Any]:
        claims = list(Finding.of(job).claims.live().select_related("comment"))
        return {"diff": clip(patch(job, claims), limits.TOOL_OUTPUT)}


def patch(job: Job, claims: Sequence[Claim]) -> str:
    """Raises a Refusal unless these claims make one suggestion, and it fits the head."""
    if Finding.of(job).fixes.filter(approvals__commit__gt="").exists():  # a draft would take that fix's claims
        raise Refusal(f"A fix was pushed for this finding already. {LEAVE_IT}")
    head = job.pull.snapshot.head  # a thread's lines follow the branch, also where the job began before a push
    mirror = access.mirror(job.pull, head)
    found = {_patch(mirror, head, thread, block) for thread, block in _blocks(job, claims)}
    if not found:
        raise Refusal(f"None of this finding's comments has a suggestion block on lines of the code. {LEAVE_IT}")
    if len(found) > 1:
        raise Refusal(f"This finding's comments suggest {len(found)} different changes. {LEAVE_IT}")
    return found.pop()


def blocks_in(body: str) -> list[str]:
    """From the comment as written, since a claim's `suggestion` may be a bot's rough diff."""
    _, blocks = code.take(code.mask(layout.with_lf(body)), ("suggestion",))
    return blocks


def applied(text: str, first: int, last: int, block: str) -> str:
    """As on GitHub, the block takes the place of whole lines, and an empty one deletes them."""
    rows = lines(layout.with_lf(text))
    rows[first - 1 : last] = block.split("\n") if block else []
    return layout.kept(text, "".join(f"{row}\n" for row in rows))


def _blocks(job: Job, claims: Sequence[Claim]) -> Iterator[tuple[Thread, str]]:
    threads = {thread.id: thread for thread in job.pull.snapshot.threads}
    for claim in claims:
        if claim.comment and claim.comment.thread in threads:
            yield from ((threads[claim.comment.thread], block) for block in blocks_in(claim.comment.body))


def _patch(mirror: Mirror, head: str, thread: Thread, block: str) -> str:
    entry = mirror.files(head).get(thread.path)
    is_a_file = entry is not None and entry.mode in (REGULAR, EXECUTABLE)
    if thread.outdated or thread.on_old_side or not thread.line or not is_a_file:
        raise Refusal(f"The suggestion is not on lines that the head still has. {LEAVE_IT}")
    before = mirror.read(head, thread.path).decode(errors="surrogateescape")
    if thread.line > len(lines(before)):
        raise Refusal(f"The suggestion is on line {thread.line}, past the end of {thread.path}. {LEAVE_IT}")
    after = applied(before, thread.start_line or thread.line, thread.line, block)
    if after == before:
        raise Refusal(f"The suggestion changes nothing. {LEAVE_IT}")
    if _parses(thread.path, before) and not _parses(thread.path, after):
        raise Refusal(f"The suggestion breaks the syntax of {thread.path}. {LEAVE_IT}")
    return trees.patch_between(mirror, head, trees.edited(mirror, head, {thread.path: after}))


def _parses(path: str, text: str) -> bool:
    grammar = symbols.grammar_of(path, text)
    return bool(grammar) and not symbols.parse(grammar, text.encode(errors="surrogateescape")).has_error
