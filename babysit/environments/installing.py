"""The script that runs a set-up, and leaves nothing but dependencies in $DEPS."""

from pathlib import Path

from babysit.environments import causes
from babysit.environments.stacks.python_builds import PROGRAM
from babysit.environments.values import Recipe

# Where every set-up puts its programs. A recipe's own lines come after these.
ENTER = """\
export PATH="$DEPS/venv/bin:$DEPS/tools/bin:$PATH" VIRTUAL_ENV="$DEPS/venv" UV_PROJECT_ENVIRONMENT="$DEPS/venv"
export UV_PYTHON="$DEPS/venv/bin/python"\
"""
# A package manager uses the interpreter that it is given, and fetches no other, nor another version of itself.
NO_DOWNLOADS = {
    "GOTOOLCHAIN": "local",
    "RUSTUP_AUTO_INSTALL": "0",
    "UV_PYTHON_DOWNLOADS": "never",
    "COREPACK_ENABLE_NETWORK": "0",
    "npm_config_manage_package_manager_versions": "false",
    "pnpm_config_manage_package_manager_versions": "false",
    "pnpm_config_pm_on_fail": "ignore",
    "pnpm_config_runtime_on_fail": "ignore",
    "npm_config_update_notifier": "false",
    "YARN_NODE_LINKER": "node-modules",
    "YARN_ENABLE_TELEMETRY": "0",
    "DO_NOT_TRACK": "1",
    "NEXT_TELEMETRY_DISABLED": "1",
}
# These would download programs from outside the package registries, or report to their makers.
NO_BROWSERS = {
    "CYPRESS_INSTALL_BINARY": "0",
    "ELECTRON_SKIP_BINARY_DOWNLOAD": "1",
    "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD": "1",
    "PUPPETEER_SKIP_DOWNLOAD": "1",
    "SENTRYCLI_SKIP_DOWNLOAD": "1",
    "SCARF_ANALYTICS": "false",
}
ENVIRONMENT = {
    **NO_DOWNLOADS,
    **NO_BROWSERS,
    "CI": "true",
    "HUSKY": "0",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "PIP_PROGRESS_BAR": "off",
    "UV_LINK_MODE": "copy",
    "UV_NATIVE_TLS": "1",
    "UV_COMPILE_BYTECODE": "1",  # a run can't write it
    "POETRY_KEYRING_ENABLED": "false",
    "npm_config_audit": "false",
    "npm_config_fund": "false",
}
_HERE = Path(__file__).with_name("harvest")

HARVESTING = """\
find . -name node_modules -prune -o -name package.json -print | while IFS= read -r manifest; do
    [ -e "${{manifest%/*}}/node_modules" ] || printf '%s\\n' "${{manifest%/*}}"
done >"$TMPDIR/packages"
touch "$TMPDIR/began"
{install}
cd "$WORK"
[ ! -x "$DEPS/venv/bin/python" ] || "$DEPS/venv/bin/python" -I - <<'END'
{python}
END
for site in "$DEPS"/venv/lib/*/site-packages; do
    [ -d "$site/_pytest" ] || continue
    cat >"$site/babysit_pytest.py" <<'END'
{plugin}
END
    mkdir "$site/babysit_pytest-1.dist-info" && cd "$site/babysit_pytest-1.dist-info"
    printf 'Metadata-Version: 2.1\\nName: babysit-pytest\\nVersion: 1\\n' >METADATA
    printf '[pytest11]\\nbabysit = babysit_pytest\\n' >entry_points.txt
    cd "$WORK"
done
[ ! -s "$TMPDIR/packages" ] || ! command -v node >/dev/null || node --input-type=commonjs - <<'END'
{node}
END
"""
# PYTHONPATH is dropped, or a project's module could stand in for one of the installer's.
INSTALL = """\
unset PYTHONPATH
{reporting}
set -e
{bootstrap}
(
:
{setup}
)
{needs}"""
WRITE_PROGRAM = """\
cat >{path} <<'END'
#!/usr/bin/env python3
{source}
END
chmod +x {path}"""


def script(recipe: Recipe) -> str:
    python, plugin, node = ((_HERE / name).read_text() for name in ("disown.py", "keep_going.py", "collect.js"))
    return HARVESTING.format(install=in_place(recipe), python=python, plugin=plugin, node=node)


def in_place(recipe: Recipe) -> str:
    """Installs, and leaves the working copy as the package manager does."""
    needs = [step.needs for step in recipe.build if step.needs]
    builder = WRITE_PROGRAM.format(path=PROGRAM, source=(_HERE / "build_package.py").read_text())
    return INSTALL.format(
        reporting=causes.REPORTING,
        bootstrap=recipe.bootstrap,
        setup=recipe.setup,
        needs="\n".join([builder, *needs] if needs else []),
    )
