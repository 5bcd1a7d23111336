"""Apps, their installations, and the tokens that they and their people hold."""

import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from babysit.demo.github.callers import Caller, Kind, is_granted
from babysit.demo.github.host import Host
from babysit.demo.github.limits import Quota
from babysit.demo.github.trunk import Trunk
from babysit.demo.github.wire import Json

INSTALLATION_TOKEN_LASTS = timedelta(hours=1)
PERSONS_TOKEN_LASTS = timedelta(hours=8)
REFRESH_TOKEN_LASTS = timedelta(days=183)
LONGEST_JWT = 600  # seconds from now


@dataclass
class Installation:
    number: int
    account: str
    permissions: dict[str, str]
    quotas: Mapping[str, Quota]
    chosen: list[Trunk] | None = None  # None for all the account's repositories
    is_suspended: bool = False

    def covers(self, repository: Trunk) -> bool:
        is_the_accounts = repository.name.lower().startswith(f"{self.account.lower()}/")
        return is_the_accounts and (self.chosen is None or repository in self.chosen)


@dataclass(frozen=True)
class InstallationToken:
    installation: Installation
    repositories: Collection[int] | None
    permissions: Mapping[str, str]
    expires_at: datetime


@dataclass(frozen=True)
class SignIn:
    login: str
    made_at: datetime
    token: str = field(default_factory=lambda: f"ghu_{secrets.token_hex(18)}")
    refresh_token: str = field(default_factory=lambda: f"ghr_{secrets.token_hex(18)}")


class App:
    def __init__(self, hub: Host, manifest: Json, owner: str) -> None:
        self.hub = hub
        self.manifest = manifest
        self.owner = owner
        self.number = hub.next_number()
        self.slug = "-".join(manifest["name"].lower().split())
        self.client_id = f"Iv23{secrets.token_hex(8)}"
        self.client_secret = secrets.token_hex(20)
        self.webhook_secret = secrets.token_hex(20) if "hook_attributes" in manifest else None
        self.installations: list[Installation] = []
        self.tokens: dict[str, InstallationToken] = {}
        self.sign_ins: list[SignIn] = []
        self.peoples_quotas: dict[str, Mapping[str, Quota]] = {}
        self.new_key()

    def new_key(self) -> str:
        """In place of the last."""
        self._key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        form = serialization.PrivateFormat.TraditionalOpenSSL
        self.pem = self._key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()
        return self.pem

    def install(self, account: str, chosen: list[Trunk] | None = None) -> Installation:
        self.uninstall(account)
        permissions = dict(self.manifest["default_permissions"])
        installation = Installation(self.hub.next_number(), account, permissions, self.hub.new_quotas(), chosen)
        self.installations.append(installation)
        return installation

    def uninstall(self, account: str) -> None:
        self.installations = [each for each in self.installations if each.account != account]

    def new_token(
        self, installation: Installation, repositories: Collection[int] | None, permissions: Mapping[str, str]
    ) -> str:
        text = f"ghs_{self.number}_" + ".".join(secrets.token_urlsafe(24) for _ in range(3))
        expires_at = self.hub.now() + INSTALLATION_TOKEN_LASTS
        self.tokens[text] = InstallationToken(installation, repositories, permissions, expires_at)
        return text

    def sign_in(self, login: str) -> SignIn:
        self.peoples_quotas.setdefault(login, self.hub.new_quotas())
        self.sign_ins.append(SignIn(login, self.hub.now()))
        return self.sign_ins[-1]

    def revoke(self, login: str) -> None:
        self.sign_ins = [each for each in self.sign_ins if each.login != login]

    def caller(self, token: str, every: Collection[Trunk]) -> Caller | None:
        """None unless it is one of this App's, and still holds."""
        if token in self.tokens:
            return self._as_installation(self.tokens[token], every)
        for each in self.sign_ins:
            if each.token == token and self.hub.now() < each.made_at + PERSONS_TOKEN_LASTS:
                reached = {repo.number for repo in every if any(one.covers(repo) for one in self.installations)}
                permissions = self.manifest["default_permissions"]
                return Caller(Kind.PERSON, each.login, self.peoples_quotas[each.login], reached, permissions)
        return Caller(Kind.APP, self.slug, {}, ()) if self._is_its_jwt(token) else None

    def _as_installation(self, token: InstallationToken, every: Collection[Trunk]) -> Caller | None:
        installation = token.installation
        if installation not in self.installations or installation.is_suspended or self.hub.now() >= token.expires_at:
            return None
        covered = {repo.number for repo in every if installation.covers(repo)}
        reached = covered if token.repositories is None else covered & set(token.repositories)
        still_granted = {
            name: level
            for name, level in token.permissions.items()
            if is_granted(installation.permissions, name, level)
        }
        return Caller(Kind.INSTALLATION, f"{self.slug}[bot]", installation.quotas, reached, still_granted)

    def _is_its_jwt(self, token: str) -> bool:
        try:
            claims = jwt.decode(
                token, self._key.public_key(), ["RS256"], {"require": ["exp", "iat"]}, issuer=str(self.number)
            )
        except jwt.PyJWTError:
            return False
        return bool(claims["exp"] <= self.hub.now().timestamp() + LONGEST_JWT)
