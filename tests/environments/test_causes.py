"""The sentence that stands above a failed set-up's log."""

import pytest

from babysit.environments import causes, versions

NO_HEADER = """\
  error: subprocess-exited-with-error
      src/fast.c:1:10: fatal error: fast.h: No such file or directory
      error: command '/usr/bin/gcc' failed with exit code 1
  note: This error originates from a subprocess, and is likely not a problem with pip.
  ERROR: Failed building wheel for fastlib
ERROR: Failed to build installable wheels for some pyproject.toml based projects (fastlib)
"""
TOO_NEW = """\
ERROR: Ignored the following versions that require a different python version: 6.0 Requires-Python >=3.12
ERROR: No matching distribution found for web=={}
"""


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (NO_HEADER, "`fastlib` failed to build (“src/fast.c:1:10: fatal error: fast.h: No such file or directory”)"),
        (TOO_NEW.format("6.0"), "it is the wrong version of Python (`web==6.0` needs >=3.12)"),
        (TOO_NEW.format("9.9"), "no release of `web==9.9` could be found"),
        (TOO_NEW.format('9.9; extra == "dev"'), "no release of `web==9.9` could be found"),
        ("go: go.mod requires go >= 1.30\n", "it is the wrong version of Go (“go: go.mod requires go >= 1.30”)"),
        ("\x1b[31mKeyError: 'URL'\x1b[0m\nmake: *** [all] Error 1\n", "“KeyError: 'URL'”"),
        ("error: cannot fetch https://me:hunter2@x.invalid/a\n", "“error: cannot fetch https://***@x.invalid/a”"),
        ("\n", ""),
    ],
)
def test_a_log_gives_its_cause(log, cause):
    assert causes.cause(log) == cause


def test_each_shortfall_has_its_own_cause():
    log = f"Error: one\n{causes.REPORT}A was left out\nfine\nError: two\n{causes.REPORT}B was left out\nError: three\n"
    assert causes.shortfalls(log) == ["A was left out: “Error: one”.", "B was left out: “Error: two”."]
    assert causes.cause(causes.since_last_report(log)) == "“Error: three”"


@pytest.mark.parametrize(
    ("written", "allowed", "refused"),
    [
        (">=3.9, !=3.10.*, <3.13", "3.12.4", "3.10.1"),
        ("~=3.11", "3.12.0", "3.10.9"),
        ("^18.17 || >=22", "24.1.0", "20.1.0"),
        ("~20.5.1", "20.5.9", "20.6.0"),
        ("18 - 20", "20.9.0", "21.0.0"),
        (">= v20.x", "22.0.0", "18.0.0"),
    ],
)
def test_ranges_as_projects_write_them(written, allowed, refused):
    read = versions.from_range(written)
    assert (versions.allows(read, allowed), versions.allows(read, refused)) == (True, False)
