"""What belongs to the team or its machine, and not in a public reply."""

import re
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings

from babysit import process

SCRATCH_FOLDER = re.compile(rf"(?:/[\w.-]+){{0,8}}/{re.escape(process.SCRATCH)}\d[\w.-]*")
QUOTE = 6  # words in a row; fewer recur by chance


def without_local_paths(text: str) -> str:
    """A run outside a container prints this machine's folders, and so its user's name."""
    text = SCRATCH_FOLDER.sub("…", text)
    for folder in (settings.HOME, Path.home()):
        if folder.parent != folder:
            text = re.sub(rf"(?<![\w/.-]){re.escape(str(folder))}(?=/)", "…", text)
    return text


def quotes_any(text: str, private: Iterable[str]) -> bool:
    said = _phrases(text)
    return any(said & _phrases(each) for each in private)


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return {tuple(words[start : start + QUOTE]) for start in range(len(words) - QUOTE + 1)}
