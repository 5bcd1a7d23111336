"""Reads what a run printed and the reports that it wrote."""

import re
from collections.abc import Sequence
from dataclasses import replace

from babysit.environments.results import compiled, complaints, javascript, junit, python, streams, tap
from babysit.environments.results.scoresheet import Scoresheet, name
from babysit.environments.results.values import Results
from babysit.text import plain

# One command may start any of them, so each reads all the output.
RUNNERS = (
    python.pytest,
    python.unittest,
    javascript.vitest,
    javascript.jest,
    javascript.bun,
    javascript.mocha,
    javascript.ava,
    tap.tap,
    tap.spec,
    compiled.go,
    compiled.cargo,
    compiled.exunit,
)

# For both Python's re and `grep -E`. Bun fails on its threshold without a word.
COVERAGE_THRESHOLD = "|".join(
    (
        "Required test coverage of [0-9.]+% not reached",  # pytest-cov
        "Coverage failure: total of [0-9.]+ is less than",  # coverage.py
        "Coverage for [a-z]+ [(][0-9.]+%[)] does not meet",  # Jest, Vitest, c8, nyc
        "coverage threshold for [a-z]+ [(][0-9.]+%[)] not met",  # older Jest
        "Uncovered (count for )?[a-z]+ [(][0-9]+[)] ?exceed",  # Jest, Vitest
        "% (line|branch|function) coverage does not meet threshold",  # node --test
    )
)
GAVE_UP = re.compile(r"(?m)^!+ .*stopping after \d+ failures|^Bailed out after \d+ failure|^Bail out!")


def read(output: str, reports: Sequence[bytes] = ()) -> Results:
    parts = []
    found = []
    for package, stretches in streams.split(output).items():
        for runner in RUNNERS:
            sheet = Scoresheet()
            for lines in stretches:
                runner(lines, sheet)
            parts.append(_results(sheet, package))
        for complaint in complaints.find([line for lines in stretches for line in lines]):
            is_relative = package and not complaint.startswith("/")
            found.append(f"{package}/{complaint}" if is_relative else complaint)
    results = _reconcile(_sum(parts), _results(junit.read(reports)))
    return replace(results, complaints=tuple(sorted(found)))


def failed_only_on_coverage(output: str) -> bool:
    if not re.search(COVERAGE_THRESHOLD, plain(output)):
        return False
    results = read(output)
    return results.passed_count > 0 and results.failed_count == 0


def gave_up(output: str) -> bool:
    """Whether a runner said that it left the rest out after a failure."""
    return bool(GAVE_UP.search(plain(output)))


def _results(sheet: Scoresheet, package: str = "") -> Results:
    passed = sheet.passed - sheet.failed
    return Results(
        passed=frozenset(name(package, test) for test in passed),
        failed=frozenset(name(package, test) for test in sheet.failed),
        passed_count=max(sheet.passed_count, len(passed)),
        failed_count=max(sheet.failed_count, len(sheet.failed)),
    )


def _sum(parts: Sequence[Results]) -> Results:
    failed = frozenset(test for part in parts for test in part.failed)
    return Results(
        passed=frozenset(test for part in parts for test in part.passed) - failed,
        failed=failed,
        passed_count=sum(part.passed_count for part in parts),
        failed_count=sum(part.failed_count for part in parts),
    )


def _reconcile(console: Results, reported: Results) -> Results:
    """The two may tell of the same tests, under the same names or not, or of different ones."""
    # The count alone could be met by the failures of another runner.
    endings = {_last_word(test) for test in reported.failed}
    knows_each_failure = all(_last_word(test) in endings for test in console.failed)
    has_all_failures = knows_each_failure and len(reported.failed) >= console.failed_count
    has_all_passes = reported.passed_count >= console.passed_count
    failed = reported.failed if has_all_failures else reported.failed | console.failed
    passed = (reported.passed if has_all_passes else reported.passed | console.passed) - failed

    counted = max(console.failed_count, reported.failed_count)
    unnamed = counted - max(len(console.failed), len(reported.failed))
    return Results(
        passed=passed,
        failed=failed,
        passed_count=max(console.passed_count, reported.passed_count, len(passed)),
        failed_count=len(failed) + unnamed if unnamed else counted,  # a test with two names must not hide one with none
    )


def _last_word(test: str) -> str:
    return test.rpartition(" ")[2]
