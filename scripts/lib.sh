# shellcheck shell=bash
# What the scripts share. Written for bash 3.2, which is what macOS has.

checkout=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$checkout/.venv

say() { echo "$*" >&2; }
fail() { say "$*" && exit 1; }
has() { command -v "$1" >/dev/null; }

find_python() {
    local python
    for python in python3 python3.{14,13,12,11} python; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    fail "Babysit needs Python 3.11 or later. Install it and put it on PATH."
}

make_venv() {
    local python
    python=$(find_python) || exit
    say "Making a virtual environment in $venv"
    "$python" -c 'import ensurepip' 2>/dev/null || install_packages "Python's venv module" python3-venv
    "$python" -m venv "$venv" || fail "Could not make $venv. Mend the above, delete that folder and try again."
    rm -f "$venv"/*.installed
}

# Makes sure that .venv has what this requirements file asks for. Quick when nothing changed.
install_requirements() {
    local file=$1 stamp=$venv/$1.installed wanted
    [[ -x $venv/bin/python && -x $venv/bin/pip ]] || make_venv
    wanted=$(cat "$checkout/requirements.txt" "$checkout/$file" | cksum)
    [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && return
    say "Installing $file"
    (cd "$checkout" && "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$file") ||
        fail "Could not install $file. Check the network and pip's settings, then try again."
    echo "$wanted" >"$stamp"
}

# Prints the command, for root, that installs these system packages.
install_command() {
    if has apt-get; then
        echo "apt-get update && apt-get install -y --no-install-recommends $*"
    elif has dnf; then
        echo "dnf install -y $*"
    elif has pacman; then
        echo "pacman -S --needed --noconfirm $*"
    elif has zypper; then
        echo "zypper --non-interactive install $*"
    elif has apk; then
        echo "apk add $*"
    fi
}

as_root() {
    if ((EUID == 0)); then "$@"; else has sudo && sudo -n "$@"; fi
}

# Installs system packages if that takes no prompt. Otherwise says how to, and carries on.
install_packages() {
    local purpose=$1 command
    shift
    command=$(install_command "$@")
    if [[ -z $command ]]; then
        say "For $purpose, install: $*"
        return
    fi
    if as_root true 2>/dev/null; then
        say "Installing $* for $purpose"
        as_root env DEBIAN_FRONTEND=noninteractive sh -c "$command" </dev/null >/dev/null && return
    fi
    say "For $purpose, run: sudo sh -c '$command'"
}

# Prints the packages that a sandbox still needs. bubblewrap is for Linux only; elsewhere it takes Docker.
missing_for_sandbox() {
    [[ $(uname) != Linux ]] || has bwrap || echo bubblewrap
}
