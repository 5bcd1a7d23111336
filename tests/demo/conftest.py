from tests.github.conftest import api, pull, repo  # noqa: F401  (the local GitHub is tested through the real client)
