"""The console reports of Vitest, Jest, Bun, Mocha and AVA."""

import re
from collections.abc import Iterator

from babysit.environments.results.scoresheet import Outline, Scoresheet, matches, name, number

VITEST_FAILURE = re.compile(r" FAIL  (?P<test>.+)")
VITEST_PASS = re.compile(r" ✓ (?P<test>.+)")
VITEST_NOTES = re.compile(r"(?: \d+ms)?(?: \(re(?:try|peat) x\d+\)){0,2}(?: \d+ MB heap used)?$")
VITEST_SUMMARY = re.compile(r" +(?:Tests|Errors)  (?P<counts>\d.*)")
VITEST_FAILED_SUITES = re.compile(r"⎯+ Failed Suites (?P<count>\d{1,9}) ⎯+")

JEST_FILE = re.compile(r" ?(?P<outcome>PASS|FAIL) {1,2}(?P<path>\S.*?)(?: \(\d[\w., ]{0,40}\))?")
JEST_FAILURE = re.compile(r"  ● (?P<test>\S.*)")
JEST_LISTED = re.compile(r"(?P<indent>(?:  ){1,20})(?:(?P<mark>[✓✕○✎]) )?(?P<title>\S.*?)(?: \(\d+ m?s\))?")
JEST_SUMMARY = re.compile(r"Tests: +(?P<counts>\d.* total)")
JEST_SEPARATOR = " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} "  # AVA's too

BUN_FILE = re.compile(r"(?P<path>[^\s:]+\.[cm]?[jt]sx?):")
BUN_TEST = re.compile(r"(?P<mark>\(pass\)|\(fail\)|[✓✗]) (?P<test>.+?)(?: \(attempt \d+\))?(?: \[[\d.]+m?s\])?")
BUN_REPEATS = re.compile(r"\d+ tests? (?:failed|skipped|todo):")
BUN_SUMMARY = re.compile(r" +(?P<counts>\d+ (?:pass|fail))")

MOCHA_SUMMARY = re.compile(r"  (?P<counts>\d+ (?:passing \(\w+\)|failing))")
MOCHA_LISTED = re.compile(r"(?P<indent>(?:  ){1,20})(?:(?P<mark>[✔✓-]|\d+\)) )?(?P<title>\S.*?)(?: \(\d+ms\))?")
MOCHA_FAILURE = re.compile(r"  (?P<ordinal>\d{1,9})\) (?P<title>.+)")
MOCHA_TITLE = re.compile(r" {7}(?:  ){0,20}\S.*")

AVA_SUMMARY = re.compile(
    r"  \d+ (?:tests? (?:passed|failed|remained pending.*)|hooks? failed|uncaught exceptions?|unhandled rejections?)"
)
AVA_PASS = re.compile(r"  ✔ (?!\[expected fail\])(?P<test>.+?)(?: \(\d[\dms. ]{0,20}s\))?")
AVA_FAILURE = re.compile(r"  ✘ \[fail\]: (?P<test>.+)")
AVA_CRASH = re.compile(r"  (?:Uncaught exception|Unhandled rejection) in (?P<path>.+)")

NODE_SUMMARY = re.compile(r"\N{INFORMATION SOURCE} duration_ms .*")
SUMMARIES = (VITEST_SUMMARY, JEST_SUMMARY, BUN_SUMMARY, MOCHA_SUMMARY, AVA_SUMMARY, NODE_SUMMARY)


def vitest(lines: list[str], sheet: Scoresheet) -> None:
    for match in matches(VITEST_FAILURE, lines):
        test, bracket, _ = match["test"].partition(" [ ")
        is_file = bool(bracket) and " > " not in test
        if is_file:
            sheet.failed.add(name(test))
        elif " > " in test:
            sheet.failed.add(name(match["test"]))
    # The default reporter lists only the passes that are slow or beside a failure, so those are left out.
    for match in matches(VITEST_PASS, lines):
        if " > " in match["test"]:
            sheet.passed.add(name(VITEST_NOTES.sub("", match["test"])))
    for match in matches(VITEST_SUMMARY, lines):
        sheet.passed_count += number(match["counts"], "passed")
        sheet.failed_count += number(match["counts"], "failed", "error", "errors")
    sheet.failed_count += sum(int(match["count"]) for match in matches(VITEST_FAILED_SUITES, lines))


def jest(lines: list[str], sheet: Scoresheet) -> None:
    path = ""
    file_failed = in_list = False
    outline = Outline()
    for line in lines:
        if file := JEST_FILE.fullmatch(line):
            path = name(file["path"].removeprefix("./"))
            file_failed = file["outcome"] == "FAIL"
            in_list = True
            outline = Outline()
        elif summary := JEST_SUMMARY.fullmatch(line):
            sheet.passed_count += number(summary["counts"], "passed")
            sheet.failed_count += number(summary["counts"], "failed")
            file_failed = False
        elif failure := JEST_FAILURE.fullmatch(line):
            in_list = False
            if file_failed and failure["test"] == "Test suite failed to run":
                sheet.fail_uncounted(path)
            elif file_failed and failure["test"] != "Console":
                sheet.failed.add(name(path, *failure["test"].split(JEST_SEPARATOR)))
        elif in_list and (listed := JEST_LISTED.fullmatch(line)):
            if listed["mark"] == "✓":
                sheet.passed.add(name(path, *outline.above(listed["indent"]), listed["title"]))
            elif not listed["mark"]:
                outline.open(listed["indent"], listed["title"])
        else:
            in_list = False


def bun(lines: list[str], sheet: Scoresheet) -> None:
    path = ""
    for line in lines:
        if file := BUN_FILE.fullmatch(line):
            path = name(file["path"])
        elif BUN_REPEATS.fullmatch(line):
            path = ""
        elif summary := BUN_SUMMARY.fullmatch(line):
            sheet.passed_count += number(summary["counts"], "pass")
            sheet.failed_count += number(summary["counts"], "fail")
            path = ""
        elif path and line == "# Unhandled error between tests":
            sheet.failed.add(path)
        elif path and (test := BUN_TEST.fullmatch(line)):
            record = sheet.passed.add if test["mark"] in ("(pass)", "✓") else sheet.fail_distinct
            record(name(path, test["test"]))


def mocha(lines: list[str], sheet: Scoresheet) -> None:
    for report in _reports(lines, MOCHA_SUMMARY):
        sheet.passed.update(_mocha_passes(report))
    to_come = range(0)
    for index, line in enumerate(lines):
        if summary := MOCHA_SUMMARY.fullmatch(line):
            failures = number(summary["counts"], "failing")
            sheet.passed_count += number(summary["counts"], "passing")
            sheet.failed_count += failures
            to_come = range(1, failures + 1)
        elif to_come and (failure := MOCHA_FAILURE.fullmatch(line)) and int(failure["ordinal"]) == to_come[0]:
            titles = [failure["title"]]
            for following in lines[index + 1 : index + 21]:
                if not MOCHA_TITLE.fullmatch(following):
                    break
                titles.append(following)
            sheet.fail_distinct(name(*titles).removesuffix(":"))
            to_come = to_come[1:]
        elif line.startswith(" Exception during run: "):
            sheet.failed_count += 1


def _mocha_passes(report: list[str]) -> Iterator[str]:
    outline = Outline()
    in_logged_object = False  # its lines are indented like suites
    for line in report:
        if not line.startswith(" "):
            in_logged_object = line.endswith(("{", "["))
        if not (listed := MOCHA_LISTED.fullmatch(line)):
            continue
        if listed["mark"] in ("✔", "✓"):
            yield name(*outline.above(listed["indent"]), listed["title"])
        elif not listed["mark"] and not in_logged_object:
            outline.open(listed["indent"], listed["title"])


def ava(lines: list[str], sheet: Scoresheet) -> None:
    for report in _reports(lines, AVA_SUMMARY):
        headings = {line.strip() for line in report}
        passed = [match["test"] for match in matches(AVA_PASS, report)]
        failed = [_ava_title(match["test"], headings) for match in matches(AVA_FAILURE, report)]
        sheet.passed.update(name(*test.split(JEST_SEPARATOR)) for test in passed)
        sheet.failed.update(name(*test.split(JEST_SEPARATOR)) for test in failed)
        sheet.failed.update(name(match["path"]) for match in matches(AVA_CRASH, report))
    for summary in matches(AVA_SUMMARY, lines):
        count = number(summary[0], "test", "tests", "hook", "hooks", "uncaught", "unhandled")
        if summary[0].endswith("passed"):
            sheet.passed_count += count
        else:
            sheet.failed_count += count


def _ava_title(listed: str, headings: set[str]) -> str:
    """The list runs a title and its error's message together. Above the details, the title stands alone."""
    words = listed.split(" ", 50)
    starts = (" ".join(words[:end]) for end in range(len(words), 0, -1))
    return next((start for start in starts if start in headings), listed)


def _reports(lines: list[str], summary: re.Pattern[str]) -> Iterator[list[str]]:
    """The lines that lead up to this runner's summaries. Its ticks alone look like those of the others."""
    start = 0
    for index, line in enumerate(lines):
        if summary.fullmatch(line):
            yield lines[start:index]
        if any(other.fullmatch(line) for other in SUMMARIES):
            start = index + 1
