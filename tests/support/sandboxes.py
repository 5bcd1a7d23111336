"""Real sandboxes for tests."""

import os

import pytest

from babysit.sandbox.choose import choose
from babysit.sandbox.values import SandboxError

DOCKER_REMEDY = 'On Debian: sudo scripts/test-docker start && eval "$(scripts/test-docker env)"'


def require(name: str) -> str:
    """The image to use with this sandbox ("" if it takes none). Skips the test if it is not there."""
    image = os.environ.get("BABYSIT_TEST_IMAGE", "") if name == "docker" else ""
    if name == "docker" and not image:
        pytest.skip(f"BABYSIT_TEST_IMAGE names no image with Python, Node and Rust. {DOCKER_REMEDY}")
    try:
        choose(name)
    except SandboxError as error:
        pytest.skip(f"{error} {DOCKER_REMEDY}" if name == "docker" else str(error))
    return image
