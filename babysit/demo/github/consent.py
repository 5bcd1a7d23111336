"""The pages on which a person creates an App, installs it and signs in through it."""

import base64
import hashlib
import json
import re
import secrets
from collections.abc import Mapping
from datetime import timedelta
from html import escape
from urllib.parse import urlencode

from babysit.demo.github import pages
from babysit.demo.github.apps import PERSONS_TOKEN_LASTS, REFRESH_TOKEN_LASTS, App, SignIn
from babysit.demo.github.state import State
from babysit.demo.github.wire import Request, Response, refuse, respond

PATHS = re.compile(
    r"(?:/organizations/(?P<organization>[^/]+))?/settings/apps/new|/github-apps/(?P<slug>[^/]+)/installations/new"
    r"|/login/oauth/(?P<step>authorize|access_token)"
)
CODE_LASTS = timedelta(minutes=10)


def answer(hub: State, request: Request) -> Response:
    where = PATHS.fullmatch(request.path)
    assert where
    with hub.lock:
        if where["step"] == "authorize":
            return _authorize(hub, request)
        if where["step"]:
            return _exchange(hub, request.form)
        if where["slug"]:
            return _install(hub, request, where["slug"])
        return _create(hub, request, where["organization"])


def _create(hub: State, request: Request, organization: str | None) -> Response:
    manifest = json.loads(request.form.get("manifest", "{}"))
    if "url" not in manifest or "url" not in manifest.get("hook_attributes", manifest):
        raise refuse(422, '"url" wasn\'t supplied.')
    if "agreed" not in request.form:
        return _asking(f"Create {manifest['name']}", "Create GitHub App", {"manifest": request.form["manifest"]})
    if organization:
        hub.organizations.add(organization)
    hub.apps.append(App(hub, manifest, organization or hub.viewer))
    code = secrets.token_hex(20)
    hub.manifest_codes[code] = (hub.apps[-1], hub.now())
    return _back(manifest["redirect_url"], code=code, state=request.query.get("state", ""))


def _install(hub: State, request: Request, slug: str) -> Response:
    app = next((each for each in hub.apps if each.slug == slug), None)
    if not app:
        raise refuse(404, "Not Found")
    if "agreed" not in request.form:
        return _asking(f"Install {slug} on all repositories of {app.owner}", "Install", {})
    installation = app.install(app.owner)
    return _back(app.manifest["setup_url"], installation_id=str(installation.number), setup_action="install")


def _authorize(hub: State, request: Request) -> Response:
    asked = request.query
    app = _client(hub, asked)
    if asked.get("redirect_uri") not in app.manifest.get("callback_urls", ()):
        raise refuse(400, "The redirect_uri is not associated with this application.")
    if "agreed" not in request.form:
        return _asking(f"Let {app.slug} act for you", "Authorize", {}, login=hub.viewer)
    code = secrets.token_hex(10)
    hub.sign_in_codes[code] = ({**asked, "login": request.form["login"]}, hub.now())
    return _back(asked["redirect_uri"], code=code, state=asked.get("state", ""))


def _exchange(hub: State, given: Mapping[str, str]) -> Response:
    """As on GitHub, an error has the status 200."""
    app = _client(hub, given)
    if given.get("client_secret") != app.client_secret:
        return respond({"error": "incorrect_client_credentials"})
    if given.get("grant_type") == "refresh_token":
        for each in app.sign_ins:
            if each.refresh_token == given.get("refresh_token") and hub.now() < each.made_at + REFRESH_TOKEN_LASTS:
                app.sign_ins.remove(each)
                return _tokens(app.sign_in(each.login))
        return respond({"error": "bad_refresh_token"})
    asked, made_at = hub.sign_in_codes.pop(given.get("code", ""), ({}, hub.now()))
    hashed = hashlib.sha256(given.get("code_verifier", "").encode()).digest()
    is_the_asker = asked.get("code_challenge") == base64.urlsafe_b64encode(hashed).decode().rstrip("=")
    if not is_the_asker or hub.now() > made_at + CODE_LASTS or given.get("redirect_uri") != asked["redirect_uri"]:
        return respond({"error": "bad_verification_code"})
    return _tokens(app.sign_in(asked["login"]))


def _tokens(made: SignIn) -> Response:
    return respond(
        {
            "access_token": made.token,
            "expires_in": int(PERSONS_TOKEN_LASTS.total_seconds()),
            "refresh_token": made.refresh_token,
            "token_type": "bearer",
        }
    )


def _client(hub: State, given: Mapping[str, str]) -> App:
    for app in hub.apps:
        if app.client_id == given.get("client_id"):
            return app
    raise refuse(404, "Not Found")


def _asking(question: str, button: str, hidden: Mapping[str, str], login: str = "") -> Response:
    fields = [f'<input type="hidden" name="{name}" value="{escape(value)}">' for name, value in hidden.items()]
    if login:
        fields.append(f'<label>Account <input name="login" value="{escape(login)}"></label>')
    form = f'<form method="post">{"".join(fields)} <button name="agreed" value="yes">{button}</button></form>'
    return pages.page(question, [form])


def _back(url: str, **query: str) -> Response:
    return Response(302, headers={"Location": f"{url}?{urlencode(query)}"})
