"""A proof as a download, with a script that replays it without Babysit."""

import io
import json
import shlex
import zipfile

from django.forms import model_to_dict

from babysit.environments import installing
from babysit.environments.recipes import recipe_for
from babysit.proofs.models import Proof

SCRIPT = """\
#!/usr/bin/env bash
# Replays a proof on a disposable copy of a commit. It needs only git and the project's own tools.
# There is no sandbox: read this script and files/ before you run it.
#
#   cd YOUR_CLONE && bash PATH/TO/replay.sh [COMMIT] [PATCH]
#
# COMMIT is by default the one that was checked. PATCH may be the flip.patch or fix.patch beside this script.
# Exits 0 if the proof passes, 1 if it fails, and 2 if it says nothing.
set -u
here=$(cd "$(dirname "$0")" && pwd)
commit=${{1:-{commit}}}
git cat-file -e "$commit^{{commit}}" || {{ echo "Fetch it first: git fetch origin pull/{number}/head" >&2; exit 2; }}
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
export WORK=$scratch/work DEPS=$scratch/deps TMPDIR=$scratch PYTEST_ADDOPTS=-s
mkdir "$WORK" "$DEPS"
export GIT_INDEX_FILE=$scratch/index
cp "${{2:-/dev/null}}" "$scratch/patch" && cd "$(git rev-parse --show-toplevel)" && git read-tree "$commit" || exit 2
[ ! -s "$scratch/patch" ] || git apply --cached --recount "$scratch/patch" || exit 2
git checkout-index --all --prefix="$WORK/" && cd "$WORK" || exit 2
unset GIT_INDEX_FILE

bash -c {setup} || exit 2
[ ! -d "$here/files" ] || cp -R "$here/files/." . || exit 2
for file in {executables}; do chmod +x "./$file"; done
bash -c {command} 2>&1 | tee "$scratch/output"
code=${{PIPESTATUS[0]}}

if [ "$code" = 0 ] && grep -qF -- {passes_with} "$scratch/output"; then
    echo "The proof passes."
elif [ "$code" != 0 ] && grep -qF -- {fails_with} "$scratch/output"; then
    echo "The proof fails."
    exit 1
else
    echo "The proof says nothing."
    exit 2
fi
"""


def bundle(proof: Proof) -> bytes:
    pull = proof.finding.pull
    verdicts = proof.verdicts.order_by("pk")
    verdict = verdicts.filter(outcome="reproduced").last() or verdicts.last()
    commit = verdict.head if verdict else pull.head
    recipe = recipe_for(pull, commit, proof.target)
    enter = f"{installing.ENTER}\n{recipe.enter}" if recipe.setup else recipe.enter
    script = SCRIPT.format(
        commit=commit,
        number=pull.number,
        setup=shlex.quote(f"{enter}\nset -e\n{recipe.tools}\n{recipe.setup}" if recipe.setup else ":"),
        executables=shlex.join(path for path, text in proof.files.items() if text.startswith("#!")),
        command=shlex.quote(f"{enter}\n{proof.command}".strip()),
        passes_with=shlex.quote(proof.passes_with),
        fails_with=shlex.quote(proof.fails_with),
    )
    fix = pull.fixes.filter(proof=proof).order_by("pk").last()
    extras = {"flip.patch": proof.flip, "fix.patch": fix.patch if fix else ""}
    contents = {
        "replay.sh": script,
        "proof.json": json.dumps(model_to_dict(proof, Proof.FIELDS), indent=2),
        **{name: text for name, text in extras.items() if text},
        **{f"files/{path}": text for path, text in proof.files.items()},
    }
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in contents.items():
            archive.writestr(f"proof-{proof.pk}/{name}", text)
    return buffer.getvalue()
