"""A text's paragraphs, and a long brief's two halves: nothing is lost in either."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from babysit.agents import long_briefs
from babysit.findings import paragraphs
from babysit.text import fenced, fitting, json_size

TEXTS = {
    "blank lines part them": ("One\nline.\n\nTwo.", ["One\nline.", "Two."]),
    "a heading goes with its text": ("# A\n\nOne.\n\n## B\nTwo.", ["# A\n\nOne.", "## B\nTwo."]),
    "headings alone": ("# A\n# B", ["# A", "# B"]),
    "items": ("See:\n- one\n  - inner\n- two", ["See:", "- one\n  - inner", "- two"]),
    "code goes with its text": ("One:\n\n```\na\n\n# b\n```\n\nTwo.", ["One:\n\n```\na\n\n# b\n```", "Two."]),
    "nothing": ("", [""]),
}
MARKDOWN = st.lists(st.sampled_from(["# h", "- i", "```", "w", "\n", "\n\n", "\r", "\0", '"', "x" * 2000])).map("".join)


@pytest.mark.parametrize("row", TEXTS)
def test_paragraphs(row):
    text, expected = TEXTS[row]
    assert [each.strip() for each in paragraphs.numbered(text).values()] == expected


@settings(deadline=None, database=None, derandomize=True)
@given(MARKDOWN)
def test_the_paragraphs_are_all_of_the_text_and_none_is_long(text):
    pieces = paragraphs.numbered(text).values()
    assert ("".join(pieces), max(map(len, pieces)) <= paragraphs.LONGEST) == (text, True)


@pytest.mark.parametrize(
    ("quotation", "expected"),
    [
        ("The sum is wrong. The half is wrong too!", {1, 2}),
        ("half is WRONG", {2}),
        ("Something else altogether", set()),
    ],
)
def test_which_paragraphs_a_quotation_is_from(quotation, expected):
    text = "The sum is wrong.\n\nThe **half** is wrong too.\n\nThanks."
    assert paragraphs.quoted_in(quotation, text, [1, 2, 3]) == expected


@pytest.mark.parametrize("text", ["word\n" * 999, "x" * 5000, '"\x01' * 2500, "`" * 5000], ids=range(4))
def test_a_long_brief_goes_on_in_a_tool_with_its_fences_closed(text):
    assert json_size(fitting(text, 100)) <= 100
    start, rest = long_briefs.divide(f"# Job\n\n{fenced(text)}\n\n## Last\nWords.", 2_000)
    assert json_size(start) <= 2_000
    assert start.endswith("It includes: Last.")
    assert ("The block above is cut short." in start) == ("```" in start)
    assert text[0] not in long_briefs.FENCE.sub("", start).partition("## This")[0]
    assert (start.partition("## This")[0] + rest).count(text[0]) >= text.count(text[0])
