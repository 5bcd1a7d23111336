"""JUnit XML reports."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from babysit.environments.results.scoresheet import Scoresheet, name


def read(reports: Sequence[bytes]) -> Scoresheet:
    sheet = Scoresheet()
    for case in _cases(reports):
        test = _name(case)
        problems = [child for child in case if child.tag in ("failure", "error")]
        if problems:
            # pytest lists a failed test again if its teardown fails too.
            is_teardown = problems[0].get("message", "").startswith("failed on teardown")
            is_repeat = is_teardown and test in sheet.failed
            sheet.failed_count += not is_repeat
            sheet.failed.add(test)
        elif case.find("skipped") is None:
            sheet.passed.add(test)
    return sheet


def _cases(reports: Sequence[bytes]) -> Iterator[Element]:
    for report in reports:
        try:
            root = fromstring(report)
        except (ParseError, ValueError, LookupError):  # the last two: entities, and unknown encodings
            continue
        yield from (case for case in root.iter("testcase") if case.get("name"))


def _name(case: Element) -> str:
    owner = case.get("classname", "")
    title = case.get("name", "")
    return name(case.get("file", "") if owner == title else owner, title)
