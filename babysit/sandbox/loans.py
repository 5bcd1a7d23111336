"""Lends the host's folders to a guest who is a stranger here, as in rootless Docker, and takes them back."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from babysit.sandbox import folders
from babysit.sandbox.kit import Kit

# Takes an image, an owner as a container knows it, and folders. Only root in a container can do this.
Chown = Callable[[str, str, Sequence[Path]], None]

_GUEST = f"{folders.NOBODY}:{folders.NOBODY}"
_BABYSIT = "0:0"
_NOTE = Path("loan", "note.json")


@contextmanager
def lent(kit: Kit, image: str, chown: Chown) -> Iterator[None]:
    for folder in {kit.dependencies, *kit.written}:
        if not folders.is_open(folder):  # the guest reads the dependencies, and Babysit measures the rest
            folders.open_up(folder)
    if not kit.written:
        yield
        return
    # The note is lent too, out of the guest's sight. So it can't be deleted before all is taken back.
    note = kit.scratch / _NOTE
    loan = [*kit.written, note.parent]
    note.parent.mkdir()
    note.write_text(json.dumps({"image": image, "folders": [str(folder) for folder in loan]}))
    folders.open_up(note.parent)
    try:
        chown(image, _GUEST, loan)
        yield
    finally:
        take_back(kit.scratch, chown)
    if kit.dependencies in loan:
        folders.open_up(kit.dependencies)  # later guests no longer own what this one installed


def take_back(scratch: Path, chown: Chown) -> None:
    """End the loan of the run that had this scratch folder, if it had one."""
    try:
        note = json.loads((scratch / _NOTE).read_text())
    except (FileNotFoundError, ValueError):
        return
    remaining = [folder for folder in map(Path, note["folders"]) if folder.is_dir()]
    chown(note["image"], _BABYSIT, remaining)
    for folder in remaining:
        folders.unlock(folder)
