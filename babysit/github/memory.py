"""What GitHub answered before. Asking whether an answer still holds is not charged."""

from contextlib import suppress
from typing import Any, Protocol

from babysit.github.transport import Response
from babysit.text import digest

MAX_BYTES = 2**20  # of one answer
ANSWER_SECONDS = 7 * 24 * 3600
REFUSAL_SECONDS = 3600


class Store(Protocol):
    """As a cache of Django's."""

    def get(self, key: str) -> Any: ...

    def set(self, key: str, value: Any, timeout: float) -> None: ...


class Memory:
    """One token's share of a store. A store that is missing, full or damaged only costs requests."""

    def __init__(self, store: Store | None, token: str) -> None:
        self._store = store
        self._token = token

    def answer(self, url: str) -> Response | None:
        kept = self.recall("answer", url)
        return Response(200, {"ETag": kept[0]}, kept[1]) if kept else None

    def keep_answer(self, url: str, answer: Response) -> None:
        tag = answer.headers.get("ETag")
        if tag and len(answer.body) <= MAX_BYTES:
            self.note("answer", url, (tag, answer.body), ANSWER_SECONDS)

    def was_refused(self, url: str) -> bool:
        return bool(self.recall("refusal", url))

    def note_refusal(self, url: str) -> None:
        self.note("refusal", url, True, REFUSAL_SECONDS)

    def recall(self, kind: str, subject: str) -> Any:
        with suppress(Exception):  # a damaged file can fail in any way
            return self._store.get(digest(self._token, kind, subject)) if self._store else None
        return None

    def note(self, kind: str, subject: str, value: object, seconds: float) -> None:
        if self._store:
            with suppress(OSError):
                self._store.set(digest(self._token, kind, subject), value, seconds)
