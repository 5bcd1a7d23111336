"""Saved secrets are encrypted, under a key that is in neither the database nor its backups."""

import base64
from typing import TYPE_CHECKING

from django.conf import settings

from babysit import logs
from babysit.errors import Problem

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet

SEALED = "sealed:"


class OtherKey(Problem):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what} was encrypted with a key that this machine does not have. Save it again on the Set-up page, "
            "or set BABYSIT_SECRET_KEY to that key."
        )
        self.what = what


def seal(secret: str) -> str:
    """What is empty stays so, which tells that nothing is saved."""
    if not secret or secret.startswith(SEALED):
        return secret
    return SEALED + _cipher().encrypt(secret.encode()).decode()


def unseal(stored: str, what: str) -> str:
    """`what` begins a sentence about it."""
    if not stored:
        return ""
    from cryptography.fernet import InvalidToken  # late, for start-up time

    try:
        return logs.conceal(_cipher().decrypt(stored.removeprefix(SEALED).encode()).decode())
    except InvalidToken:
        raise OtherKey(what) from None


def _cipher() -> "MultiFernet":
    """It encrypts with the present key, and also decrypts with the former ones."""
    # Late, for start-up time.
    from cryptography.fernet import Fernet, MultiFernet
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    def derived(key: str) -> bytes:
        # Stripped, since a key that is copied from its file often gains or loses a line's end.
        return HKDF(SHA256(), length=32, salt=None, info=b"babysit saved secrets").derive(key.strip().encode())

    keys = [settings.SECRET_KEY, *settings.FORMER_KEYS]
    return MultiFernet([Fernet(base64.urlsafe_b64encode(derived(key))) for key in keys])
