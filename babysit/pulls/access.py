"""The way to GitHub and to a repository's code, as the App or with the personal token."""

import contextlib
import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.cache.backends.filebased import FileBasedCache
from django.utils import timezone

from babysit import logs, process
from babysit.git.command import Remote
from babysit.git.mirror import Mirror
from babysit.github.address import Server
from babysit.github.errors import NotFound, RateLimited, Unauthorized
from babysit.pulls.models import App, Installation, InstallationToken, Metered, Pull, Secret, Site
from babysit.text import digest

if TYPE_CHECKING:
    from babysit.github.client import Client
    from babysit.github.refusals import Remedies

MOST_ANSWERS = 3000  # that are kept for conditional requests


def server() -> Server:
    return Server.parse(settings.GITHUB_SERVER_URL)


def token() -> str:
    """The personal one."""
    found = token_if_any()
    if not found:
        raise Unauthorized(
            "There is no GitHub token. Set GITHUB_TOKEN, save a token on the Set-up page, or run "
            "`gh auth login`. It needs the `repo` scope. Or create a GitHub App on that page."
        )
    return found


def token_if_any() -> str:
    from_environment = os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN")
    found = from_environment or Site.load().secret(Secret.GITHUB_TOKEN) or _from_gh()
    return logs.conceal(found.strip())


def app_for(repository: str) -> App | None:
    """The App serves each account on which it has been installed, and all others if there is no token."""
    app = App.current() if repository else None
    if app and (_installation_for(repository) or not token_if_any()):
        return app
    return None


def meter(repository: str) -> Metered | None:
    """Whose quota a request about it is counted against. None before the App's first token there."""
    return _installation_for(repository) if app_for(repository) else Site.load()


def by_token(pulls: Iterable[Pull]) -> list[list[Pull]]:
    """In groups that one query can read."""
    pulls = list(pulls)
    if not App.current():
        return [pulls] if pulls else []
    own_token = {name for name in {pull.repository.name for pull in pulls} if app_for(name)}
    groups = defaultdict(list)
    for pull in pulls:
        groups[pull.repository.name if pull.repository.name in own_token else ""].append(pull)
    return list(groups.values())


@contextlib.contextmanager
def github(repository: str = "") -> Iterator["Client"]:
    """With no repository, it has the personal token."""
    from babysit.github.refusals import FOR_A_TOKEN, Remedies  # late, for start-up time

    app = app_for(repository)
    if not app:
        with client(Site.load(), token(), FOR_A_TOKEN) as opened:
            yield opened
        return
    installation, its_token = _as_app(app, repository)
    remedies = Remedies(
        rejected="GitHub rejected the App's token. Babysit gets another, and tries again.",
        lacking=f"Check the App's permissions at {app.settings_url}/permissions",
    )
    try:
        with client(installation, its_token, remedies) as opened:
            yield opened
    except (NotFound, Unauthorized):
        forget_token(repository)
        _as_app(app, repository)  # which names the cause, such as a removed installation
        raise


@contextlib.contextmanager
def client(identity: Metered, its_token: str, remedies: "Remedies") -> Iterator["Client"]:
    """One that obeys a rate limit which any worker has met, and notes the quota that is left."""
    from babysit.github.client import Client  # late, for start-up time

    until = identity.rate_limited_until
    if until and until > timezone.now():
        raise RateLimited(until)
    store = FileBasedCache(str(settings.HOME / "cache" / "github"), {"OPTIONS": {"MAX_ENTRIES": MOST_ANSWERS}})
    with Client(server(), its_token, store=store, remedies=remedies) as opened:
        try:
            yield opened
        except RateLimited as error:
            identity.note(rate_limited_until=error.until)
            raise
        finally:
            quotas = {
                name: {"limit": quota.limit, "remaining": quota.remaining, "resets_at": quota.resets_at.timestamp()}
                for name, quota in opened.quotas.items()
            }
            if quotas:
                identity.note(quotas=identity.quotas | quotas)


def forget_token(repository: str) -> None:
    """The App's next one has the permissions and the repositories of that moment."""
    InstallationToken.objects.filter(repository=repository.lower()).delete()


def remote(repository: str, fork: str | None = None) -> Remote:
    """A fork is reached with the token of the repository that has the pull request."""
    app = app_for(repository)
    its_token = _as_app(app, repository)[1] if app else token()
    return Remote(server().remote(fork or repository), its_token)


def mirror(pull: Pull, *commits: str) -> Mirror:
    """This machine's copy of the code, holding these commits."""
    name = digest(settings.GITHUB_SERVER_URL, pull.repository.name.lower())
    copy = Mirror.open(settings.HOME / "cache" / "git" / name)
    os.utime(copy.folder)  # the cache drops what was used longest ago
    for commit in commits:
        if not copy.has(commit):
            copy.fetch(remote(pull.repository.name), commit, f"refs/pull/{pull.number}/head")
    return copy


def _as_app(app: App, repository: str) -> tuple[Installation, str]:
    from babysit.pulls import installations  # late, for start-up time

    return installations.token(app, repository)


def _installation_for(repository: str) -> Installation | None:
    owner, _, _ = repository.partition("/")
    return Installation.objects.filter(account=owner.lower()).first()


def _from_gh() -> str:
    if not shutil.which("gh"):
        return ""
    argv = ["gh", "auth", "token", "--hostname", server().host]
    done = process.run(argv, env=os.environ, seconds=15, max_bytes=10_000)
    return done.out.decode() if done.code == 0 else ""
