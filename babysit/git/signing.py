"""Signing commits with an SSH key."""

import contextlib
import shutil
from collections.abc import Iterator

from babysit import process
from babysit.errors import Problem

MAKE_ONE = "Make one with `ssh-keygen -t ed25519 -N '' -f babysit`, and paste the file without .pub."


def usable_key(text: str) -> str:
    """As ssh-keygen wants it. ECDSA signs differently each time, so no two machines would build the same commit."""
    # Late, for start-up time.
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric import ed25519, rsa

    lines = "".join(f"{line.strip()}\n" for line in text.strip().splitlines())
    try:
        key = serialization.load_ssh_private_key(lines.encode(), password=None)
    except (TypeError, ValueError, UnsupportedAlgorithm):
        raise Problem(f"That is no OpenSSH private key, or it has a passphrase. {MAKE_ONE}") from None
    if not isinstance(key, ed25519.Ed25519PrivateKey | rsa.RSAPrivateKey):
        raise Problem(f"Babysit signs only with Ed25519 and RSA keys. {MAKE_ONE}")
    form = serialization.PrivateFormat.OpenSSH
    return key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


def check_program() -> None:
    if not shutil.which("ssh-keygen"):
        raise Problem("Git signs with ssh-keygen, which is not installed. Install OpenSSH's client.")


@contextlib.contextmanager
def options(key: str) -> Iterator[list[str]]:
    """For `git commit-tree`. The key is in a private file for as long as they hold."""
    if not key:
        yield []
        return
    check_program()
    with process.scratch() as folder:
        file = folder / "key"
        file.touch(0o600)
        file.write_text(key)
        yield [f"-S{file}"]
