"""The way to GitHub and to a repository's code."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.cache.backends.filebased import FileBasedCache
from django.utils import timezone

from babysit import logs, process
from babysit.git.command import Remote
from babysit.git.mirror import Mirror
from babysit.github.address import Server
from babysit.github.errors import RateLimited, Unauthorized
from babysit.pulls.models import Pull, Secret, Site
from babysit.text import digest

if TYPE_CHECKING:
    from babysit.github.client import Client

MOST_ANSWERS = 3000  # that are kept for conditional requests


def server() -> Server:
    return Server.parse(settings.GITHUB_SERVER_URL)


def token() -> str:
    from_environment = os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN")
    found = from_environment or Site.load().secret(Secret.GITHUB_TOKEN) or _from_gh()
    found = found.strip()
    if not found:
        raise Unauthorized(
            "There is no GitHub token. Set GITHUB_TOKEN, save a token on the Set-up page, or run "
            "`gh auth login`. It needs the `repo` scope."
        )
    return logs.conceal(found)


def _from_gh() -> str:
    if not shutil.which("gh"):
        return ""
    argv = ["gh", "auth", "token", "--hostname", server().host]
    done = process.run(argv, env=os.environ, seconds=15, max_bytes=10_000)
    return done.out.decode() if done.code == 0 else ""


@contextlib.contextmanager
def github() -> Iterator["Client"]:
    """A client that obeys a rate limit which any worker has met, and notes the quota that is left."""
    from babysit.github.client import Client  # late, for start-up time

    site = Site.load()
    until = site.rate_limited_until
    if until and until > timezone.now():
        raise RateLimited(until)
    store = FileBasedCache(str(settings.HOME / "cache" / "github"), {"OPTIONS": {"MAX_ENTRIES": MOST_ANSWERS}})
    with Client(server(), token(), store=store) as client:
        try:
            yield client
        except RateLimited as error:
            Site.change(rate_limited_until=error.until)
            raise
        finally:
            quotas = {
                name: {"limit": quota.limit, "remaining": quota.remaining, "resets_at": quota.resets_at.timestamp()}
                for name, quota in client.quotas.items()
            }
            if quotas:
                Site.change(quotas=site.quotas | quotas)


def remote(repository: str) -> Remote:
    return Remote(server().remote(repository), token())


def mirror(pull: Pull, *commits: str) -> Mirror:
    """This machine's copy of the code, holding these commits."""
    name = digest(settings.GITHUB_SERVER_URL, pull.repository.name.lower())
    copy = Mirror.open(settings.HOME / "cache" / "git" / name)
    os.utime(copy.folder)  # the cache drops what was used longest ago
    for commit in commits:
        if not copy.has(commit):
            copy.fetch(remote(pull.repository.name), commit, f"refs/pull/{pull.number}/head")
    return copy
