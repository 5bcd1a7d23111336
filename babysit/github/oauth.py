"""Signing a person in through the App: OAuth's web flow, with PKCE."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from authlib.common.security import generate_token
from authlib.oauth2.rfc6749 import OAuth2Token
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri, prepare_token_request
from authlib.oauth2.rfc7636 import create_s256_code_challenge

from babysit.github import anonymous, refusals
from babysit.github.address import Server
from babysit.github.client import Client
from babysit.github.errors import Refused, expecting_shape

WRONG_SECRET = "GitHub rejected the App's client secret. An admin can give a new one on the Set-up page."


class Spent(Refused):
    """The code or the refresh token is no longer good."""


@dataclass(frozen=True)
class Attempt:
    """Kept in the browser's session until GitHub sends it back."""

    redirect_uri: str
    state: str = field(default_factory=lambda: generate_token(32))
    verifier: str = field(default_factory=lambda: generate_token(64), repr=False)


@dataclass(frozen=True)
class Tokens:
    access: str = field(repr=False)
    refresh: str = field(repr=False)
    expires_at: datetime | None  # an App can turn that off


@dataclass(frozen=True)
class Account:
    number: int
    login: str
    name: str


@dataclass(frozen=True)
class Provider:
    server: Server
    client_id: str
    client_secret: str = field(repr=False)

    def address(self, attempt: Attempt) -> str:
        return prepare_grant_uri(
            f"{self.server.url}/login/oauth/authorize",
            client_id=self.client_id,
            response_type="code",
            redirect_uri=attempt.redirect_uri,
            state=attempt.state,
            code_challenge=create_s256_code_challenge(attempt.verifier),
            code_challenge_method="S256",
        )

    def exchange(self, attempt: Attempt, code: str) -> Tokens:
        given = {"code": code, "redirect_uri": attempt.redirect_uri, "code_verifier": attempt.verifier}
        return self._tokens("authorization_code", given)

    def refresh(self, refresh_token: str) -> Tokens:
        """That ends both of the old tokens."""
        return self._tokens("refresh_token", {"refresh_token": refresh_token})

    @expecting_shape()
    def _tokens(self, grant_type: str, given: dict[str, str]) -> Tokens:
        form = prepare_token_request(grant_type, client_id=self.client_id, client_secret=self.client_secret, **given)
        answer = anonymous.post(self.server, f"{self.server.url}/login/oauth/access_token", form)
        if answer.status != 200:
            raise refusals.from_status(answer)
        token = OAuth2Token(answer.json())
        if token.get("error") == "incorrect_client_credentials":
            raise Refused(WRONG_SECRET)
        if "error" in token:
            raise Spent(f"GitHub refused the sign-in ({str(token['error'])[:100]}). Start it again.")
        expires_at = datetime.fromtimestamp(token["expires_at"], UTC) if token.get("expires_at") else None
        return Tokens(token["access_token"], token.get("refresh_token", ""), expires_at)


@expecting_shape()
def account(server: Server, tokens: Tokens) -> Account:
    with Client(server, tokens.access) as client:
        found = client.rest("GET", "/user")
    return Account(int(found["id"]), str(found["login"]), found["name"] or "")
