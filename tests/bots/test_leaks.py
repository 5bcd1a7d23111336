"""A report of a leaked secret blocks until it ends, and none of its text is kept."""

import pytest
from django.apps import apps

from babysit.bots import leaks
from babysit.github.values import Author, Thread
from tests.support.sample import ADD, PERSON
from tests.support.story import CODEX, COLLEAGUE, Story

SECRET = "sample-value-that-leaked"
GUARDIAN = Author(login="gitguardian", is_bot=True)
SCANNING = Author(login="github-advanced-security", is_bot=True)
DEEPSOURCE = Author(login="deepsource-io", is_bot=True)
ALERT = f"A token: {SECRET}\n\n[Details](https://example.invalid/o/r/security/secret-scanning/1)"


def incidents(*statuses):
    rows = (f"| [{n}](https://example.invalid/incidents/{n}) | {each} | {SECRET} |" for n, each in enumerate(statuses))
    return "#### ⚠️ Found in this pull request\n" + "\n".join(rows)


def in_thread(story, author, body, **fields):
    comments = (story.comment(author, body), story.comment(COLLEAGUE, f"Is {SECRET} real?"))
    return story.shows("threads", Thread(id="T", path="a.py", line=1, comments=comments, hunk=SECRET, **fields))


def concealed(story):
    story.pull.snapshot = leaks.conceal(story.pull.snapshot)
    return story


ROWS = {
    "an incident": (lambda s: s.commented(GUARDIAN, incidents("Resolved", "Triggered")), True),
    "a layout that is not known": (lambda s: s.commented(GUARDIAN, SECRET), True),
    "closed incidents": (lambda s: s.commented(GUARDIAN, incidents("Resolved", "Ignored")), False),
    "the all-clear": (lambda s: s.commented(GUARDIAN, f"#### ✅ {SECRET} is gone."), False),
    "a quoted report": (lambda s: s.commented(GUARDIAN, ALERT).commented(COLLEAGUE, f"> A token: {SECRET}\nOh."), True),
    "secret scanning": (lambda s: in_thread(s, SCANNING, ALERT), True),
    "a resolved thread": (lambda s: in_thread(s, SCANNING, ALERT, resolved=True), False),
    "a scanner through code scanning": (lambda s: in_thread(s, SCANNING, f"## Gitleaks / aws\n\n{SECRET}"), True),
    "DeepSource's category": (lambda s: in_thread(s, DEEPSOURCE, f'<img src="/category_secrets.svg">{SECRET}'), True),
    "a failed check": (lambda s: s.reported("Scan", "failure", app="gitguardian", summary=SECRET), True),
    "a skipped check": (lambda s: s.reported("Scan", "skipped", app="gitguardian", summary=SECRET), False),
}


@pytest.mark.parametrize(("steps", "blocks"), ROWS.values(), ids=ROWS)
def test_what_blocks_and_that_nothing_is_kept(steps, blocks):
    story = concealed(steps(Story()))
    assert SECRET not in repr(story.pull.snapshot)
    assert set(story.reasons()) - {"check_failed"} == ({"security_alert"} if blocks else set())


@pytest.mark.parametrize(
    ("author", "body"),
    [(Author(login="gitguardian"), ALERT), (CODEX, ALERT), (SCANNING, "## CodeQL / Logging of a secret")],
)
def test_other_comments_are_left_alone(author, body):
    snapshot = Story().commented(author, body).pull.snapshot
    assert leaks.conceal(snapshot) == snapshot


@pytest.mark.parametrize("app", ["sonarqubecloud", "github-advanced-security", "deepsource-io"])
def test_an_analysers_check_is_ci(app):
    assert list(Story().reported("Analysis", "failure", app=app).reasons()) == ["check_failed"]


def test_a_waiver_outlasts_a_push_but_not_another_secret(babysit, clock, pull, approver):
    report = pull.comment("gitguardian[bot]", incidents("Triggered"), "NONE")
    alert = pull.thread("github-advanced-security[bot]", "calc.py", 2, ALERT, "NONE")
    alert.reply(PERSON, f"I have revoked {SECRET}.")
    babysit.watch(pull)
    clock(301)
    assert (babysit.state(pull), list(babysit.reasons(pull))) == ("blocked", ["security_alert"])
    assert babysit.next() == {"job": None}
    for model in apps.get_models():
        assert SECRET not in repr(list(model.objects.values())), model

    alert.resolved = True
    babysit.sync()
    approver.pull(pull).press("Stop waiting")
    pull.push({"README.md": "More.\n"})
    babysit.sync()
    assert "security_alert" not in babysit.reasons(pull)
    report.edit(incidents("Triggered", "Triggered"))
    babysit.sync()
    assert "security_alert" in babysit.reasons(pull)


def test_markup_that_a_report_also_has_stays_in_other_comments():
    markup = "<details>\n\n---\n```diff\n```\n</blockquote></details>"
    review = "\n".join(f"> {line}" for line in markup.split("\n"))
    story = concealed(Story().commented(GUARDIAN, f"{ALERT}\n{markup}").reviewed(CODEX, review))
    assert story.pull.snapshot.reviews[0].body == review


@pytest.mark.parametrize("how", ["rewritten", "deleted"])
def test_what_was_concealed_stays_so_when_the_report_goes(babysit, pull, how):
    report = pull.comment("gitguardian[bot]", incidents("Triggered"), "NONE")
    pull.comment(PERSON, f"> {report.body.splitlines()[1]}\n\nWhose is this?")
    alert = pull.thread("github-advanced-security[bot]", "calc.py", 2, ALERT, "NONE")
    alert.reply(PERSON, f"I have revoked {SECRET}.")
    babysit.watch(pull)
    for each in (report, alert.comments[0]):
        each.edit("✅ None is left.") if how == "rewritten" else each.delete()
    for _ in range(2):
        babysit.sync()
    assert ("security_alert" in babysit.reasons(pull), "thread_open" in babysit.reasons(pull)) == (False, True)
    for model in apps.get_models():
        assert SECRET not in repr(list(model.objects.values())), model


def test_a_thread_that_quotes_a_report_can_be_resolved(babysit, pull, approver):
    pull.comment("gitguardian[bot]", ALERT, "NONE")
    thread = ADD.raise_on(pull)
    thread.reply(PERSON, f"> A token: {SECRET}")
    babysit.watch(pull)
    babysit.investigate(ADD, "skip")
    approver.approve(pull)
    babysit.sync()
    assert thread.resolved
