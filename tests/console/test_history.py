"""Searching the history: through the index for rare text, and by reading for common text."""

from datetime import UTC, datetime, timedelta

import pytest

from babysit.console import search
from babysit.findings.models import Claim
from babysit.pulls.models import Event
from tests.support.sample import ADD

pytestmark = pytest.mark.both_databases


def found(person, **query):
    return [event.text for event, _ in person.client.get("/-/history/", query).context["events"]]


def every_page(person, **query):
    texts, context = [], {"before": ""}
    while context["before"] is not None:
        context = person.client.get("/-/history/", query | {"before": context["before"]}).context
        texts += [event.text for event, _ in context["events"]]
    return texts


@pytest.mark.parametrize("times", [1, search.RARE, search.RARE + 1])
def test_rare_and_common_text_is_found_alike(approver, times):
    texts = [f"{word} {number}" for number in range(times) for word in ("Needle", "Hay")]
    Event.objects.bulk_create(Event(actor="sample", text=text) for text in texts)
    assert every_page(approver, q="eEDl") == texts[::2][::-1]


@pytest.mark.parametrize(
    "text", ['say "no"', "a OR b", "50%", "x_y", "*", "Zq", "naïve", "{text}: (", "\\d+", "缓存失效"]
)
def test_what_is_typed_is_text_and_no_query(approver, text):
    Event.objects.bulk_create(Event(actor="b", text=each) for each in (f"<{text}>", "a no say 500 xzy"))
    assert found(approver, q=text) == [f"<{text}>"]


def test_the_index_follows_changed_claims(babysit, pull, approver):
    babysit.settle(pull, ADD)
    about_it = found(approver, file="calc.py")
    assert about_it
    assert found(approver, q="its operands") == found(approver, reviewer="codex") == about_it
    Claim.objects.update(path="moved.py")
    assert (found(approver, file="calc.py"), found(approver, file="moved")) == ([], about_it)


def test_a_search_by_date_pages_through_each_event_once(approver):
    noon = datetime(2026, 1, 5, 12, tzinfo=UTC)
    events = [Event(actor="sample", text=str(n), at=noon + timedelta(days=n * 7 % 4)) for n in range(240)]
    Event.objects.bulk_create(events)
    wanted = sorted((event for event in events if event.at.day in (6, 7)), key=lambda event: (event.at, event.pk))
    assert every_page(approver, since="2026-01-06", until="2026-01-07") == [event.text for event in wanted][::-1]
