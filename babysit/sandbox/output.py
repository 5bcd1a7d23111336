"""A run's output, of any length, in bounded memory."""

HEAD_BYTES = 256 * 2**10
TAIL_BYTES = 768 * 2**10  # the larger share, since test runners sum up at the end


class Output:
    def __init__(self) -> None:
        self.size = 0
        self._kept = bytearray()

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self._kept += chunk
        if len(self._kept) > 2 * (HEAD_BYTES + TAIL_BYTES):  # cut seldom, as each cut moves the tail
            del self._kept[HEAD_BYTES:-TAIL_BYTES]

    @property
    def dropped(self) -> int:
        return max(0, self.size - HEAD_BYTES - TAIL_BYTES)

    def text(self) -> str:
        if not self.dropped:
            return _decode(self._kept)
        head, tail = _decode(self._kept[:HEAD_BYTES]), _decode(self._kept[-TAIL_BYTES:])
        return f"{head}\n[... {self.dropped:,} bytes of output dropped ...]\n{tail}"


def _decode(data: bytearray) -> str:
    return data.decode(errors="replace").replace("\0", "\ufffd")  # PostgreSQL can't store a NUL
