"""A pytest plugin for the sandbox. In a verification, `-x` must not let an old failure hide a new one."""

import os
from typing import Any


def pytest_cmdline_main(config: Any) -> None:
    is_verifying = "REPORTS" in os.environ and os.environ["REPORTS"] in os.environ.get("PYTEST_ADDOPTS", "")
    if is_verifying:  # and not a pytest that the tests themselves start, which gets no PYTEST_ADDOPTS
        config.option.maxfail = 0
