"""A GitHub App: making it from a manifest, and getting its installations' tokens."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import quote

import jwt

from babysit.errors import Problem
from babysit.github import anonymous, refusals
from babysit.github.address import Server
from babysit.github.client import Client, Json
from babysit.github.errors import expecting_shape
from babysit.github.refusals import Remedies

Permissions = Mapping[str, str]

ON_REPOSITORIES = {
    "metadata": "read",
    "contents": "write",  # to push, and to resolve threads
    "pull_requests": "write",
    "checks": "read",
    "statuses": "read",
    "actions": "write",  # to re-run flaky jobs
}
ON_ORGANIZATIONS = {"members": "read"}  # or private members would show as outsiders
FOR_FOLLOW_UPS = {"issues": "write"}  # an App without it does all else
IF_GRANTED = {"workflows": "write", **FOR_FOLLOW_UPS}
LEVELS = ("", "read", "write", "admin")
CLOCKS_DIFFER = 60  # seconds
JWT_SECONDS = 9 * 60


@dataclass(frozen=True, kw_only=True)
class Description:
    number: int
    slug: str
    url: str
    owner: str
    is_of_organization: bool
    client_id: str


@dataclass(frozen=True, kw_only=True)
class Credentials:
    private_key: str = field(repr=False)
    client_secret: str = field(repr=False)
    webhook_secret: str = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Installed:
    number: int
    account: str
    url: str  # of its settings
    permissions: Permissions
    is_on_organization: bool
    is_suspended: bool

    @property
    def needed(self) -> Permissions:
        return ON_REPOSITORIES | (ON_ORGANIZATIONS if self.is_on_organization else {})

    @property
    def missing(self) -> Permissions:
        return {name: level for name, level in self.needed.items() if not self._has(name, level)}

    @property
    def used(self) -> Permissions:
        """Never all that was granted."""
        return {**self.needed, **{name: level for name, level in IF_GRANTED.items() if self._has(name, level)}}

    def _has(self, name: str, level: str) -> bool:
        return self.permissions.get(name, "") in LEVELS[LEVELS.index(level) :]


@dataclass(frozen=True)
class Token:
    text: str = field(repr=False)
    expires_at: datetime


def creation_url(server: Server, organization: str, state: str) -> str:
    """Where the browser posts the manifest."""
    owners = f"/organizations/{quote(organization, safe='')}" if organization else ""
    return f"{server.url}{owners}/settings/apps/new?state={state}"


@expecting_shape()
def convert(server: Server, code: str) -> tuple[Description, Credentials]:
    """GitHub gives the credentials this once."""
    answer = anonymous.post(server, f"{server.rest}/app-manifests/{quote(code, safe='')}/conversions")
    if answer.status != 201:
        raise refusals.from_status(answer)
    made = answer.json()
    credentials = Credentials(
        private_key=made["pem"], client_secret=made["client_secret"], webhook_secret=made["webhook_secret"] or ""
    )
    return _description(made), credentials


def client_for(server: Server, number: int, private_key: str) -> Client:
    """It speaks for the App itself, which can only ask about installations and get their tokens."""
    now = int(time.time())
    claims = {"iss": str(number), "iat": now - CLOCKS_DIFFER, "exp": now + JWT_SECONDS}
    try:
        signed = jwt.encode(claims, private_key, algorithm="RS256")
    except (jwt.PyJWTError, AttributeError, TypeError, ValueError):
        raise Problem("That is not an App's private key. Paste the whole .pem file that GitHub gave.") from None
    rejected = (
        "GitHub rejected the App's key: the key or the App was deleted, or this machine's clock is wrong. "
        "Give a new key on the Set-up page."
    )
    return Client(server, signed, remedies=Remedies(rejected=rejected))


@expecting_shape()
def describe(client: Client) -> Description:
    return _description(client.rest("GET", "/app"))


@expecting_shape()
def installations(client: Client) -> list[Installed]:
    return [_installed(each) for each in client.rest_list("/app/installations")]


@expecting_shape()
def installation_for(client: Client, repository: str) -> Installed:
    return _installed(client.rest("GET", f"/repos/{repository}/installation"))


@expecting_shape()
def token(client: Client, installed: Installed, repository: str) -> Token:
    _, _, name = repository.partition("/")
    return _token(client, installed, {"repositories": [name], "permissions": dict(installed.used)})


@expecting_shape()
def present_name(client: Client, installed: Installed, repository: str) -> str:
    """A token can be narrowed only by that, and the App itself cannot look a repository up."""
    for_names = _token(client, installed, {"permissions": {"metadata": "read"}})
    with Client(client.server, for_names.text) as reader:
        return str(reader.rest("GET", f"/repos/{repository}")["full_name"])


def _token(client: Client, installed: Installed, narrowed: Json) -> Token:
    made = client.rest("POST", f"/app/installations/{installed.number}/access_tokens", narrowed)
    return Token(made["token"], datetime.fromisoformat(made["expires_at"]))


def _description(app: Json) -> Description:
    return Description(
        number=app["id"],
        slug=app["slug"],
        url=app["html_url"],
        owner=app["owner"]["login"],
        is_of_organization=app["owner"]["type"] == "Organization",
        client_id=app["client_id"],
    )


def _installed(item: Json) -> Installed:
    return Installed(
        number=item["id"],
        account=item["account"]["login"],
        url=item["html_url"],
        permissions=item["permissions"],
        is_on_organization=item["target_type"] == "Organization",
        is_suspended=bool(item.get("suspended_at")),
    )
