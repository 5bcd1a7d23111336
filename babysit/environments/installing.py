"""The script that runs a set-up, and leaves nothing but dependencies in $DEPS."""

from pathlib import Path

from babysit.environments.values import Recipe

# Where every set-up puts its programs. A recipe's own lines come after these.
ENTER = """\
export PATH="$DEPS/venv/bin:$DEPS/tools/bin:$PATH" VIRTUAL_ENV="$DEPS/venv" UV_PROJECT_ENVIRONMENT="$DEPS/venv"\
"""
ENVIRONMENT = {
    "CI": "true",
    "HUSKY": "0",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "PIP_NO_CACHE_DIR": "1",
    "PIP_PROGRESS_BAR": "off",
    "UV_LINK_MODE": "copy",
    "UV_NATIVE_TLS": "1",
    "UV_COMPILE_BYTECODE": "1",  # a run can't write it
    "POETRY_KEYRING_ENABLED": "false",
    "YARN_NODE_LINKER": "node-modules",
    "npm_config_audit": "false",
    "npm_config_fund": "false",
    "npm_config_update_notifier": "false",
}
_HERE = Path(__file__).with_name("harvest")

# PYTHONPATH is dropped, or a project's module could stand in for one of the installer's.
SCRIPT = """\
{enter}
unset PYTHONPATH
export UV_PYTHON_INSTALL_DIR="$DEPS/python"
find . -name node_modules -prune -o -name package.json -print | while IFS= read -r manifest; do
    [ -e "${{manifest%/*}}/node_modules" ] || printf '%s\\n' "${{manifest%/*}}"
done >"$TMPDIR/packages"
touch "$TMPDIR/began"
set -e
{tools}
(
{setup}
)
cd "$WORK"
[ ! -x "$DEPS/venv/bin/python" ] || "$DEPS/venv/bin/python" -I - <<'END'
{python}
END
[ ! -s "$TMPDIR/packages" ] || ! command -v node >/dev/null || node --input-type=commonjs - <<'END'
{node}
END
"""


def script(recipe: Recipe) -> str:
    python, node = ((_HERE / name).read_text() for name in ("disown.py", "collect.js"))
    enter = f"{ENTER}\n{recipe.enter}"
    return SCRIPT.format(enter=enter, tools=recipe.tools, setup=recipe.setup, python=python, node=node)
