"""The gates, as an agent meets them through the commands."""

import pytest

from babysit.agents.jobs import MOST_REFUSALS
from babysit.errors import Problem
from babysit.findings import gates
from babysit.findings.models import Investigation
from tests.support.sample import ADD, HALF

CITATION = {"path": "calc.py", "line": ADD.line, "code": ADD.code}
RESULT = {"verdict": "candidate", "hypothesis": "add(2, 3) is -1.", "reason": "", "severity": "major"}


@pytest.fixture
def job(babysit, pull):
    pull.push({"CONTRIBUTING.md": "Never name a variable total.\n"})
    ADD.raise_on(pull)
    babysit.watch(pull)
    return babysit.next("investigate")


def result(*citations, **more):
    return RESULT | {"citations": list(citations or [CITATION])} | more


def refused(babysit, job, given, reason):
    with pytest.raises(Problem, match=rf"(?s){reason}.*The job is still open"):
        babysit.submit(job, given)


def read(babysit, job):
    babysit.call(job, "read_file", path="calc.py", line=ADD.line)


def test_a_quote_must_be_on_that_line_of_the_head(babysit, job):
    read(babysit, job)
    refused(babysit, job, result(CITATION | {"code": "total = a * b"}), "Echo: the quoted code does not match")
    refused(babysit, job, result(CITATION | {"line": 3}), "That code is on line 2")
    refused(babysit, job, result(CITATION | {"line": 99}), "no line 99")
    refused(babysit, job, result(CITATION | {"path": "../calc.py"}), "Echo: There is no file")
    assert babysit.submit(job, result())["accepted"]


def test_a_real_quote_must_have_been_read_and_a_hunk_is_not_enough(babysit, job):
    refused(babysit, job, result(), "Echo: calc.py:2 was not read in this job")
    assert ADD.code in babysit.call(job, "read_diff", path="calc.py")["diff"]
    refused(babysit, job, result(), "a diff hunk or a search match is not enough")
    babysit.call(job, "read_file", path="calc.py", start=2, end=3)
    refused(babysit, job, result(), "Anchor: .*the whole of add, lines 1 to 3")
    read(babysit, job)
    assert babysit.submit(job, result())["accepted"]


def test_what_another_job_read_does_not_count(babysit, pull):
    ADD.raise_on(pull), HALF.raise_on(pull)
    babysit.watch(pull)
    first, second = babysit.next("investigate"), babysit.next("investigate")
    read(babysit, first)
    refused(babysit, second, result(), "was not read in this job")
    assert babysit.submit(first, result())["accepted"]


def test_a_finding_that_keeps_failing_becomes_unsure(babysit, pull, job):
    for _ in range(MOST_REFUSALS - 1):
        refused(babysit, job, result(), "Echo")
    with pytest.raises(Problem, match="That was the last try"):
        babysit.submit(job, result())
    assert babysit.outcomes(pull) == ["unsure"]


def test_a_search_that_finds_nothing_is_evidence_but_having_no_linters_is_not(babysit, job, settings):
    settings.SANDBOX = "no such sandbox"
    assert "no linters" in babysit.call(job, "lint")["note"]
    refused(babysit, job, RESULT, "Evidence")
    babysit.call(job, "search", pattern="subtract")
    assert babysit.submit(job, RESULT)["accepted"]


def test_what_is_noticed_on_the_way_is_told_to_the_team_and_not_to_the_reviewer(babysit, job, pull, approver):
    babysit.call(job, "search", pattern="subtract")
    babysit.submit(
        job, RESULT | {"verdict": "skip", "reason": "It is meant.", "noticed": "The next line divides by 0."}
    )
    told = "Noticed on the way, and not checked: The next line divides by 0."
    assert told in approver.open("/-/history/").text
    assert "divides" not in approver.scope(pull).text


def test_the_severity_agrees_with_the_rule(babysit, job):
    read(babysit, job)
    refused(babysit, job, result(severity=None), "Severity: give critical")
    refused(babysit, job, result(rule="go/errors:typed-nil"), "not a rule of the packs that fit")
    refused(babysit, job, result(rule="python/security:injection"), "is critical, not major")
    refused(babysit, job, result(rule="python/logic:test-assert", severity="minor"), "describes sound code")
    babysit.submit(job, result(rule="python/logic:falsy-value"))
    assert Investigation.objects.get().rule == "python/logic:falsy-value"


def test_style_counts_with_a_written_convention(babysit, job):
    read(babysit, job)
    refused(babysit, job, result(rule="python/style:lint", severity="minor"), "a matter of style counts only")
    refused(babysit, job, result(style=True), "a matter of style counts only")
    babysit.call(job, "read_file", path="CONTRIBUTING.md", line=1)
    convention = {"path": "CONTRIBUTING.md", "line": 1, "code": "Never name a variable total."}
    assert babysit.submit(job, result(CITATION, convention, style=True))["accepted"]


def test_skipping_a_matter_of_style_needs_no_backing(babysit, job):
    read(babysit, job)
    assert babysit.submit(job, result(verdict="skip", rule="python/style:lint", severity=None))["accepted"]


@pytest.mark.parametrize(
    ("linted", "cited", "counts"),
    [
        (["a.py"], [], True),
        (["b.py"], ["a.py"], False),
        ([], ["docs/style-guide.md"], True),
        ([], ["web/AGENTS.md"], True),
        ([], ["style.css", "README.md"], False),
    ],
)
def test_what_backs_a_matter_of_style(linted, cited, counts):
    rating = gates.Rating(path="a.py", is_fault=True, severity="minor", style=True)
    assert (gates.style(rating, {}, linted, cited) == []) == counts


@pytest.mark.parametrize(
    ("path", "line", "title", "objection"),
    [
        ("", 1, "Wrong sum", "its file and its line"),
        ("a.py", None, "Wrong sum", "its file and its line"),
        ("a.py", 1, " ", "one line"),
        ("a.py", 1, "Wrong\nsum", "one line"),
        ("a.py", 1, "x" * 121, "at most 120"),
        ("a.py", 1, "[a.py:1] Wrong sum", "out of the title"),
    ],
)
def test_the_format_of_a_claim(path, line, title, objection):
    assert objection in "".join(gates.form(path, line, title))
    assert gates.form("a.py", 1, "Wrong sum") == []
