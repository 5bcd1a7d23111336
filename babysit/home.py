"""The data folder."""

import contextlib
import fcntl
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from babysit.errors import Problem


def locate() -> Path:
    if chosen := os.environ.get("BABYSIT_HOME"):
        return Path(chosen).expanduser().absolute()
    import platformdirs  # late, for start-up time

    return platformdirs.user_data_path("babysit")


def prepare(folder: Path) -> str:
    """Make the folder, private to its owner, and return its own secret key."""
    key = folder / "secret-key"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.stat().st_mode & 0o077:
            folder.chmod(0o700)
        with locked(folder / "secret-key.lock"):
            if not key.exists() or not key.stat().st_size:
                key.touch(0o600)
                key.write_text(secrets.token_urlsafe(48))
            return key.read_text()
    except OSError as error:
        raise Problem(
            f"The data folder {folder} cannot be used: {error.strerror}. "
            "Mend that, or set BABYSIT_HOME to another folder."
        ) from error


@contextlib.contextmanager
def locked(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[None]:
    """Hold a lock that ends with its process. Without `wait`, a taken lock is a BlockingIOError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
        yield
