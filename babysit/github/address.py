"""Where GitHub is, and which pull request a person means."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import SplitResult, urlsplit

from babysit.errors import Problem

# A name may hold dots, but "." and ".." would climb out of a path.
_REPOSITORY = r"(?P<owner>[\w-]+)/(?!\.\.?(?:\.git)?(?![\w.-]))(?P<name>[\w.-]+?)(?:\.git)?"
_NUMBER = r"(?P<number>[1-9]\d{0,8})"
_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Server:
    url: str
    host: str  # with its port, unless that is the scheme's own
    rest: str
    graphql: str

    @classmethod
    def parse(cls, url: str) -> Self:
        parts = _split(url.strip())
        if not parts or parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc:
            # The value is not repeated, since it may hold a password.
            raise Problem(
                "GITHUB_SERVER_URL is not the address of a server. "
                "Set it to a scheme and a host only, such as https://github.example.com."
            )
        if parts.scheme == "http" and not _is_loopback(parts):
            raise Problem("GITHUB_SERVER_URL uses http, which would expose the token. Use https.")
        host = _host(parts)
        root = f"{parts.scheme}://{host}"
        if host == "github.com" or host.endswith(".ghe.com"):
            return cls(root, host, f"https://api.{host}", f"https://api.{host}/graphql")
        return cls(root, host, f"{root}/api/v3", f"{root}/api/graphql")

    @property
    def is_loopback(self) -> bool:
        return _is_loopback(urlsplit(self.url))

    def remote(self, repository: str) -> str:
        return f"{self.url}/{repository}.git"


@dataclass(frozen=True)
class Address:
    owner: str
    name: str
    number: int

    @property
    def repository(self) -> str:
        return f"{self.owner}/{self.name}"

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"


def parse_pull(text: str, server: Server) -> Address:
    """Names keep the case they were typed in. GitHub ignores it, and a snapshot has the true spelling."""
    text = text.strip()
    remedy = f"Paste one like {server.url}/OWNER/REPO/pull/123."
    found = _match(rf"{_REPOSITORY}\s*#\s*{_NUMBER}", text)
    if not found:
        path = _path_on(server, text)
        if _match(rf"{_REPOSITORY}/issues/\d+(/.*)?", path):
            raise Problem(f"That is the address of an issue, not of a pull request. {remedy}")
        found = _match(rf"{_REPOSITORY}/pull/{_NUMBER}(/.*|\.diff|\.patch)?", path)
    if not found:
        raise Problem(f"That is not the address of a pull request. {remedy}")
    return Address(found["owner"], found["name"], int(found["number"]))


def parse_repository(text: str, server: Server) -> str:
    found = _match(rf"{_REPOSITORY}(/.*)?", _path_on(server, text.strip()))
    if not found:
        raise Problem(f"That is not a repository. Give OWNER/REPO, or {server.url}/OWNER/REPO.")
    return f"{found['owner']}/{found['name']}"


def _path_on(server: Server, text: str) -> str:
    """The path that the text names on this server, or "" if it is no address at all."""
    if "://" not in text:
        first = text.partition("/")[0].lower()
        names_a_host = first == server.host or "." in first or ":" in first  # no owner has either
        text = f"{urlsplit(server.url).scheme}://{text}" if names_a_host else f"{server.url}/{text}"
    parts = _split(text)
    if not parts or not (path := parts.path.strip("/")):
        return ""
    if _host(parts) != server.host:
        raise Problem(
            f"That address is on {_host(parts)}, but Babysit is set up for {server.host}. "
            "Use an address there, or set GITHUB_SERVER_URL to the other server."
        )
    return path


def _match(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.ASCII | re.IGNORECASE)


def _split(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in _DEFAULT_PORTS and parts.port != 0
    except ValueError:
        return None
    return parts if usable and _match(r"[\w.:-]+", parts.hostname or "") else None


def _host(parts: SplitResult) -> str:
    name = parts.hostname or ""
    if name == "www.github.com":
        name = "github.com"
    if ":" in name:
        name = f"[{name}]"
    return name if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f"{name}:{parts.port}"


def _is_loopback(parts: SplitResult) -> bool:
    try:
        return ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return parts.hostname == "localhost"
