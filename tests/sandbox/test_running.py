"""What every sandbox does with an ordinary command."""

import shutil
import signal
import tarfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from babysit.sandbox.values import SandboxError


def test_reports_the_exit_code_and_both_streams_in_order(run):
    result = run(r"echo one; echo two >&2; printf 'caf\303\251 \377 \0'; cat; [[ bash ]] && exit 3")

    assert result.output == "one\ntwo\ncafé \ufffd \ufffd"
    assert (result.exit_code, result.stopped, result.truncated) == (3, "", False)


def test_archives_are_unpacked_in_order_with_the_current_time(run, archive):
    first = archive({"src/a": "old", "run": 'cat src/a; echo; date -r "$WORK/run" +%s'})

    text, modified = run("./run", first, archive({"src/a": "new"})).output.split()

    assert text == "new"
    assert abs(int(modified) - time.time()) < 120


def test_an_archive_may_hold_its_top_folder(run, tool, tmp_path):
    with tarfile.open(tmp_path / "whole.tar", "w") as tar:
        tar.add(tool, ".")

    assert run("./greet", tmp_path / "whole.tar").output == "hello\n"


def test_each_run_starts_afresh(run):
    command = 'find "$WORK" "$HOME" "$TMPDIR" "$DEPS" -mindepth 1 | grep .; touch "$WORK/a" ~/a "$TMPDIR/a"'

    assert [(result.exit_code, result.output) for result in (run(command), run(command))] == [(0, "")] * 2


def test_has_the_requests_variables_and_not_the_hosts(run, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "canary")
    monkeypatch.setenv("HTTPS_PROXY", "http://canary.invalid")

    lines = run("/usr/bin/env", env={"GREETING": "it's $HOME", "PATH": "/nowhere"}).output.splitlines()

    assert {"GREETING=it's $HOME", "PATH=/nowhere", "LANG=C.UTF-8"} <= set(lines)
    assert "canary" not in "".join(lines)


def test_signals_work_even_if_babysit_ignores_them(run):
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        result = run("trap 'echo INT' INT; trap 'echo TERM' TERM; kill -INT $$; kill 0; trap - TERM; kill $$")
    finally:
        signal.signal(signal.SIGINT, before)

    assert (result.exit_code, result.output) == (128 + signal.SIGTERM, "INT\nTERM\n")


def test_signals_work_even_if_babysit_blocks_them(run):
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    try:
        result = run("python3 -Sc 'import signal; print(signal.pthread_sigmask(signal.SIG_BLOCK, ()))'")
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)

    assert result.output == "set()\n"


def test_a_closed_pipe_ends_its_writer_quietly(run):
    assert run("yes | head -n 1").output == "y\n"


def test_ends_with_the_command_and_takes_its_children_along(run, traces):
    result = run(f"{traces.sleep} & setsid {traces.sleep} & sleep 0.1; echo done")

    assert (result.exit_code, result.output) == (0, "done\n")
    assert traces.all() == []


def test_long_output_keeps_its_start_and_end(run):
    result = run("echo first; seq 600000; echo last")

    assert (result.exit_code, result.truncated) == (0, True)
    assert result.output.startswith("first\n1\n")
    assert result.output.endswith("600000\nlast\n")
    assert "bytes of output dropped" in result.output
    assert len(result.output) < 2**20 + 100


def test_progress_comes_on_this_thread_and_an_exit_there_leaves_nothing(run, traces):
    def leave(output):
        raise SystemExit((output, threading.current_thread()))

    with pytest.raises(SystemExit) as raised:
        run(f"echo so; echo far; {traces.sleep}", on_output=leave)

    assert raised.value.code == ("so\nfar\n", threading.current_thread())
    assert traces.all() == []


def test_runs_go_at_once_without_meeting(run):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda word: run(f"touch {word}; sleep 0.2; ls"), "abc"))

    assert [result.output for result in results] == ["a\n", "b\n", "c\n"]


def test_a_broken_archive_is_an_error_and_not_a_result(run, tmp_path, traces):
    broken = tmp_path / "broken.tar"
    broken.write_text("not an archive" * 100)

    with pytest.raises(SandboxError, match="tar"):
        run("true", broken)
    assert traces.all() == []


def test_a_request_that_cannot_start_says_why(run, tmp_path):
    with pytest.raises(SandboxError, match=r"missing\.tar"):
        run("true", tmp_path / "missing.tar")
    with pytest.raises(SandboxError, match="Install them again"):
        run("true", dependencies=tmp_path / "missing")
    with pytest.raises(SandboxError, match="variable"):
        run("true", env={"A B": ""})


def test_what_is_installed_serves_later_runs_and_can_be_deleted(run, dependencies):
    install = 'umask 077; mkdir "$DEPS/lib" && echo code > "$DEPS/lib/a" && chmod a-w "$DEPS/lib"'

    assert run(install, dependencies=dependencies, installing=True).exit_code == 0

    assert run('cat "$DEPS/lib/a"', dependencies=dependencies).output == "code\n"
    assert (dependencies / "lib" / "a").read_text() == "code\n"
    shutil.rmtree(dependencies)


@pytest.mark.parametrize(
    ("tool", "command"),
    [
        ("python3", "python -m venv --without-pip v && v/bin/python -c 'import ensurepip, ssl; print(42)'"),
        ("npm", "npm --version >/dev/null && node -p 42"),
        ("cargo", "cargo new -q a && cd a && sed -i 's/Hello, world!/42/' src/main.rs && cargo run -q"),
    ],
    ids=["python", "node", "rust"],
)
def test_tool_chains_work(run, name, tool, command):
    if name != "docker" and not shutil.which(tool):
        pytest.skip(f"Install {tool}.")

    assert run(command).output == "42\n"


def test_identity_is_steady(sandbox, image):
    assert sandbox.identity(image) == sandbox.identity(image) != ""
