"""A step's script as a list of actions, each with its purpose, its folder and its variables."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from babysit.environments.folder import Folder
from babysit.environments.values import Language, Service, Tool, Wishes
from babysit.environments.workflows import containers, installs, programs, scripts, shell
from babysit.environments.workflows.programs import Meaning, Purpose
from babysit.environments.workflows.shell import Statement, Words

DEEPEST = 6  # scripts that call scripts
CHECKS = (Purpose.TEST, Purpose.LINT, Purpose.BUILD)
CANNOT_RUN = (Purpose.PUBLISH, Purpose.UNRUNNABLE, Purpose.INSTALL)
WORKSPACE = re.compile(r"\$\{?(WORK|GITHUB_WORKSPACE)\}?/?")
WRITES_A_FILE = re.compile(r">\s*(?!&|/dev/|\"?\$\{?GITHUB_(OUTPUT|STEP_SUMMARY))[^\s>]")
ACTIVATES = re.compile(r"(source|\.) \S*activate")
# These would make or fetch an environment. What they run is in the one that the set-up made.
FETCHING_WRAPPER = re.compile(r"(uvx|uv tool run|pipx run|pdm run|pipenv run|uv run .*--(with|python|isolated|resol))")
OWN_VENV = re.compile(r"(?<![\w/])(\./)?\.?venv/bin/(?!activate)|(?<=\bpython)3\.\d+\b")
OUTSIDE = "It runs outside the repository."
DELETES_SOURCES = Meaning(Purpose.UNRUNNABLE, why="It deletes the project's own files.")


@dataclass(frozen=True, kw_only=True)
class Invocation:
    text: str  # as the workflow has it
    meaning: Meaning
    folder: str = ""
    env: Mapping[str, str] = field(default_factory=dict)
    before: tuple[str, ...] = ()  # lines that set up its shell
    core: tuple[Words, ...] = ()  # the tests and checks that it runs in the end
    wishes: Wishes = field(default_factory=Wishes)
    tools: tuple[Tool, ...] = ()
    services: tuple[Service, ...] = ()

    @property
    def purpose(self) -> Purpose:
        return self.meaning.purpose

    @property
    def is_test(self) -> bool:
        return self.purpose is Purpose.TEST


@dataclass(frozen=True)
class Shell:
    """Where a script starts."""

    folder: Folder
    env: Mapping[str, str]
    python: str = ""  # the job's version, which decides what tox runs
    before: tuple[str, ...] = ()
    depth: int = DEEPEST
    earlier: tuple[Folder, ...] = ()  # the folders that it has left


def read(script: str, start: Shell) -> list[Invocation]:
    statements = shell.statements(script)
    now, actions = start, []
    for statement in statements:
        if changed := _moved_on(now, statement):
            now = changed
        else:
            actions += _actions(statement, now)
    # Its lines depend on each other, as when one reads the exit status of the last.
    is_one_piece = re.search(r"\$\?|PIPESTATUS|set \+e|\btrap |\(\)\s*\{", script)
    if not (is_one_piece and actions):
        return actions
    whole = _joined(script.strip(), actions, start)
    installs = any(action.purpose is Purpose.INSTALL for action in actions)
    return actions if installs else [whole]


def _moved_on(now: Shell, statement: Statement) -> Shell | None:
    """The shell after a statement that only changes the shell."""
    words = statement.calls[0] if len(statement.calls) == 1 and not statement.is_block else ("",)
    if words in (("popd",), ("cd", "-")) and now.earlier:
        return replace(now, folder=now.earlier[-1], earlier=now.earlier[:-1])
    if words[0] in ("cd", "pushd") and len(words) == 2 and "$" not in WORKSPACE.sub("", words[1]):
        origin = now.folder.top if WORKSPACE.match(words[1]) else now.folder
        return replace(now, folder=origin / WORKSPACE.sub("", words[1]), earlier=(*now.earlier, now.folder))
    if ACTIVATES.match(statement.text):
        return now
    literal = re.fullmatch(r"""export (\w+)=("[^"`\\]*"|'[^']*'|[^\s"'`\\]*)""", statement.text)
    if literal and "$" not in (value := WORKSPACE.sub("\0", shlex.split(f"_{literal[2]}")[0][1:])):
        return replace(now, env={**now.env, literal[1]: value.replace("\0", "$WORK/")})
    if statement.assigns or words[0] in ("source", "."):
        return replace(now, before=(*now.before, statement.text))
    return None


def _actions(statement: Statement, now: Shell) -> list[Invocation]:
    if statement.in_background:
        return [Invocation(text=statement.text, meaning=Meaning(Purpose.UNRUNNABLE, why="It starts a server."))]
    is_bare = len(statement.calls) == 1 and statement.text.startswith(statement.calls[0][0])
    if is_bare and not re.search(r"[$<>*`]", statement.text) and (moved := programs.elsewhere(statement.calls[0])):
        return read(shlex.join(moved[1]), replace(now, folder=now.folder / moved[0]))
    found = [_of_call(words, now) for words in statement.calls]
    text = OWN_VENV.sub("", statement.text)
    if len(found) == 1 and not statement.is_block:
        if found[0].inlined is not None:
            return found[0].inlined
        if FETCHING_WRAPPER.match(" ".join(statement.calls[0])):
            text = _without_wrapper(statement)
    action = _joined(text, [each.action for each in found], now)
    if now.folder.path.startswith(("/", "..", "~")) and action.purpose not in (Purpose.NOTHING, *CANNOT_RUN):
        return [replace(action, folder="", meaning=replace(action.meaning, why=OUTSIDE))]
    waits = statement.is_block and any(words[0] == "sleep" for words in statement.calls)
    if action.purpose is Purpose.OTHER and waits:
        return []
    if action.purpose is Purpose.NOTHING and WRITES_A_FILE.search(text):
        return [replace(action, meaning=Meaning(Purpose.OTHER))]
    return [action]


@dataclass(frozen=True)
class _Call:
    action: Invocation
    inlined: list[Invocation] | None = None  # in its place, since it cannot be run as it stands


def _of_call(given: Words, now: Shell) -> _Call:
    words = programs.unwrapped(given)
    meaning = DELETES_SOURCES if _deletes_sources(words, now) else programs.meaning(words)
    wishes = installs.of_wrapper(given)
    if meaning.purpose is Purpose.INSTALL:
        rooted = tuple(now.folder.relative(WORKSPACE.sub("", w)) if WORKSPACE.match(w) else w for w in words)
        wishes |= installs.of_install(rooted, now.folder)
    action = Invocation(
        text=shlex.join(given),
        meaning=meaning,
        core=(words,) if meaning.purpose in CHECKS else (),
        wishes=wishes,
        tools=tuple(installs.tools(given, words)),
        services=tuple(containers.of_command(words, now.folder, now.env)),
    )
    inside = meaning.purpose is Purpose.OTHER and now.depth and scripts.inside(words, now.folder, now.env, now.python)
    return _looked_into(action, inside, now) if inside else _Call(action)


def _looked_into(action: Invocation, inside: scripts.Inside, now: Shell) -> _Call:
    inner_shell = replace(now, folder=inside.folder, depth=now.depth - 1)
    inner = [each for script in inside.scripts for each in read(script, inner_shell)]
    inner = [replace(each, meaning=_in_language(each.meaning, inside.language)) for each in inner]
    named = programs.by_name(inside.name)
    if named is Purpose.PUBLISH or any(each.purpose is Purpose.PUBLISH for each in inner):
        return _Call(replace(action, meaning=programs.PUBLISHES))
    joined = _joined(action.text, [action, *inner], now)
    names_a_venv = any("venv/bin/" in script for script in inside.scripts)
    # In `lint && test`, an old failure of the first would keep the second from ever running.
    checks = [each for each in inner if each.purpose in CHECKS]
    is_chain = inside.language is Language.NODE and len(checks) > 1 and joined.is_test
    if inside.only_inlined or names_a_venv or is_chain or any(each.purpose in CANNOT_RUN for each in inner):
        unread = Meaning(Purpose.UNRUNNABLE, why="Babysit could not tell what it runs.")
        return _Call(replace(joined, meaning=joined.meaning if inner else unread), inner or None)
    says_more = joined.purpose is Purpose.OTHER or named is Purpose.BUILD
    is_type_check = named is Purpose.LINT and joined.purpose is Purpose.BUILD  # a bare `tsc` may be either
    purpose = named if says_more or is_type_check else joined.purpose
    meaning = _in_language(replace(joined.meaning, purpose=purpose), inside.language)
    return _Call(replace(joined, meaning=meaning, core=joined.core or ((action.text,),)))


def _joined(text: str, parts: Sequence[Invocation], now: Shell) -> Invocation:
    """One action that does what these do."""
    meanings = sorted((part.meaning for part in parts), key=lambda each: (each.purpose.value, not each.language))
    wishes = Wishes()
    for part in parts:
        wishes |= part.wishes
    return Invocation(
        text=text,
        meaning=meanings[0] if meanings else Meaning(Purpose.OTHER),
        folder=now.folder.path,
        env=now.env,
        before=now.before,
        core=tuple(words for part in parts for words in part.core),
        wishes=wishes,
        tools=tuple(tool for part in parts for tool in part.tools),
        services=tuple(service for part in parts for service in part.services),
    )


def _in_language(meaning: Meaning, language: Language) -> Meaning:
    return replace(meaning, language=meaning.language or language)


def _without_wrapper(statement: Statement) -> str:
    """Cut from the text, so that globs and variables stay as they were written."""
    words = statement.calls[0]
    start = 1 if words[0] == "uvx" else words.index("run") + 1
    kept = shell.from_first_operand(words[start:], programs.UV_VALUED)
    word = r"""(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])+"""
    wrapper = rf"(?<!\S){words[0]}(?:[\s\\]+{word}){{{len(words) - len(kept) - 1}}}[\s\\]+([^\s@]+)(@\S+)?"
    return re.sub(wrapper, r"\1", statement.text, count=1)


def _deletes_sources(words: Words, now: Shell) -> bool:
    """Some workflows do, to test the installed copy. Here the sources are the only copy."""
    return words[0] == "rm" and now.depth == DEEPEST and any((now.folder / name).below() for name in words[1:])
