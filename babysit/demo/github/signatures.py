"""Signing commits as GitHub does, and checking those that are pushed. Both need ssh-keygen."""

from collections.abc import Mapping

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from babysit.demo.github.host import Host
from babysit.demo.github.trunk import Trunk

GITHUB = "noreply@example.com"


def new_key(hub: Host, email: str) -> str:
    """Registered as the signing key of that address's account. Returns its private half."""
    key = Ed25519PrivateKey.generate()
    public = key.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    hub.signing_keys[email] = public.decode()
    form = serialization.PrivateFormat.OpenSSH
    return key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


def commit(repo: Trunk, tree: str, parent: str, message: str, author: str) -> str:
    hub = repo.hub
    key = hub.folder / "github.key"
    if not key.exists():
        key.touch(0o600)
        key.write_text(new_key(hub, GITHUB))
    who: Mapping[str, str] = {
        "GIT_AUTHOR_NAME": author,
        "GIT_AUTHOR_EMAIL": f"{author}@example.com",
        "GIT_COMMITTER_NAME": "GitHub",
        "GIT_COMMITTER_EMAIL": GITHUB,
    }
    signing = [f"-S{key}"] if hub.signs_commits else []
    made = repo.bare.run("-c", "gpg.format=ssh", "commit-tree", *signing, tree, "-p", parent, "-m", message, env=who)
    return made.decode().strip()


def unverified(repo: Trunk, since: str, until: str) -> list[str]:
    """A signature counts only with a key of the committer's own."""
    log = repo.bare.git("-c", allowed_signers(repo.hub), "log", "--format=%H %G? %GS %ce", f"{since}..{until}")
    rows = (row.split(" ", 3) for row in log.splitlines())
    return [sha for sha, state, signer, committer in rows if state != "G" or signer != committer]


def allowed_signers(hub: Host) -> str:
    """As an option for `git -c`."""
    file = hub.folder / "allowed-signers"
    file.write_text("".join(f"{email} {key}\n" for email, key in hub.signing_keys.items()))
    return f"gpg.ssh.allowedSignersFile={file}"
