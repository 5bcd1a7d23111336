#!/bin/sh
# The first process of every run: fills the working copy, then runs the command as its child.
# Standard output belongs to the command. Standard error carries this script's reports, for watch.py.

kit=${0%/*}

report() { echo "babysit: $*" >&2; }

# Has the kernel counted this event in one of these cgroup files? Builtins only: there may be no room to fork.
counted() {
    event=$1
    shift
    for file; do
        [ -r "/sys/fs/cgroup/$file" ] || continue
        while read -r name count; do
            [ "$name" = "$event" ] && [ "$count" != 0 ] && return 0
        done <"/sys/fs/cgroup/$file"
    done
    return 1
}

trap : HUP INT QUIT TERM # outlive a command that signals its whole process group

(
    # When memory runs out, the kernel should pick the command: not this script, nor anything on the host.
    { echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null
    umask 022
    cd "$WORK" || exit
    for archive in "$kit"/archives/*; do
        [ ! -e "$archive" ] || tar -xmof "$archive" >&2 || exit
    done
    shell=$(command -v bash || command -v sh) || exit
    command -v python >/dev/null || PATH=$PATH:$kit/bin
    # shellcheck source=/dev/null
    . "$kit/environment"
    report started
    exec "$shell" "$kit/command" 2>&1
)
status=$?

if [ $$ = 1 ]; then # in a container, where the cgroup is this run's alone
    counted oom_kill memory.events memory/memory.oom_control && report stopped memory
    counted max pids.events pids/pids.events && report stopped processes
fi
report exit "$status"
exit "$status"
