"""A proof as a download, with a script that replays it without Babysit."""

import contextlib
import io
import json
import shlex
import zipfile

from django.forms import model_to_dict

from babysit.environments import browser, building, installing, prelude
from babysit.environments.recipes import recipe_for
from babysit.environments.results.reader import COVERAGE_THRESHOLD
from babysit.environments.values import Recipe
from babysit.git import handwritten, trees
from babysit.outcomes import Outcome
from babysit.proofs import faults
from babysit.proofs.models import Proof
from babysit.pulls import access

SCRIPT = """\
#!/usr/bin/env bash
# Replays a proof on a disposable copy of a commit. It needs only git and the project's own tools.
# There is no sandbox: read this script and files/ before you run it.
#
#   cd YOUR_CLONE && bash PATH/TO/replay.sh [COMMIT] [PATCH]
#
# COMMIT is by default the one that was checked. PATCH may be any of the .patch files beside this script.
# {exits}
set -u
here=$(cd "$(dirname "$0")" && pwd)
commit=${{1:-{commit}}}
git cat-file -e "$commit^{{commit}}" || {{ echo "Fetch it first: git fetch origin pull/{number}/head" >&2; exit 2; }}
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
export WORK=$scratch/work DEPS=$scratch/deps TMPDIR=$scratch
mkdir "$WORK" "$DEPS"
export GIT_INDEX_FILE=$scratch/index
cp "${{2:-/dev/null}}" "$scratch/patch" && cd "$(git rev-parse --show-toplevel)" && git read-tree "$commit" || exit 2
[ ! -s "$scratch/patch" ] || git apply --cached --recount --whitespace=nowarn "$scratch/patch" || exit 2
git -c core.autocrlf=false checkout-index --all --prefix="$WORK/" && cd "$WORK" || exit 2
unset GIT_INDEX_FILE
git init -q && git add -Af && git -c user.name=replay -c user.email=replay@localhost -c commit.gpgSign=false \\
    commit -qnm replay --allow-empty || exit 2

{needs}
bash -c {setup} || exit 2
bash -c {build} || exit 2
[ ! -d "$here/files" ] || cp -R "$here/files/." . || exit 2
for file in {executables}; do chmod +x "./$file"; done
bash -c {command} 2>&1 | tee "$scratch/output"
code=${{PIPESTATUS[0]}}
{verdict}
"""
BY_MARKERS = """\
if [ "$code" = 1 ] && grep -qE -- {threshold} "$scratch/output" && ! grep -qF -- {fails_with} "$scratch/output"; then
    code=0 # one test cannot reach the project's coverage threshold
fi

if [ "$code" = 0 ] && grep -qF -- {passes_with} "$scratch/output"; then
    echo "The proof passes."
elif [ "$code" != 0 ] && grep -qF -- {fails_with} "$scratch/output"; then
    echo "The proof fails."
    exit 1
else
    echo "The proof says nothing."
    exit 2
fi"""
EXITS_BY_MARKERS = "Exits 0 if the proof passes, 1 if it fails, and 2 if it says nothing."
EXITS_BY_TESTS = "It runs the project's tests and exits as they do: compare fault.patch with fix-and-fault.patch."
REAL_BROWSER = browser.entering('"$REAL_BROWSER"')
FIND_BROWSER = f"""\
export REAL_BROWSER=${{CHROME_BIN:-$(command -v chromium || command -v chromium-browser || command -v google-chrome)}}
[ -n "$REAL_BROWSER" ] || {{ echo "This needs Chromium. Install it, or set CHROME_BIN." >&2; exit 2; }}
{REAL_BROWSER}
export SCREENSHOTS=$here/screenshots
mkdir -p "$SCREENSHOTS" || exit 2"""
CONFIRM_SERVICES = """\
[ -n "${SERVICES_ARE_DISPOSABLE:-}" ] || { echo "Start empty ones, and set SERVICES_ARE_DISPOSABLE=1." >&2; exit 2; }"""


def bundle(proof: Proof) -> bytes:
    commit = _checked_commit(proof)
    contents = {
        "replay.sh": _script(proof, commit),
        "proof.json": json.dumps(model_to_dict(proof, Proof.FIELDS), indent=2),
    }
    if proof.flip:
        mirror = access.mirror(proof.finding.pull, commit)
        contents["flip.patch"] = handwritten.fitted(mirror, commit, proof.flip)
    fix = proof.finding.pull.fixes.filter(proof=proof).order_by("pk").last()
    if fix and fix.patch:
        contents["fix.patch"] = fix.patch
    if proof.fault:
        contents |= _of_a_missing_test(proof, commit, contents.get("fix.patch", proof.patch))
    for path, text in proof.files.items():
        contents[f"files/{path}"] = text
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in contents.items():
            archive.writestr(f"proof-{proof.pk}/{name}", text)
    return buffer.getvalue()


def _of_a_missing_test(proof: Proof, commit: str, test: str) -> dict[str, str]:
    mirror = access.mirror(proof.finding.pull, commit)
    found = {"fault.patch": proof.fault}
    if test:
        found["fix.patch"] = test
        with contextlib.suppress(trees.DoesNotApply):
            both = faults.planted(mirror, trees.patched(mirror, commit, test), proof.fault)
            found["fix-and-fault.patch"] = trees.patch_between(mirror, commit, both)
    return found


def _checked_commit(proof: Proof) -> str:
    verdicts = proof.verdicts.order_by("pk")
    verdict = verdicts.filter(outcome=Outcome.REPRODUCED).last() or verdicts.last()
    return verdict.head if verdict else proof.finding.pull.head


def _script(proof: Proof, commit: str) -> str:
    pull = proof.finding.pull
    recipe = recipe_for(pull, commit, proof.target)
    enter = prelude.for_run(recipe, ())
    setup = f"{prelude.for_install(recipe, ())}\n{installing.in_place(recipe)}"
    command = proof.command
    verdict = BY_MARKERS.format(
        threshold=shlex.quote(COVERAGE_THRESHOLD),
        passes_with=shlex.quote(proof.passes_with),
        fails_with=shlex.quote(proof.fails_with),
    )
    if proof.fault:
        command = "\n".join([*(f"({each}\n) || status=$?" for each in recipe.suite), 'exit "${status:-0}"'])
        verdict = 'exit "$code"'
    return SCRIPT.format(
        commit=commit,
        number=pull.number,
        setup=shlex.quote(setup if recipe.installs else ":"),
        build=shlex.quote(f"{enter}\n{building.script(recipe)}" if recipe.build else ":"),
        needs=_needs(recipe, proof),
        executables=shlex.join(path for path, text in proof.files.items() if text.startswith("#!")),
        command=shlex.quote(f"{enter}\n{prelude.for_proof(command)}\n{command}".strip()),
        exits=EXITS_BY_TESTS if proof.fault else EXITS_BY_MARKERS,
        verdict=verdict,
    )


def _needs(recipe: Recipe, proof: Proof) -> str:
    """What Babysit would supply, and the script cannot."""
    tools = [f"This needs {tool}." for tool in recipe.tools if tool.versions]
    services = [f"This needs, and may overwrite the data of: {service}." for service in recipe.services]
    lines = [f"echo {shlex.quote(line)} >&2" for line in [*tools, *services]]
    if services:
        lines.append(CONFIRM_SERVICES)
    if proof.browser or any(tool.name == browser.NAME and not tool.optional for tool in recipe.tools):
        lines.append(FIND_BROWSER)
    return "\n".join(lines)
