"""The console reports of pytest, and of unittest, which Django's runner shares."""

import re
from itertools import pairwise

from babysit.environments.results.scoresheet import Scoresheet, matches, name, number

PYTEST_SUMMARY = re.compile(
    r"(?:=+ )?(?P<counts>\d+ [a-z ]+(?:, \d+ [a-z ]+)*|no tests ran) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?"
)
PYTEST_SHORT_SUMMARY = re.compile(r"=+ short test summary info =+")
PYTEST_LISTED = re.compile(
    r"(?:\[gw\d+\] \[ *\d+%\] )?(?P<outcome>PASSED|FAILED|ERROR) (?P<id>[^\s\[][^\[]*?(?:\[.*?\])?)(?: - .*)?"
)
PYTEST_VERBOSE = re.compile(r"(?P<id>[^\s:]+::.+?) (?P<outcome>PASSED|FAILED|ERROR)(?: +\[ *\d+%\])?")
PYTEST_SUBTEST = re.compile(r"SUBFAIL(?:ED)?(?P<case>[\[(].*?[\])]) (?P<id>[^\s:]{1,300}::[^\s\[]+(?:\[.*?\])?)")
PYTEST_CONFTEST = re.compile(r"ImportError while loading conftest '(?P<path>.+)'\.")

UNITTEST_TEST = r"(?P<method>[\w.]+) \((?P<owner>[\w.<>]+)\)"
UNITTEST_FAILURE = re.compile(rf"(?:FAIL|ERROR|UNEXPECTED SUCCESS): {UNITTEST_TEST}(?P<case>.*)")
UNITTEST_STARTED = re.compile(rf"{UNITTEST_TEST}(?: \.\.\..*)?")
UNITTEST_RAN = re.compile(r"Ran (?P<tests>\d{1,9}) tests? in [\d.]+s")
UNITTEST_VERDICT = re.compile(r"(?:OK|FAILED)(?: \((?P<counts>[a-z =,\d]+)\))?")
UNITTEST_COUNT = re.compile(r"(?:^|, )([a-z ]+)=(\d{1,9})")
UNITTEST_RULE = "=" * 70
FIXTURES = {"setUpClass", "tearDownClass", "setUpModule", "tearDownModule"}
ADDRESS = re.compile(r" at 0x[0-9a-f]+")


def pytest(lines: list[str], sheet: Scoresheet) -> None:
    outcomes: dict[str, set[str]] = {"PASSED": set(), "FAILED": set(), "ERROR": set()}
    in_short_summary = False
    for line in lines:
        if PYTEST_SHORT_SUMMARY.fullmatch(line):
            in_short_summary = True
        elif summary := PYTEST_SUMMARY.fullmatch(line):
            counted_twice = outcomes["FAILED"] & outcomes["ERROR"]  # it failed, and so did its teardown
            failures = number(summary["counts"], "failed", "error", "errors")
            sheet.failed_count += max(failures - len(counted_twice), 0)
            sheet.passed_count += number(summary["counts"], "passed")
            outcomes = {outcome: set() for outcome in outcomes}
            in_short_summary = False
        elif subtest := PYTEST_SUBTEST.match(line):
            test = _pytest_name(subtest["id"])
            sheet.passed.discard(test)
            sheet.failed.add(name(f"{test} {ADDRESS.sub('', subtest['case'])}"))
        elif match := PYTEST_LISTED.fullmatch(line) or PYTEST_VERBOSE.fullmatch(line):
            may_be_a_log = not in_short_summary and ".py::" not in match["id"]
            if not may_be_a_log:
                test = _pytest_name(match["id"])
                outcomes[match["outcome"]].add(test)
                sheet.record(test, passed=match["outcome"] == "PASSED")
    for conftest in matches(PYTEST_CONFTEST, lines):
        sheet.fail_uncounted(name(conftest["path"]))


def _pytest_name(node_id: str) -> str:
    """As in pytest's JUnit report, from which the path could not be restored."""
    address, bracket, parameters = node_id.partition("[")
    path, *inner = address.split("::")
    *owners, test = path.removesuffix(".py").replace("/", "."), *inner
    return name(".".join(owners), test + bracket + parameters)


def unittest(lines: list[str], sheet: Scoresheet) -> None:
    running = ""
    ran = 0
    failed_tests = set()  # of those that ran, each once however many of its subtests failed
    for previous, line in pairwise(["", *lines]):
        if previous == UNITTEST_RULE and (failure := UNITTEST_FAILURE.fullmatch(line)):
            test = _unittest_name(failure)
            sheet.failed.add(name(test + ADDRESS.sub("", failure["case"])))
            if failure["method"] not in FIXTURES:
                failed_tests.add(test)
        elif started := UNITTEST_STARTED.fullmatch(line):
            running = _unittest_name(started)
        elif total := UNITTEST_RAN.fullmatch(line):
            ran = int(total["tests"])
            running = ""
        elif not previous and (verdict := UNITTEST_VERDICT.fullmatch(line)):
            counts = {word: int(digits) for word, digits in UNITTEST_COUNT.findall(verdict["counts"] or "")}
            failures = sum(counts.get(word, 0) for word in ("failures", "errors", "unexpected successes"))
            neither = sum(counts.get(word, 0) for word in ("skipped", "expected failures"))
            sheet.failed_count += failures
            sheet.passed_count += max(ran - neither - (len(failed_tests) or failures), 0)
            ran = 0
            failed_tests = set()
        # A docstring or the test's own output may come between its name and its outcome.
        if running and (line == "ok" or line.endswith(" ... ok")):
            sheet.passed.add(running)
            running = ""


def _unittest_name(match: re.Match[str]) -> str:
    owner = match["owner"].removesuffix(f".{match['method']}")  # repeated there since Python 3.11
    not_loaded = owner == "unittest.loader._FailedTest"
    return name("" if not_loaded else owner, match["method"])
