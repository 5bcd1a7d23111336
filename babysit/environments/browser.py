"""A headless Chromium for a run: the sandbox's own, or else a copy of the host's."""

import contextlib
import shlex
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from django.conf import settings

from babysit.environments import versions
from babysit.environments.cache import Shelf, Slot
from babysit.errors import Problem
from babysit.sandbox import chromium
from babysit.sandbox.kit import TOOLS
from babysit.sandbox.values import Limits, Request, Sandbox
from babysit.text import digest, one_line

NAME = "chromium"
OFF = "off"
REMEDY = (
    "Install your system's `chromium` package on the Linux machine that runs Babysit, "
    "set BABYSIT_CHROMIUM to a Chromium or Chrome program, or use an image that has one."
)
ON_A_MAC = (
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google?Chrome.app/Contents/MacOS/Google?Chrome",
)
FLAGS = (
    "--headless",
    "--no-sandbox",  # its own needs privileges that a run does not have
    "--disable-gpu",
    "--no-first-run",
    "--log-level=3",
    # In `process` a run has the network, and the browser must not call home.
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
PROBE = """\
for program in {places}; do
    said=$("$program" --version 2>"$TMPDIR/errors" </dev/null) && printf '%s\\n%s\\n' "$program" "$said" && exit
done
cat "$TMPDIR/errors"
exit 1"""
# A proof's last lines are quoted to the reviewer, so the browser's own remarks are shown only if it fails.
SCRIPT = """\
#!/bin/sh
remarks=$(mktemp)
[ ${{#TMPDIR}} -lt 50 ] || export TMPDIR=/tmp # it puts a socket there, whose path must be short
case "$*" in *--remote-debugging-* | *--enable-logging*) exec {command} "$@" ;; esac
{command} "$@" 2>"$remarks" && exit
code=$?
cat "$remarks" >&2
exit $code
"""
ENTER = """\
mkdir -p "$TMPDIR/.browser"
export CHROME_BIN="$TMPDIR/.browser/chromium" PATH="$TMPDIR/.browser:$PATH"
export CHROME_PATH="$CHROME_BIN" PUPPETEER_EXECUTABLE_PATH="$CHROME_BIN"
printf %s {script} >"$CHROME_BIN"
chmod +x "$CHROME_BIN\""""


class NoBrowser(Problem):
    pass


@dataclass(frozen=True)
class Browser:
    program: str  # as the sandbox sees it
    version: str
    mounts: dict[str, Path] = field(default_factory=dict)

    @property
    def enter(self) -> str:
        return entering(shlex.quote(self.program))

    def __str__(self) -> str:
        return f"Chromium {self.version}" + (" (this machine's)" if self.mounts else "")


_working: dict[str, Browser] = {}  # never a failure, so that a remedy takes effect at once


def entering(program: str) -> str:
    """Shell lines that put it on PATH, and where drivers look for it. `program` is quoted for the shell."""
    return ENTER.format(script=shlex.quote(SCRIPT.format(command=f"{program} {shlex.join(FLAGS)}")))


def provide(sandbox: Sandbox, image: str, in_use: contextlib.ExitStack) -> Browser:
    """Raises NoBrowser. A copy stays on disk while `in_use` is open."""
    named = settings.CHROMIUM
    if named == OFF:
        raise NoBrowser("BABYSIT_CHROMIUM is off. Unset it.")
    if named and sandbox.name == "process":
        return _tried(sandbox, image, shlex.quote(named), {})
    if not named:
        with contextlib.suppress(NoBrowser):
            return _tried(sandbox, image, " ".join([*chromium.PLACES, *ON_A_MAC]), {})
    program = chromium.of_host(named)
    if not program and named:
        raise NoBrowser(f"BABYSIT_CHROMIUM is {named}, which is no Linux program. Name the program, not its script.")
    if not program:
        raise NoBrowser(f"Neither the sandbox nor this machine has one. {REMEDY}")
    folder = _copied(program, in_use)
    seen_at = folder.resolve() if sandbox.name == "process" else TOOLS / NAME
    return _tried(sandbox, image, shlex.quote(str(seen_at / chromium.START)), {NAME: folder})


def _copied(program: Path, in_use: contextlib.ExitStack) -> Path:
    status = program.stat()
    slot = Slot.named(Shelf.TOOLS, digest(program, status.st_size, status.st_mtime_ns))
    try:
        in_use.enter_context(slot.filled(partial(chromium.copy, program, slot.files)))
    except (Problem, OSError) as error:
        raise NoBrowser(f"{program} could not be lent to the sandbox ({error}). {REMEDY}") from error
    return slot.files


def _tried(sandbox: Sandbox, image: str, places: str, mounts: dict[str, Path]) -> Browser:
    """The first of these that starts."""
    key = digest(sandbox.identity(image), places, mounts)
    if key not in _working:
        command = PROBE.format(places=places)
        result = sandbox.run(
            Request(command=command, archives=(), image=image, tools=mounts, limits=Limits(seconds=60))
        )
        if result.exit_code != 0:
            raise NoBrowser(f"It does not start in the sandbox ({one_line(result.output, 200)}). {REMEDY}")
        program, _, said = result.output.partition("\n")
        _working[key] = Browser(program, versions.series(said, 1), mounts)
    return _working[key]
