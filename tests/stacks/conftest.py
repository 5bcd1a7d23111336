import pytest

from tests.support import sample

# Each layer uses the one below it. The bottom one has the bug in `add`.
MIDDLE = {"cart.py": "from calc import add\n\n\ndef total(a, b):\n    return add(a, b)\n"}
TOP = {"till.py": "from cart import total\n\n\ndef due(a, b):\n    return total(a, b)\n"}


@pytest.fixture
def layers(hub):
    """Three pull requests, the bottom first."""
    repository = hub.repository("acme/shop", sample.MAIN)
    pulls = []
    for title, files in (("Add arithmetic", sample.BRANCH), ("Add a cart", MIDDLE), ("Add a till", TOP)):
        pull = repository.open_pull(title, files, parent=pulls[-1] if pulls else None)
        pull.check("test")
        pull.on_push = lambda pull: pull.check("test")
        pulls.append(pull)
    return pulls
