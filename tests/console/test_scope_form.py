"""The scope table as a form, over values."""

from urllib.parse import urlencode

import pytest
from django.http import QueryDict

from babysit import limits
from babysit.console import scope_form
from babysit.console.scope_form import ScopeForm
from tests.support.story import COLLEAGUE, Story, drafted, skipped


class Page:
    """The form as a browser holds it. Rows are named by their kind."""

    def __init__(self, story):
        self.story = story
        self.rows = {field.action.kind: field for field in ScopeForm(story.overview(), story.person).fields}

    def submit(self, ticked=None, more=(), **texts):
        data = list(more)
        for kind, field in self.rows.items():
            data.append((f"shown-{field.name}", str(field.shown)))
            if field.action.text:
                data.append((f"text-{field.name}", texts.get(kind, field.text).replace("\n", "\r\n")))
            if field.ticked if ticked is None else kind in ticked:
                data.append(("action", f"{self.story.pull.pk}:{field.action.digest}"))
        return ScopeForm(self.story.overview(), self.story.person, QueryDict(urlencode(data)))


@pytest.fixture
def story():
    return drafted(Story())


def test_a_fresh_form_has_the_plans_ticks_and_signs_only_replies():
    rows = Page(drafted(Story(), COLLEAGUE)).rows
    assert (rows["commit"].ticked, rows["commit"].text, rows["reply"].ticked) == (True, "Mend it", False)
    assert rows["reply"].text.endswith("approved by sample-approver.</sub>")


def test_an_untouched_form_approves_the_drafts_as_they_were_shown(story):
    page = Page(story)
    form = page.submit()
    assert (form.is_valid, form.taken, form.orphans) == (True, set(), [])
    assert form.texts == {row.action.digest: row.text for row in page.rows.values()}
    assert [field.change for field in form.fields] == ["", ""]


def test_what_is_typed_goes_as_typed_and_what_is_unticked_does_not_go(story):
    form = Page(story).submit(["commit"], commit=" Add, at last\n\nAsk @sample-reviewer. ")
    assert list(form.texts.values()) == ["Add, at last\n\nAsk @sample-reviewer."]


def test_an_action_without_a_text_needs_none_and_takes_none():
    page = Page(Story().failed(blame="flaky"))
    form = page.submit(more=[(f"text-{page.rows['rerun'].name}", "Hello.")])
    assert (form.is_valid, list(form.texts.values())) == (True, [""])


@pytest.mark.parametrize(
    ("text", "ticked", "error"),
    [
        (" ", ["commit"], "This is empty. Write something, or untick it."),
        (" ", [], ""),
        ("x" * limits.REPLY, ["commit"], ""),
        ("x" * 65_536, ["commit"], "This has 65,536 characters, and the limit is 60,000. Shorten it."),
    ],
    ids=["empty", "empty and unticked", "long", "too long"],
)
def test_a_ticked_text_must_be_fit_to_send(story, text, ticked, error):
    form = Page(story).submit(ticked, commit=text, reply="Mine.")
    assert (form.fields[0].error, form.is_valid, form.fields[1].text) == (error, not error, "Mine.")


def test_a_stale_form_is_refused_with_its_changes_marked_and_its_edits_kept(story):
    page = Page(story)
    story.findings[0].drafted().facts().fixes[-1].message = "Mend it again"
    form = page.submit(reply="Mine.")
    assert (form.is_valid, form.outdated) == (False, ["Mend it", "Reply to chatgpt-codex-connector and resolve"])
    assert [(field.change, field.ticked, field.text) for field in form.fields] == [
        ("changed", False, "Mend it again"),
        ("changed", False, "Mine."),
    ]


def test_a_row_that_came_since_is_marked_and_not_approved(story):
    page = Page(story)
    skipped(story)
    form = page.submit()
    assert (form.is_valid, len(form.texts), form.fields[-1].change, form.fields[-1].ticked) == (True, 2, "new", False)


@pytest.mark.parametrize(("ticked", "valid"), [(["commit", "reply"], False), ([], True)])
def test_an_edit_whose_row_has_gone_is_given_back(story, ticked, valid):
    page = Page(story)
    story.findings[0].reopened()
    form = page.submit(ticked, reply="Careful words.")
    assert (form.is_valid, form.orphans) == (valid, [(page.rows["reply"].action.title, "Careful words.")])


def test_what_was_approved_in_the_meantime_is_not_outdated_and_names_its_person(story):
    page = Page(story)
    story.approved()
    form = page.submit()
    assert (form.is_valid, form.taken, form.texts) == (True, {"sample-approver"}, {})


def test_another_pull_requests_rows_are_left_alone(story):
    page = Page(story)
    digest = page.rows["commit"].action.digest
    form = page.submit([], more=[("action", f"11:{digest}"), ("shown-11-x", "a b Title"), ("text-11-x", "Theirs.")])
    assert (form.is_valid, form.texts, form.orphans) == (True, {}, [])


def test_the_routine_form_leaves_out_what_needs_thought(story):
    skipped(skipped(story, COLLEAGUE), severity="Critical").raised().investigated("request").drafted(proven=False)
    fields = ScopeForm(story.overview(), story.person, routine_only=True).fields
    assert [field.action.findings for field in fields] == [(story.findings[0].finding.pk,)] * 2


def test_only_ticked_findings_are_logged_with_what_the_person_chose(story):
    pk = skipped(story).findings[0].finding.pk
    lines = Page(story).submit(["commit"], more=[(f"verdict-{pk}", "DEFER"), (f"rationale-{pk}", "Mine.")]).log_lines
    assert {key: (line.verdict, line.rationale) for key, line in lines.items()} == {pk: ("DEFER", "Mine.")}


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (lambda s: s, ""),
        (lambda s: skipped(drafted(drafted(s))), "Push 2 commits, post 3 replies"),
        (lambda s: s.failed(blame="flaky").github(merge_state="BEHIND"), "Re-run 1 workflow, update 1 branch"),
        (lambda s: s.raised().fixed().story, "Post 1 reply, ask 1 reviewer"),
    ],
)
def test_the_summary_counts_each_kind(steps, words):
    assert scope_form.summary(steps(Story()).actions()) == words
