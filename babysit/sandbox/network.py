"""What an install needs from the host to reach its registries, less anything secret."""

import os
import re
import ssl
from contextlib import suppress
from pathlib import Path

import certifi

_SETTINGS = {
    "ALL_PROXY",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "PIP_DEFAULT_TIMEOUT",
    "PIP_EXTRA_INDEX_URL",
    "PIP_INDEX_URL",
    "UV_DEFAULT_INDEX",
    "UV_INDEX_URL",
    "COREPACK_NPM_REGISTRY",
    "NPM_CONFIG_REGISTRY",
    "YARN_NPM_REGISTRY_SERVER",
    "YARN_REGISTRY",
    "GOPROXY",
    "HEX_MIRROR",
}
_BUNDLE_VARIABLES = (
    "CARGO_HTTP_CAINFO",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "HEX_CACERTS_PATH",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "REQUESTS_CA_BUNDLE",
    "SSL_CERT_FILE",
)
# A user name or password, a query, or a part of the path that is long enough to be a token.
_CREDENTIAL = re.compile(r"[@?]|[^/]/[^/\s,]*\w{16}")
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")


def environment(bundle: Path) -> dict[str, str]:
    """The host's proxies and indexes, and each tool's way of being told to trust `bundle`."""
    settings = {
        name: value for name, value in os.environ.items() if name.upper() in _SETTINGS and not _CREDENTIAL.search(value)
    }
    return settings | dict.fromkeys(_BUNDLE_VARIABLES, str(bundle))


def certificates() -> str:
    """The authorities that the host trusts. Only certificates are copied: a PEM file can also hold a key."""
    system = ssl.get_default_verify_paths().cafile or certifi.where()
    found: list[str] = []
    for name in dict.fromkeys([system, *filter(None, map(os.environ.get, _BUNDLE_VARIABLES))]):
        with suppress(OSError):
            found += _CERTIFICATE.findall(Path(name).read_text(errors="replace"))
    return "".join(f"{certificate}\n" for certificate in dict.fromkeys(found))
