"""Trusted programs on the host."""

import os

import pytest

from babysit import process
from babysit.errors import Problem

pytestmark = pytest.mark.slow


def shell(script, *, seconds=60, max_bytes=1000):
    return process.run(["sh", "-c", script], env=os.environ, seconds=seconds, max_bytes=max_bytes)


def test_a_failure_is_an_answer():
    assert shell("echo out; echo err >&2; exit 3") == process.Finished(3, b"out\n", "err")


@pytest.mark.parametrize(("name", "words"), [("KILL", "Killed"), ("TERM", "Terminated")])
def test_a_program_that_was_killed_gave_no_answer(name, words):
    with pytest.raises(Problem, match=rf"sh was ended by a signal \({words}"):
        shell(f"echo half; kill -{name} $$")


def test_a_program_that_takes_too_long_is_told_by_its_limit():
    with pytest.raises(Problem, match="sh did not finish within"):
        shell("sleep 60", seconds=0.1)


def test_a_program_that_prints_too_much_is_told_by_its_limit():
    with pytest.raises(Problem, match="sh printed more than the limit of 1,000 bytes"):
        shell("printf %2000s; sleep 60")
