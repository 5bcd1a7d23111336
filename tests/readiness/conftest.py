from datetime import UTC, datetime

import pytest
import time_machine


@pytest.fixture
def clock(babysit, settings):
    """Time passes only when a test says so: `clock(seconds)` moves it on, then polls."""
    settings.SETTLE_SECONDS = 300
    with time_machine.travel(datetime.now(UTC).replace(microsecond=0), tick=False) as traveller:

        def advance(seconds, poll=True):
            traveller.shift(seconds)
            if poll:
                babysit.sync()

        yield advance
