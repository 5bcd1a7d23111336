"""The shell lines that come before a command, and the variables that it starts with."""

import shlex
from collections.abc import Sequence

from babysit.environments import installing, variables
from babysit.environments.values import Part, Recipe
from babysit.git import working_copy

BUILT = ".git/built"  # what a build keeps outside the project's files, where no linter or test runner looks

# So that a package manager uses what is installed, and does not wait for a network that isn't there.
OFFLINE = {
    **installing.NO_DOWNLOADS,
    "CI": "true",
    "HUSKY": "0",
    "CARGO_NET_OFFLINE": "true",
    "GOPROXY": "off",
    "HEX_OFFLINE": "1",
    "PIP_RETRIES": "0",
    "UV_NO_SYNC": "1",
    "UV_OFFLINE": "1",
    "npm_config_offline": "true",
    "npm_config_fetch_retries": "0",
    "pnpm_config_fetch_retries": "0",
    "YARN_ENABLE_NETWORK": "0",
    "pnpm_config_verify_deps_before_run": "false",
}
IDENTITY = f"[user]\nname = {working_copy.NAME}\nemail = {working_copy.EMAIL}\n[safe]\ndirectory = *\n"
GIT = f'printf %s {shlex.quote(IDENTITY)} >"$HOME/.gitconfig"'

# A workflow's steps hand variables to later ones through these files, which are kept with the build.
WORKFLOW_FILES = f"""\
export BUILT="$WORK/{BUILT}" GITHUB_WORKSPACE="$WORK" RUNNER_TEMP="$TMPDIR"
export GITHUB_ENV="$BUILT/env" GITHUB_PATH="$BUILT/path" GITHUB_OUTPUT=/dev/null GITHUB_STEP_SUMMARY=/dev/null
export PATH="$BUILT/site/bin:$PATH"
load_variables() {{
    [ ! -f "$GITHUB_PATH" ] || while IFS= read -r line; do export PATH="$line:$PATH"; done <"$GITHUB_PATH"
    [ ! -f "$GITHUB_ENV" ] || while IFS= read -r line || [ -n "$line" ]; do
        case ${{line%%=*}} in
        *'<<'*)
            value=$(while IFS= read -r more && [ "$more" != "${{line#*<<}}" ]; do printf '%s\\n' "$more"; done)
            export "${{line%%<<*}}=$value" ;;
        '' | [!A-Za-z_]* | *[!A-Za-z0-9_]*) ;;
        *) export "$line" ;;
        esac
    done <"$GITHUB_ENV"
}}"""

SHOW_OUTPUT = 'export PYTEST_ADDOPTS="${PYTEST_ADDOPTS:-} -s"'
NO_THRESHOLD = """\
for plugin in "$DEPS"/venv/lib/*/site-packages/pytest_cov; do
    [ ! -d "$plugin" ] || PYTEST_ADDOPTS="$PYTEST_ADDOPTS --cov-fail-under=0"
done"""
# Every test must run, and be reported, also after one that fails.
FOR_VERIFICATION = """\
export PYTEST_ADDOPTS="${PYTEST_ADDOPTS:-} --continue-on-collection-errors '--junitxml=$REPORTS/pytest.xml'"
export MAKEFLAGS="${MAKEFLAGS:-} -k" npm_config_bail=false pnpm_config_bail=false
if [ -n "${BASH_VERSION:-}" ]; then
    cargo() {
        case " $* " in
        *" --no-fail-fast "*) command cargo "$@" ;;
        " test "*) shift && command cargo test --no-fail-fast "$@" ;;
        *) command cargo "$@" ;;
        esac
    }
    export -f cargo
fi"""


def for_proof(command: str) -> str:
    """pytest hides a pass's output. And a proof is one test, which can never reach a coverage threshold."""
    return SHOW_OUTPUT if "no:cov" in command or "no:pytest_cov" in command else f"{SHOW_OUTPUT}\n{NO_THRESHOLD}"


def for_install(recipe: Recipe, tools: Sequence[str]) -> str:
    """A workflow's variables are meant for its tests: NODE_ENV, for one, would change what is installed."""
    env = recipe.env if recipe.is_given(Part.ENV) else ()
    return "\n".join([*tools, installing.ENTER, recipe.enter, variables.exports(env)])


def for_run(recipe: Recipe, tools: Sequence[str]) -> str:
    installed = installing.ENTER if recipe.installs else ""
    return "\n".join([*tools, installed, recipe.enter, WORKFLOW_FILES, variables.exports(recipe.env), "load_variables"])
