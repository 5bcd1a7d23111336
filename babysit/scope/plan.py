"""The plan: what Babysit proposes to write to GitHub, given where each finding stands."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from babysit import limits
from babysit.git import patches
from babysit.scope import wording
from babysit.scope.values import Action, Draft, Entry, Setting, Source
from babysit.text import clip, digest, one_line

MOST_REPLIES = 3  # in a bot's thread; some bots answer every reply
MOST_DRAFTS = 3  # past this a standing grant could go round in circles
SILENCES = re.compile(r"(?i)[.@:]\s?(skip|xfail|only|todo)|#\[ignore|\bx(it|describe)\(|^\s*return;?\s*$")
NO_PUSH = "The token's account may not push to this branch. Download the patch and give it to the author."


def commit(key: str, draft: Draft, setting: Setting, finding: int | None = None) -> Action:
    warnings = _warnings(draft, setting)
    files = [file.path for file in patches.parse(draft.patch) if not patches.is_test(file.path)]
    undoes_a_fix = bool(setting.own_commits.intersection(draft.undoes))
    return Action(
        key=key,
        kind="commit",
        title=one_line(draft.message.splitlines()[0]),
        text=draft.message,
        details={"fix": draft.fix, "patch": digest(draft.patch), "nth": draft.nth, "undoes_a_fix": undoes_a_fix},
        findings=(finding,) if finding else (),
        ticked=draft.proven and setting.can_push and not setting.braked and not undoes_a_fix,
        routine=draft.proven and not warnings and setting.changed.issuperset(files) and draft.drafts <= MOST_DRAFTS,
        warnings=warnings,
        impossible="" if setting.can_push else NO_PUSH,
    )


def plan(entries: Sequence[Entry], setting: Setting) -> list[Action]:
    commits = {e.finding: commit(f"commit:{e.finding}", e.draft, setting, e.finding) for e in entries if e.draft}
    replies = (_reply(members, commits, setting) for members in _by_source(entries))
    return [*commits.values(), *filter(None, replies)]


def resolvable(entries: Sequence[Entry], setting: Setting) -> set[str]:
    """The threads in which every claim is settled, and has had the reply that says so."""
    return {
        members[0][1].key
        for members in _by_source(entries)
        if _may_resolve(members)
        and all(not entry.draft and setting.answered.issuperset(_parts(entry, source)) for entry, source in members)
    }


def _by_source(entries: Iterable[Entry]) -> Iterable[list[tuple[Entry, Source]]]:
    grouped = defaultdict(list)
    for entry in entries:
        for source in entry.sources:
            grouped[source.key].append((entry, source))
    return grouped.values()


def _parts(entry: Entry, source: Source) -> list[str]:
    """One for each claim and what was decided about it. No part is ever posted twice."""
    nth = entry.draft.nth if entry.draft else entry.pushes if entry.outcome == "fixed" else 0
    return [f"{claim}:{f'fix {nth}' if nth else entry.outcome}" for claim in source.claims]


def _reply(members: list[tuple[Entry, Source]], commits: dict[int, Action], setting: Setting) -> Action | None:
    owed = [(e, s) for e, s in members if e.statement and not setting.answered.issuperset(_parts(e, s))]
    source, known_bot = members[0][1], all(source.known_bot for _, source in members)
    if not owed or (known_bot and setting.replies_in.get(source.key, 0) >= MOST_REPLIES):
        return None
    entries = [entry for entry, _ in owed]
    needed = [commits[entry.finding] for entry in entries if entry.draft]
    resolve = _may_resolve(members)
    statements = [(entry.finding, entry.title, entry.statement) for entry in entries]
    dismisses = any(e.serious and not e.draft and e.outcome not in ("fixed", "already_fixed") for e in entries)
    return Action(
        key=f"reply:{source.key}",
        kind="reply",
        title=f"Reply to {source.author}" + (" and resolve" if resolve else ""),
        text=clip(wording.combined(source.author, "" if source.is_thread else source.url, statements), limits.REPLY),
        details={
            "source": source.key,
            "thread": source.key if source.is_thread else "",
            "resolve": resolve,
            "parts": [part for member in owed for part in _parts(*member)],
        },
        findings=tuple(entry.finding for entry in entries),
        ticked=known_bot and all(action.ticked for action in needed),
        routine=known_bot and not dismisses,
        needs=tuple(action.key for action in needed),
        impossible="It cites a commit that cannot be pushed." if any(a.impossible for a in needed) else "",
    )


def _may_resolve(members: list[tuple[Entry, Source]]) -> bool:
    return all(source.is_thread and source.known_bot and _settles(entry) for entry, source in members)


def _settles(entry: Entry) -> bool:
    if entry.draft:
        return True
    if entry.outcome == "not_reproduced":
        return entry.flipped
    return bool(entry.statement) and entry.outcome != "disagree"


def _warnings(draft: Draft, setting: Setting) -> tuple[str, ...]:
    found = []
    for file in patches.parse(draft.patch):
        if file.path.startswith((".github/workflows/", ".github/actions/")):
            found.append(f"It changes the workflow file {file.path}.")
        if patches.is_test(file.path) and (file.removed or "\ndeleted file mode" in file.text):
            found.append(f"It changes or deletes existing lines of the test file {file.path}.")
        elif patches.is_test(file.path) and (
            file.path.endswith("conftest.py") or any(map(SILENCES.search, file.added))
        ):
            found.append(f"It may turn tests off, in {file.path}.")
        if any(_matches(file.path, glob) for glob in setting.protected):
            found.append(f"It changes {file.path}, which is protected.")
    for sha in draft.undoes:
        found.append(f"It undoes {'the earlier fix' if sha in setting.own_commits else 'commit'} {sha[:7]}.")
    return tuple(found)


def _matches(path: str, glob: str) -> bool:
    """Generously: at any depth, and for all that is under a folder."""
    glob = glob.removeprefix("./").strip("/")
    parts = PurePosixPath(path).parts
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    globs = [form + ending for form in (glob, glob.replace("**/", "")) for ending in ("", "/*")]
    return any(fnmatchcase(tail, form) for tail in tails for form in globs)
