"""Whether what is being done follows from a person's click. The tasks that it opens then go first."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar

_is_prompted = ContextVar("is_prompted", default=False)


@contextlib.contextmanager
def prompting(is_prompted: bool) -> Iterator[None]:
    before = _is_prompted.set(is_prompted)
    try:
        yield
    finally:
        _is_prompted.reset(before)


def is_prompted() -> bool:
    return _is_prompted.get()
