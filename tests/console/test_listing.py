"""A table's rows, filters and order, over values."""

from datetime import timedelta

import pytest
from django.http import QueryDict

from babysit.console import listing, rows, tables
from babysit.console.listing import Listing
from babysit.console.models import Handoff
from babysit.console.scope_form import ScopeForm
from babysit.console.tables import Sheet
from babysit.state import sentences
from tests.support.sample import ADD
from tests.support.story import COLLEAGUE, Story, skipped


@pytest.fixture
def story():
    story = Story()
    story.person.is_staff = True
    skipped(story, severity="Minor")
    story.raised().proven().drafted(patch=f"diff --git a/calc.py b/calc.py\n{ADD.patch}")
    skipped(story, COLLEAGUE, severity="Critical")
    story.raised(severity="Major").investigated("unsure")
    for each, path in zip(story.findings, ("b/z.py", "a/y.py", "", "a/x.py"), strict=True):
        each.finding.path, each.finding.title = path, f"About {path or 'nothing'}"
    return story


def rows_of(story, handoffs=(), last_visit=None):
    return rows.to_approve(ScopeForm(story.overview(), story.person), dict(handoffs), last_visit)


def places(story, some):
    order = [each.finding.pk for each in story.findings]
    return [order.index(row.state.finding.pk) for row in some]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", [2, 3, 1, 0]),
        ("sort=nonsense", [2, 3, 1, 0]),
        ("sort=file", [3, 1, 0, 2]),
        ("sort=size", [1, 2, 3, 0]),
        ("sort=outcome", [1, 3, 2, 0]),
        ("sort=reviewer", [3, 1, 0, 2]),
        ("q=A/+ABOUT", [3, 1]),
        ("outcome=skip", [2, 0]),
        ("severity=minor", [0]),
        (f"reviewer={COLLEAGUE.login}", [2]),
        ("mine=1", [2, 3]),
        ("outcome=skip&mine=1", [2]),
    ],
)
def test_rows_are_filtered_and_sorted(story, query, expected):
    assert places(story, Listing.asked(QueryDict(query)).arrange(rows_of(story))) == expected


def test_a_finding_that_is_handed_on_needs_only_the_one_who_has_it(story):
    first, *_, last = (each.finding.pk for each in story.findings)
    handed = {first: Handoff(to_id=story.person.pk), last: Handoff(to_id=story.person.pk + 1)}
    assert places(story, [row for row in rows_of(story, handed) if row.needs_me]) == [0, 2]


def test_what_was_claimed_since_the_last_visit_is_new(story):
    visit = story.findings[-1].facts().claims[0].created_at - timedelta(milliseconds=1)
    assert [row.is_new for row in rows_of(story, last_visit=visit)] == [False, False, False, True]
    assert not any(row.is_new for row in rows_of(story))


@pytest.mark.parametrize(("acted_on", "following"), [(2, 3), (3, 2), (0, 2)])
def test_after_a_decision_comes_the_next_row_that_needs_the_person(story, acted_on, following):
    every = rows_of(story)
    assert listing.after(every, every[acted_on].id) is every[following]


@pytest.mark.parametrize(
    ("query", "summary"), [("", "Push 1 commit, post 2 replies"), ("outcome=skip", "Post 1 reply")]
)
def test_the_bar_counts_only_the_rows_on_the_page(story, query, summary):
    form = ScopeForm(story.overview(), story.person)
    sheet = Sheet(form=form, rows=rows_of(story), listing=Listing.asked(QueryDict(query)), editing=True)
    assert tables.bar([sheet])["summary"] == summary


@pytest.mark.parametrize(
    ("steps", "grade"),
    [
        (lambda f: f.proven(), "run"),
        (lambda f: f.fixed(), "run"),
        (lambda f: f.proven("unable"), ""),
        (lambda f: f.investigated("skip"), ""),
        (lambda f: f.investigated("confirmed"), "read"),
        (lambda f: f.investigated("confirmed").drafted(proven=False).pushed(), "read"),
        (lambda f: f.investigated("request"), "asked"),
        (lambda f: f.investigated("unsure").decided("fix_anyway").drafted(proven=False).pushed(), ""),
    ],
)
def test_a_grade_names_what_the_outcome_rests_on(steps, grade):
    assert sentences.grade(steps(Story().raised()).state()) == grade
