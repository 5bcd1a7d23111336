"""The part of /api/v3 that is about Apps and people, and about no one repository's content."""

import re
from datetime import timedelta

from babysit.demo.github.apps import App, Installation
from babysit.demo.github.callers import NOT_ACCESSIBLE, Kind, is_granted
from babysit.demo.github.repository import find
from babysit.demo.github.state import State
from babysit.demo.github.wire import REST, Json, Request, Response, refuse, respond, stamp

CONVERSION = re.compile(rf"{REST}/app-manifests/([^/]*)/conversions")
CODE_LASTS = timedelta(hours=1)


def convert(hub: State, request: Request) -> Response:
    """It takes no token, and works once."""
    found = CONVERSION.fullmatch(request.path)
    app, made_at = hub.manifest_codes.pop(found[1] if found else "", (None, hub.now()))
    if request.method != "POST" or not app or hub.now() > made_at + CODE_LASTS:
        raise refuse(404, "Not Found")
    secrets = {"pem": app.pem, "client_secret": app.client_secret, "webhook_secret": app.webhook_secret}
    return respond(_app_json(hub, app) | secrets, 201)


def answer(hub: State, request: Request) -> Response:
    """All that a JWT may ask."""
    app = next(each for each in hub.apps if each.slug == hub.caller.login)
    match request.method, request.path.removeprefix(f"{REST}/").split("/"):
        case "GET", ["app"]:
            return respond(_app_json(hub, app))
        case "GET", ["app", "installations"]:
            return respond([_installation_json(hub, each) for each in app.installations])
        case "GET", ["repos", owner, name, "installation"]:
            repo = find(hub.repositories, f"{owner}/{name}")
            for each in app.installations:
                if repo and each.covers(repo):
                    return respond(_installation_json(hub, each))
        case "POST", ["app", "installations", number, "access_tokens"]:
            for each in app.installations:
                if str(each.number) == number:
                    return _new_token(hub, app, each, request.json)
        case _:
            raise refuse(401, "Bad credentials")
    raise refuse(404, "Not Found")


def person(hub: State, request: Request) -> Response:
    if hub.caller.kind is Kind.INSTALLATION:
        raise refuse(403, NOT_ACCESSIBLE)
    login = hub.caller.login
    return respond({"login": login, "id": hub.account_number(login), "name": None})


def _new_token(hub: State, app: App, installation: Installation, asked: Json) -> Response:
    if installation.is_suspended:
        raise refuse(403, "This installation has been suspended")
    permissions = asked.get("permissions", installation.permissions)
    if not all(is_granted(installation.permissions, name, level) for name, level in permissions.items()):
        raise refuse(422, "The permissions requested are not granted to this installation.")
    covered = {repo.name.lower().partition("/")[2]: repo for repo in hub.repositories if installation.covers(repo)}
    names = [name.lower() for name in asked.get("repositories", ())]
    if not covered.keys() >= set(names):
        raise refuse(422, "There is at least one repository that does not exist or is not accessible.")
    token = app.new_token(installation, [covered[name].number for name in names] or None, permissions)
    return respond({"token": token, "expires_at": stamp(app.tokens[token].expires_at)}, 201)


def _app_json(hub: State, app: App) -> Json:
    return {
        "id": app.number,
        "slug": app.slug,
        "client_id": app.client_id,
        "html_url": f"{hub.url}/github-apps/{app.slug}",
        "owner": {"login": app.owner, "type": _type_of(hub, app.owner)},
    }


def _installation_json(hub: State, installation: Installation) -> Json:
    return {
        "id": installation.number,
        "account": {"login": installation.account},
        "target_type": _type_of(hub, installation.account),
        "html_url": f"{hub.url}/settings/installations/{installation.number}",
        "permissions": installation.permissions,
        "suspended_at": stamp(hub.now()) if installation.is_suspended else None,
    }


def _type_of(hub: State, account: str) -> str:
    return "Organization" if account in hub.organizations else "User"
