"""Why a set-up or a build went wrong, as one sentence drawn from its log."""

import re

from babysit.text import mask, one_line, plain

REPORT = "[babysit: shortfall] "
# A script calls this after something failed that it can go on without.
REPORTING = f"report() {{ printf '\\n%s%s\\n' '{REPORT}' \"$1\"; }}"
LOOKED_AT = 400  # lines before the failure

WRONG_VERSION = {
    "Python": re.compile(
        r"requires a different Python|Python requirement|Python version .*(is not supported|does not satisfy)"
        r"|is not compatible with the locked Python|No interpreter found"
    ),
    "Node": re.compile(r"engine \"node\" is incompatible|requires at least Node|error.*EBADENGINE|UNSUPPORTED_ENGINE"),
    "Go": re.compile(r"requires go >="),
    "Rust": re.compile(r"requires rustc \d"),
}
UNBUILT = re.compile(r"(?:Failed to build|Failed building wheel for) (?!installable)[`']?([\w.-]+)")
NOT_FOUND = re.compile(r"No matching distribution found for ([^\s;]+)")
# The most telling first. A tool's own last words only say that its subprocess failed.
ERRORS = (
    re.compile(r"fatal error|\berror TS\d+|\.\w+:\d+(:\d+)?: (error|[A-Z])|command not found|: not found$"),
    re.compile(r"^[\w.]*(Error|Exception)\b(?!: Command failed).*: \S"),
    re.compile(r"ERR_PNPM|npm (error|ERR!) (404|notarget|ERESOLVE)\s+[A-Za-z'].*(@|resolve)|conflicting dependencies"),
    re.compile(r"(?i)^(?!.*(complete log|subprocess|note:|hint:|exit code|exit status)).*\b(error|failed|cannot)\b"),
)


def cause(log: str) -> str:
    """As the end of a sentence, with no full stop. Empty for an empty log."""
    lines = [line.strip()[:2_000] for line in plain(log).splitlines()[-LOOKED_AT:] if line.strip()]
    for language, pattern in WRONG_VERSION.items():
        if line := _last(pattern, lines):
            return f"it is the wrong version of {language} ({_quoted(line)})"
    if missing := NOT_FOUND.search(_last(NOT_FOUND, lines)):
        return _not_found(missing[1], lines)
    telling = next(filter(None, (_last(pattern, lines) for pattern in ERRORS)), lines[-1] if lines else "")
    unbuilt = UNBUILT.search(_last(UNBUILT, lines))
    if unbuilt and unbuilt[1] != "file":
        return f"`{unbuilt[1]}` failed to build ({_quoted(telling)})"
    return _quoted(telling) if telling else ""


def sentence(what: str, log: str) -> str:
    return f"{what}: {why}." if (why := cause(log)) else f"{what}."


def shortfalls(log: str) -> list[str]:
    """A sentence for each call of `report`, whose cause lies in what was printed since the one before."""
    *pieces, _ = re.split(rf"(?m)^{re.escape(REPORT)}(.*)$", log)
    return [sentence(one_line(what, 200), before) for before, what in zip(pieces[::2], pieces[1::2], strict=True)]


def since_last_report(log: str) -> str:
    """Where the cause of a failure lies: what came before a report was survived."""
    return log.rpartition(REPORT)[2].partition("\n")[2] if REPORT in log else log


def _not_found(requirement: str, lines: list[str]) -> str:
    ignored = _last(re.compile("Ignored the following versions that require a different python"), lines)
    pinned = re.search(r"[=>~]=([\d.]+)", requirement)
    needs = pinned and re.search(rf"\b{re.escape(pinned[1])}[.0]* Requires-Python ([^;]+)", ignored)
    if needs:
        return f"it is the wrong version of Python (`{requirement}` needs {needs[1].strip()})"
    return f"no release of `{requirement}` could be found"


def _last(pattern: re.Pattern[str], lines: list[str]) -> str:
    return next((line for line in reversed(lines) if pattern.search(line)), "")


def _quoted(line: str) -> str:
    return f"“{one_line(mask(line), 240).rstrip('.')}”"
