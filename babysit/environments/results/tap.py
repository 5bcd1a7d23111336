"""TAP, as tape and `node --test` print it, and the latter's spec report, which has the same shape."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from babysit.environments.results.scoresheet import Outline, Scoresheet, matches, name


@dataclass(frozen=True, kw_only=True)
class Format:
    start: re.Pattern[str]  # of a suite or a test
    result: re.Pattern[str]
    count: re.Pattern[str]


INDENT = r"(?P<indent> {0,80})"
COUNT = r" (?P<what>pass|fail|cancelled|suites) +(?P<count>\d{1,9})"
TAP = Format(
    start=re.compile(rf"{INDENT}# Subtest: (?P<title>.+)"),
    result=re.compile(
        rf"{INDENT}(?:(?P<ok>ok)|not ok) \d+(?: -)?(?P<title>(?: .*?)??)(?: # (?P<note>(?i:skip|todo|time=)).*)?"
    ),
    count=re.compile(rf"#{COUNT}"),
)
SPEC = Format(
    start=re.compile(rf"{INDENT}▶ (?P<title>.+)"),
    result=re.compile(rf"{INDENT}(?:(?P<ok>✔)|[✖⚠﹣]) (?P<title>.+?) \(\d+\.\d+ms\)(?: # (?P<note>.*))?"),
    count=re.compile(rf"\N{{INFORMATION SOURCE}}{COUNT}"),
)
SPEC_REPEAT = re.compile(r"test at .*:\d+:\d+")


def tap(lines: list[str], sheet: Scoresheet) -> None:
    _read(list(_without_diagnostics(lines)), sheet, TAP)


def spec(lines: list[str], sheet: Scoresheet) -> None:
    _read(list(_without_repeats(lines)), sheet, SPEC)


def _read(lines: list[str], sheet: Scoresheet, form: Format) -> None:
    outline = Outline()
    comment = ""  # tape gives a test's name in a comment above its assertions
    failed_depth = last_depth = 0
    failures = parents = failed_parents = 0
    for line in lines:
        if result := form.result.fullmatch(line):
            depth = len(result["indent"])
            test = name(comment, *outline.above(result["indent"]), result["title"])
            is_parent = last_depth > depth
            child_failed = failed_depth > depth
            is_excused = result["note"] not in (None, "time=")
            has_failed = not result["ok"] and not is_excused
            if has_failed and child_failed:
                failed_parents += 1
            elif has_failed:
                failures += 1
                sheet.failed.add(test)
            elif not is_excused and not is_parent:
                sheet.passed.add(test)
            parents += is_parent
            last_depth = depth
            failed_depth = depth if has_failed else min(failed_depth, depth)
        elif start := form.start.fullmatch(line):
            outline.open(start["indent"], start["title"])
            comment = ""
        elif form is TAP and line.startswith(("# ", "TAP version")):
            comment = name(line.partition("# ")[2])
    counts = dict.fromkeys(("pass", "fail", "cancelled", "suites"), 0)
    for count in matches(form.count, lines):
        counts[count["what"]] += int(count["count"])
    # Node counts a test that fails through its subtests once more, but not a suite.
    counted_twice = min(failed_parents, max(parents - counts["suites"], 0))
    sheet.failed_count += max(counts["fail"] + counts["cancelled"] - counted_twice, failures)
    sheet.passed_count += counts["pass"]


def _without_diagnostics(lines: list[str]) -> Iterator[str]:
    """A result's YAML block may quote anything."""
    margin = ""
    follows_result = False
    for line in lines:
        if follows_result and line.strip() == "---":
            margin = line.removesuffix("---")
        elif line == f"{margin}..." or (line and not line.startswith(margin)):
            margin = ""
        follows_result = not margin and TAP.result.fullmatch(line) is not None
        if not margin:
            yield line


def _without_repeats(lines: list[str]) -> Iterator[str]:
    """The report ends by listing the failures again, without their suites."""
    previous = ""
    for line in lines:
        is_repeat = previous == "✖ failing tests:" or SPEC_REPEAT.fullmatch(previous)
        if not is_repeat:
            yield line
        previous = line or previous
