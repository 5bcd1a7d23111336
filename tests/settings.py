"""Babysit's settings, cut off from the user's data, credentials and GitHub."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name.startswith(("BABYSIT_", "GITHUB_", "GH_", "OPENAI_", "ANTHROPIC_", "OLLAMA_")) and "_TEST_" not in name:
        del os.environ[name]
_home = tempfile.mkdtemp(prefix="test-home-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
_on_postgres = os.environ.get("BABYSIT_TEST_ON") in ("postgres", "postgres-all")
os.environ.update(
    BABYSIT_HOME=_home,
    BABYSIT_SANDBOX="bubblewrap",
    BABYSIT_SETTLE_SECONDS="0",
    DATABASE_URL=os.environ["BABYSIT_TEST_POSTGRES"] if _on_postgres else "",
    GITHUB_SERVER_URL="http://127.0.0.1:9",
    GH_CONFIG_DIR=_home,
)

from babysit.settings import *  # noqa: E402, F403
from babysit.settings import ALLOWED_HOSTS, DATABASES  # noqa: E402

ALLOWED_HOSTS.append("testserver")
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}  # a file, so that threads share it
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL;PRAGMA synchronous=OFF;"
