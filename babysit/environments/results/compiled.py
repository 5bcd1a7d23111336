"""The console reports of go test, cargo test and ExUnit."""

import re
from itertools import pairwise

from babysit.environments.results.scoresheet import Scoresheet, matches, name, number

GO_TEST = re.compile(r"--- (?P<outcome>PASS|FAIL): (?P<test>\S{1,1000}) \([\d.]+s\)$")
GO_PACKAGE = re.compile(r"(?P<outcome>ok  |FAIL)\t(?P<package>\S+)(?P<rest>(?:\s.*)?)")

CARGO_TARGET = re.compile(r" +Running (?:unittests )?(?P<path>\S+) \((?P<binary>\S+)-[0-9a-f]{16}\)")
CARGO_DOCS = re.compile(r" +Doc-tests (?P<crate>\S+)")
CARGO_TEST = re.compile(r"test (?P<test>.+) \.\.\. (?P<outcome>ok|FAILED)")
CARGO_NOTES = re.compile(r" \(line \d+\)| - (?:should panic|compile fail|compile)$")
CARGO_SUMMARY = re.compile(r"test result: (?P<counts>.*)")
CARGO_TARGET_FAILED = re.compile(r"error: (?:doc)?test failed, to rerun .*")
CARGO_NOT_COMPILED = re.compile(r"error: could not compile `(?P<crate>[^`]+)`.*")

EXUNIT_FAILURE = re.compile(r" {0,2}\d+\) (?P<test>[a-z]+ .+) \((?P<module>[A-Z][\w.]*)\)")
EXUNIT_LOCATION = re.compile(r" +\S+\.exs?:\d+")
EXUNIT_ORDINAL = re.compile(r"^(doctest .+) \(\d+\)$")
EXUNIT_NOT_RUN = (
    re.compile(r" {0,2}\d+\) (?P<what>[\w.]+): failure on setup_all callback.*"),
    re.compile(r"== Compilation error in file (?P<what>.+) =="),
)
EXUNIT_SUMMARY = re.compile(r"(?P<totals>(?:\d+ [a-z]+, ){1,4})(?P<counts>\d+ failures?(?:, \d+ [a-z]+)*)(?: \(.*)?")


def go(lines: list[str], sheet: Scoresheet) -> None:
    tests: dict[str, bool] = {}  # their package is named after them
    for line in lines:
        if test := GO_TEST.search(line):  # a test's own output may lack its last newline
            tests[test["test"]] = test["outcome"] == "PASS" and tests.get(test["test"], True)
        elif end := GO_PACKAGE.fullmatch(line):
            package = name(end["package"])
            for title, passed in tests.items():
                record = sheet.passed.add if passed else sheet.fail_uncounted
                record(name(package, title))
            if end["outcome"] == "FAIL" and all(tests.values()):
                sheet.fail_uncounted(package)
            elif end["outcome"] != "FAIL" and "[no tests to run]" not in end["rest"]:
                sheet.passed.add(package)
            tests = {}
    # Without its package, a failure has no name that another run would give it.
    sheet.failed_count += sum(not passed for passed in tests.values())


def cargo(lines: list[str], sheet: Scoresheet) -> None:
    target = ""
    in_failures = has_summary = False
    for line in lines:
        in_failures = line == "failures:" or (in_failures and line.startswith("    "))
        if running := CARGO_TARGET.fullmatch(line):
            target = name(running["binary"].rpartition("/")[2], running["path"])
            has_summary = False
        elif docs := CARGO_DOCS.fullmatch(line):
            target = name(docs["crate"])
            has_summary = False
        elif test := CARGO_TEST.fullmatch(line):
            sheet.record(name(target, CARGO_NOTES.sub("", test["test"])), passed=test["outcome"] == "ok")
        elif in_failures and line != "failures:":
            sheet.failed.add(name(target, CARGO_NOTES.sub("", line)))
        elif summary := CARGO_SUMMARY.fullmatch(line):
            sheet.passed_count += number(summary["counts"], "passed")
            sheet.failed_count += number(summary["counts"], "failed")
            has_summary = True
        elif target and not has_summary and CARGO_TARGET_FAILED.fullmatch(line):
            sheet.fail_uncounted(target)
        elif broken := CARGO_NOT_COMPILED.fullmatch(line):
            sheet.fail_uncounted(name(broken["crate"]))


def exunit(lines: list[str], sheet: Scoresheet) -> None:
    for line, following in pairwise(lines):
        if (failure := EXUNIT_FAILURE.fullmatch(line)) and EXUNIT_LOCATION.fullmatch(following):
            sheet.failed.add(name(failure["module"], EXUNIT_ORDINAL.sub(r"\1", failure["test"])))
    for pattern in EXUNIT_NOT_RUN:
        for match in matches(pattern, lines):
            sheet.fail_uncounted(name(match["what"]))
    for summary in matches(EXUNIT_SUMMARY, lines):
        total = number(summary["totals"], "test", "tests", "doctest", "doctests", "property", "properties")
        failures = number(summary["counts"], "failure", "failures")
        neither = number(summary["counts"], "invalid", "skipped", "excluded")
        sheet.failed_count += failures
        sheet.passed_count += max(total - failures - neither, 0)
