"""Reads what a run printed and the reports that it wrote."""

import re
from collections.abc import Sequence

from babysit.environments.results.values import Results
from babysit.text import plain

COVERAGE_THRESHOLD = r"Required test coverage of [0-9.]+% not reached|Coverage failure: total of"


def read(output: str, reports: Sequence[bytes] = ()) -> Results:
    failed = frozenset(re.findall(r"(?m)^(?:FAILED|ERROR) (\S+)", plain(output)))
    return Results(failed=failed, failed_count=len(failed))


def failed_only_on_coverage(output: str) -> bool:
    results = read(output)
    all_passed = results.passed_count > 0 and not results.failed_count
    return all_passed and re.search(COVERAGE_THRESHOLD, plain(output)) is not None
