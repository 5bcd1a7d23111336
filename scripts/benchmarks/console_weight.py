"""What a long review's pages weigh, and whether their queries grow with the findings or the pull requests."""

from collections import Counter
from typing import Any

import time_machine
from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from babysit.demo.github import Pull
from babysit.pulls import watching
from babysit.state.loading import overview_of
from babysit.state.progress import Stage
from scripts.benchmarks import harness
from tests.support import routes
from tests.support.crowd import MIX, Crowd
from tests.support.driver import Person

FEW_FINDINGS = 30
MANY_FINDINGS = 300
MANY_PULLS = 15
PAGE_BYTES = 250_000
UPDATE_BYTES = 2_000
ROUTINE = "/-/approve/"


def run() -> bool:
    with harness.stand_ins() as (babysit, hub):
        crowd = Crowd(babysit, hub)
        short = crowd.add(FEW_FINDINGS)
        long = crowd.add(MANY_FINDINGS)
        print(describe(long))
        client = Person("admin").client
        few_pulls = len(hub.pulls)
        routine_queries = queries(client, ROUTINE)
        while len(hub.pulls) < MANY_PULLS:
            crowd.add(len(MIX))
        babysit.sync()

        met = []
        # Or a page could change between two looks, as "a minute ago" does.
        with time_machine.travel(timezone.now(), tick=False):
            endings = page_endings(client, long)
            for small, large in zip(pages(short, endings), pages(long, endings), strict=True):
                met += weigh(client, large)
                sizes = f"{FEW_FINDINGS} and {MANY_FINDINGS} findings"
                met.append(compare(large, queries(client, small), queries(client, large), sizes))
            met += weigh(client, ROUTINE)
            sizes = f"{few_pulls} and {MANY_PULLS} pull requests"
            met.append(compare(ROUTINE, routine_queries, queries(client, ROUTINE), sizes))
        return all(met)


def describe(pull: Pull) -> str:
    overview = overview_of(watching.find(pull.url))
    outcomes = ", ".join(f"{count} {outcome}" for outcome, count in overview.counts)
    stages = Counter(state.stage for state in overview.findings)
    return (
        f"{len(overview.findings)} findings: {outcomes}. "
        f"{stages[Stage.DRAFTED]} have a commit, and {stages[Stage.DECIDE]} wait for a decision."
    )


def address(pull: Pull) -> str:
    return f"/{pull.repository.name}/pull/{pull.number}/"


def page_endings(client: Any, pull: Pull) -> list[str]:
    """What follows a pull request's address in each route that gives a page, so that a new one is measured too."""
    first = address(pull.repository.pulls[0])
    endings = [path.removeprefix(first) for path in routes.paths() if path.startswith(first)]
    answers = {ending: client.get(address(pull) + ending) for ending in endings}
    is_a_page = {ending: got.status_code == 200 and "html" in got["Content-Type"] for ending, got in answers.items()}
    return [ending for ending in endings if is_a_page[ending] or ending in ("", "authorize/")]


def pages(pull: Pull, endings: list[str]) -> list[str]:
    """With that of a reproduced finding, which has the most to show."""
    findings = watching.find(pull.url).findings
    reproduced = findings.filter(fixes__proof__isnull=False).earliest("pk")
    return [*(address(pull) + ending for ending in endings), reproduced.get_absolute_url()]


def weigh(client: Any, path: str) -> list[bool]:
    content = load(client, path)
    met = [harness.report(path, f"{len(content):,} bytes", len(content) < PAGE_BYTES, f"under {PAGE_BYTES:,}")]
    live = BeautifulSoup(load(client, path), "html.parser").select_one("#live[hx-get]")
    if not live:
        print(f"{path}: no live update")
        return met
    answer = client.get(live["hx-get"], headers={"HX-Request": "true", "HX-Target": "live", "HX-Trigger": "live"})
    size = len(answer.serialize())
    figure = f"{size:,} bytes for an unchanged update, with its headers (status {answer.status_code})"
    is_light = size < UPDATE_BYTES and answer.status_code in (200, 204)
    return [*met, harness.report(path, figure, is_light, f"under {UPDATE_BYTES:,}")]


def compare(path: str, small: int, large: int, sizes: str) -> bool:
    return harness.report(path, f"{small} and {large} queries at {sizes}", large <= small, "no more")


def queries(client: Any, path: str) -> int:
    load(client, path)  # a first visit may record something
    with CaptureQueriesContext(connection) as made:
        load(client, path)
    return len(made)


def load(client: Any, path: str) -> bytes:
    """An error page is light too, and must not pass."""
    response = client.get(path)
    assert response.status_code == 200, f"{path} answered {response.status_code}"
    return response.content
