"""How Babysit reaches GitHub, in words: its App, its token and their quotas."""

from django.db.models import Max, QuerySet
from django.utils import timezone

from babysit.errors import Problem
from babysit.git import signing
from babysit.github import read
from babysit.pulls import access
from babysit.pulls.models import App, AppSecret, Installation, Metered, Pull, Secret, Site
from babysit.text import count


def describe(watched: QuerySet[Pull], *, test: bool) -> str:
    """Raises what is wrong. Without `test`, nothing leaves the machine."""
    app = App.current()
    said = [_of_app(app, watched, test=test)] if app else []
    if not app or access.token_if_any():
        said.append(_of_token(test=test))
    site = Site.load()
    site.secret(Secret.HOOK_SECRET)  # which raises if it cannot be read
    if site.secret(Secret.SIGNING_KEY):
        signing.check_program()
    failing = None if test else watched.exclude(read_error="").first()
    if failing:
        raise Problem(f"{failing}: {failing.read_error}")
    return " ".join(filter(None, [*said, _of_hooks(watched), quota(Site.load())]))


def quota(site: Site) -> str:
    """GitHub counts for a token's whole account, so that figure includes its other tools."""
    identities: list[tuple[str, Metered]] = [("The account", site)]
    identities += [(str(each), each) for each in Installation.objects.order_by("account")]
    return " ".join(filter(None, (used_by(name, identity) for name, identity in identities)))


def used_by(name: str, identity: Metered) -> str:
    now = timezone.now().timestamp()
    current = {kind: quota for kind, quota in sorted(identity.quotas.items()) if quota["resets_at"] > now}
    if not current:
        return ""
    units = {kind: "GraphQL point" if kind == "graphql" else "REST request" for kind in current}
    used = [count(quota["limit"] - quota["remaining"], units[kind]) for kind, quota in current.items()]
    left = [f"{quota['remaining']:,} of {count(quota['limit'], units[kind])}" for kind, quota in current.items()]
    return f"{name} has used {' and '.join(used)} this hour. Left: {' and '.join(left)}."


def _of_hooks(watched: QuerySet[Pull]) -> str:
    last = watched.aggregate(last=Max("repository__hooked_at"))["last"]
    return f"The last webhook came at {last:%d %b %H:%M} UTC." if last else ""


def _of_token(*, test: bool) -> str:
    access.token()
    if not test:
        return f"There is a token for {access.server().host}."
    with access.github() as client:
        return f"Signed in to {access.server().host} as {read.viewer(client)}."


def _of_app(app: App, watched: QuerySet[Pull], *, test: bool) -> str:
    for secret in AppSecret:
        app.secret(secret)  # which raises if it cannot be read
    if test:
        _try(app, watched)
    accounts = ", ".join(app.installations.order_by("account").values_list("account", flat=True))
    if accounts:
        return f"The App {app} serves the repositories of {accounts}."
    uninstalled = f"The App {app} is not installed yet. Install it at {app.install_url}"
    if not access.token_if_any():
        raise Problem(uninstalled)
    return f"{uninstalled} and press Test."


def _try(app: App, watched: QuerySet[Pull]) -> None:
    from babysit.pulls import installations  # late, for start-up time

    found = installations.look_up(app)
    faults = [installations.fault_of(app, installed) for installed in found]
    for removed in app.installations.exclude(account__in=[installed.account.lower() for installed in found]):
        faults.append(f"The App {app} is no longer installed on {removed.account}. Install it at {app.install_url}")
    if any(faults):
        raise Problem(" ".join(filter(None, faults)))
    for name in sorted(set(watched.values_list("repository__name", flat=True))):
        if access.app_for(name):
            access.forget_token(name)
            installations.token(app, name)  # which raises if the installation leaves it out
