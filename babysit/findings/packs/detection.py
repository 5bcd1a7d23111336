"""Which packs, and which of their sections, fit some files of a repository."""

import fnmatch
import functools
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import PurePosixPath

from babysit.findings.packs.values import Marker, Pack, Section


def fitting(
    packs: Iterable[Pack], paths: Sequence[str], files: Collection[str], read: Callable[[str], str]
) -> list[Pack]:
    """The packs that fit any of `paths`, with only the sections that do. `files` are all of the repository's."""
    tree = _Tree(files, read)
    found = []
    for pack in packs:
        covered = [path for path in paths if tree.fits(pack, path)]
        if covered:
            sections = {name: section for name, section in pack.sections.items() if tree.fits_any(section, covered)}
            found.append(pack.model_copy(update={"sections": sections}))
    return found


class _Tree:
    def __init__(self, files: Collection[str], read: Callable[[str], str]) -> None:
        self.named = functools.cache(lambda glob: fnmatch.filter(files, glob) + fnmatch.filter(files, f"*/{glob}"))
        self.read = functools.cache(read)

    def fits_any(self, section: Section, paths: Sequence[str]) -> bool:
        return any(self.fits(section, path) for path in paths)

    def fits(self, part: Pack | Section, path: str) -> bool:
        if not any(fnmatch.fnmatchcase(path, each) for glob in part.files for each in (glob, f"*/{glob}")):
            return False
        return not part.when or any(self._marks(marker, path) for marker in part.when)

    def _marks(self, marker: Marker, path: str) -> bool:
        """Only folders above the file count, so that a monorepo's projects do not get each other's rules."""
        depth = marker.file.count("/")
        above = PurePosixPath(path).parents
        near = (file for file in self.named(marker.file) if PurePosixPath(file).parents[depth] in above)
        return any(not marker.has or marker.has in self.read(file) for file in near)
