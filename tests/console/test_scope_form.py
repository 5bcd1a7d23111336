"""The scope table as a form, over values."""

from urllib.parse import urlencode

import pytest
from django.contrib.auth.models import User
from django.http import QueryDict

from babysit import limits
from babysit.console import edits, leftovers, scope_form, submission
from babysit.console.scope_form import ScopeForm
from babysit.console.submission import Submission
from tests.support.story import COLLEAGUE, Story, drafted, skipped

GONE = "It is not on offer now. Your text goes back into the row if it returns."
SECOND = User(pk=99, username="sample-second")


class Page:
    """The form as a browser holds it. Rows are named by their kind. `kept` is the server's list of edits."""

    def __init__(self, story, kept=None, person=None, closed=False):
        self.story, self.person, self.closed = story, person or story.person, closed
        self.kept = [] if kept is None else kept
        self.form = ScopeForm(story.overview(), self.person, kept=list(self.kept))
        self.rows = {field.action.kind: field for field in self.form.fields}

    def submit(self, ticked=None, more=(), **texts):
        pk = self.story.pull.pk
        offers = (submission.offer(field.name, field.action, ticked=field.ticked) for field in self.rows.values())
        data = [*more, ("tab", str(id(self))), (f"offered-{pk}", " ".join(offers))]
        for kind, field in self.rows.items():
            data += [("read", wording) for wording in field.wordings]
            if field.action.text and not self.closed:
                data.append((f"shown-{field.name}", str(field.shown)))
                data.append((f"text-{field.name}", texts.get(kind, field.text).replace("\n", "\r\n")))
            if field.ticked if ticked is None else kind in ticked:
                data.append(("action", f"{pk}:{field.action.digest}"))
        query = QueryDict(urlencode(data))
        self._keep(Submission(pk, query))
        return ScopeForm(self.story.overview(), self.person, query, list(self.kept))

    def _keep(self, sent):
        before = edits.own(self.kept, self.person)
        for edit in list(edits.changes(self.story.overview(), self.person, sent, before)):
            old = before.get(edit.name)
            if old and edit.overtaken:
                old.overtaken, edit.overtaken = True, False
            elif old:
                self.kept.remove(old)
            edit.pk = next(self.story.ids)
            self.kept.append(edit)

    def reloaded(self, **how):
        return Page(self.story, self.kept, **{"person": self.person} | how)

    @property
    def state(self):
        return [(field.ticked, field.text if field.is_edited else "", field.change) for field in self.form.fields]


def left_over(form):
    return [(each.edit.title, each.edit.value, each.why) for each in leftovers.of(form)]


def redraft(story):
    story.findings[0].drafted().facts().fixes[-1].message = "Mend it again"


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
    assert (form.is_valid, form.taken, form.kept) == (True, set(), [])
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
    assert (form.is_valid, left_over(form)) == (valid, [(page.rows["reply"].action.title, "Careful words.", GONE)])


def test_what_was_approved_in_the_meantime_is_not_outdated_and_names_its_person(story):
    page = Page(story)
    story.approved()
    form = page.submit()
    assert (form.is_valid, form.taken, form.texts) == (True, {"sample-approver"}, {})


def test_another_pull_requests_rows_are_left_alone(story):
    page = Page(story)
    digest = page.rows["commit"].action.digest
    form = page.submit([], more=[("action", f"11:{digest}"), ("shown-11-x", "a b Title"), ("text-11-x", "Theirs.")])
    assert (form.is_valid, form.texts, left_over(form)) == (True, {}, [])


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


def test_an_untick_and_an_edit_of_an_unticked_reply_outlive_a_reload_and_a_push(story):
    page = Page(story)
    page.submit(["commit"], reply="Mine.")
    story.moved().findings[0].ran("reproduced")
    assert left_over(page.reloaded().form) == [(page.rows["reply"].action.title, "Mine.", GONE)]
    story.findings[0].checked("sound")
    assert page.reloaded().state == [(True, "", ""), (False, "Mine.", "")]
    assert page.reloaded(person=SECOND).state == [(True, "", ""), (True, "", "")]


def test_going_back_to_what_the_page_showed_is_kept_too(story):
    page = Page(story)
    page.submit([], commit="Mine")
    page.submit()
    assert page.reloaded().state == [(True, "", ""), (True, "", "")]


def test_a_row_whose_evidence_changed_keeps_its_text_and_stays_unticked_until_it_is_ticked_again(story):
    page = Page(story)
    page.submit(commit="Mine", reply="Mine.")
    redraft(story)
    again = page.reloaded()
    assert again.state == [(False, "Mine", "changed"), (False, "Mine.", "changed")]
    assert (again.rows["commit"].earlier_draft, again.rows["commit"].draft) == ("Mend it", "Mend it again")
    again.submit([], commit="Mine, again")
    assert again.reloaded().state[0] == (False, "Mine, again", "")
    assert list(again.reloaded().submit(["commit", "reply"]).texts.values()) == ["Mine, again", "Mine."]


def test_an_untouched_row_that_changed_under_the_form_is_unticked_on_the_next_page_too(story):
    page = Page(story)
    redraft(story)
    page.submit()
    assert page.reloaded().state == [(False, "", "changed"), (False, "", "changed")]


def test_a_closed_row_sends_the_kept_text_only_if_its_page_knew_of_it(story):
    early = Page(story, closed=True)
    early.reloaded().submit(reply="Mine.")
    assert [field.error for field in early.submit().fields] == ["", scope_form.UNREAD]
    form = early.reloaded(closed=True).submit()
    assert (form.is_valid, list(form.texts.values())) == (True, ["Mend it", "Mine."])


def test_an_older_tab_undoes_nothing_and_what_it_types_over_is_kept(story):
    older = Page(story)
    newer = older.reloaded()
    newer.submit(["reply"], reply="First.")
    older.submit()
    assert older.reloaded().state == [(False, "", ""), (True, "First.", "")]
    assert not older.submit(reply="Second.").is_valid
    reply = older.reloaded().rows["reply"]
    assert (reply.text, [rival.value for rival in reply.rivals]) == ("Second.", ["First."])


def test_the_second_of_two_people_must_have_read_the_other_wording(story):
    first = Page(story)
    second = first.reloaded(person=SECOND)
    first.submit(reply="First.")
    assert second.submit(reply="Second.").fields[1].error == scope_form.UNREAD
    again = second.reloaded()
    assert [rival.value for rival in again.rows["reply"].rivals] == ["First."]
    assert (again.submit().is_valid, list(again.submit().texts.values())[1]) == (True, "Second.")


def test_a_person_is_told_when_a_colleague_approves_over_their_edits(story):
    page = Page(story, person=SECOND)
    page.submit(["reply"], reply="Mine.")
    story.approved()
    assert [why for *_, why in left_over(page.reloaded().form)] == [
        "sample-approver approved it in other words, so yours are not sent.",
        "sample-approver approved it, though it was unticked in your table.",
    ]


def test_what_was_chosen_for_the_log_holds_only_for_that_outcome(story):
    state = story.findings[0].state()
    name = f"verdict-{state.finding.pk}"
    page = Page(story)
    page.submit(more=[(name, "DEFER"), (f"was-{story.pull.pk}-{name}", f"{scope_form.ruling_version(state)} x Title")])
    assert page.reloaded().form.log_line(state).verdict == "DEFER"
    later = story.findings[0].fixed().state()
    assert page.reloaded().form.log_line(later).verdict == "ACCEPT"


def test_an_untick_is_kept_while_its_row_is_being_checked_again(story):
    page = Page(story)
    story.moved()
    page.submit(["commit"])
    story.findings[0].ran("reproduced").checked("sound")
    assert page.reloaded().state == [(True, "", ""), (False, "", "")]


def test_typing_in_a_row_that_starts_unticked_decides_nothing():
    page = Page(skipped(Story(), COLLEAGUE))
    page.submit(reply="Mine.")
    assert [(field.ticked, field.chosen) for field in page.reloaded().form.fields] == [(False, False)]


def test_wordings_that_differ_only_in_who_signed_them_are_one(story):
    first = Page(story)
    second = first.reloaded(person=SECOND)
    first.submit(reply="Thanks. " + first.rows["reply"].text)
    assert second.submit(reply="Thanks. " + second.rows["reply"].text).is_valid


@pytest.mark.parametrize("name", ["a\0", "note-\0", "tick-1-abc", "note-" + "f" * 60])
def test_only_the_tables_own_fields_are_kept(story, name):
    page = Page(story)
    page.submit(more=[(f"was-{story.pull.pk}-{name}", "x"), (name, "y")])
    assert page.kept == []
