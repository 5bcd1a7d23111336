"""The pictures that a run left in $SCREENSHOTS. Untrusted code wrote them, so their content says what they are."""

import stat
import struct
from pathlib import Path

from babysit import limits
from babysit.environments.models import Screenshot
from babysit.text import listing, one_line, storable

ENTER = 'export SCREENSHOTS="$REPORTS"'
MOST = 6
PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
PNG_END = b"\0\0\0\0IEND\xaeB`\x82"
JPEG_START = b"\xff\xd8\xff"
JPEG_END = b"\xff\xd9"
JPEG_FRAMES = (0xC0, 0xC1, 0xC2)  # the segments that give the size
MOST_PIXELS = 40_000_000  # a small file can unpack to more than a browser can hold
TERMS = (
    f"A run keeps up to {MOST} PNG or JPEG files of {limits.SCREENSHOT // limits.MB} MB each, and no folder or link."
)


def collect(folder: Path) -> tuple[list[Screenshot], str]:
    """Those to keep, unsaved, and a sentence about any others."""
    kept: list[Screenshot] = []
    left_out = []
    for path in sorted(folder.iterdir()):
        screenshot = _read(path) if len(kept) < MOST else None
        if screenshot:
            kept.append(screenshot)
        else:
            left_out.append(_name(path))
    return kept, f"Not kept as screenshots: {listing(left_out)}. {TERMS}" if left_out else ""


def _read(path: Path) -> Screenshot | None:
    status = path.lstat()
    if not stat.S_ISREG(status.st_mode) or status.st_size > limits.SCREENSHOT:
        return None
    content = path.read_bytes()
    if content.startswith(PNG_START) and content.endswith(PNG_END):
        kind = Screenshot.Kind.PNG
        width, height = struct.unpack_from(">II", content, len(PNG_START))
    elif content.startswith(JPEG_START) and content.endswith(JPEG_END):
        kind = Screenshot.Kind.JPEG
        width, height = _size_of_jpeg(content)
    else:
        return None
    if not 0 < width * height <= MOST_PIXELS:
        return None
    return Screenshot(name=_name(path), kind=kind, width=width, height=height, content=content)


def _size_of_jpeg(content: bytes) -> tuple[int, int]:
    segment = struct.Struct(">BBHxHH")
    place = 2
    while place + segment.size <= len(content):
        lead, marker, length, height, width = segment.unpack_from(content, place)
        if lead != 0xFF:
            break
        if marker in JPEG_FRAMES:
            return width, height
        place += 2 + length
    return 0, 0


def _name(path: Path) -> str:
    return one_line(storable(path.name), 100)
