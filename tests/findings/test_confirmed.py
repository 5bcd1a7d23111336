"""Small true changes: what they must rest on, a comment's own suggestion, and their way to GitHub."""

import pytest

from babysit.errors import Problem
from babysit.findings import artifacts, gates, suggestions
from babysit.scope.actions import ActionKind
from tests.support.sample import ADD, BOT, PERSON
from tests.support.story import COLLEAGUE, Story

NOTES = "# Nots\n\nIt adds too numbers.\n\nIt halfs one.\n"
TYPOS = {1: "# Notes", 3: "It adds two numbers.", 5: "It halves one."}


@pytest.mark.parametrize(
    ("text", "block", "after"),
    [
        ("a\nb\nc\nd\n", "x", "a\nx\nd\n"),
        ("a\nb\nc\nd\n", "x\n\ny", "a\nx\n\ny\nd\n"),
        ("a\nb\nc\nd\n", "", "a\nd\n"),
        ("\ufeffa\r\nb\r\nc\r\nd\r\n", "x\ny", "\ufeffa\r\nx\r\ny\r\nd\r\n"),
        ("a\nb\nc", "x", "a\nx"),
    ],
)
def test_a_suggestion_replaces_whole_lines_and_keeps_the_layout(text, block, after):
    assert suggestions.applied(text, 2, 3, block) == after


@pytest.mark.parametrize(
    ("body", "blocks"),
    [
        ("Typo.\r\n```suggestion\r\n    two\r\n```", ["    two"]),
        ("```diff\n-a\n+b\n```\n<details>\n\n```suggestion\nb\n```\n\n</details>", ["b"]),
        ("````suggestion\n```sh\nmake\n```\n````", ["```sh\nmake\n```"]),
        ("```suggestion\n```", [""]),
        ("```python\nb\n```", []),
    ],
)
def test_only_a_suggestion_block_is_a_suggestion(body, blocks):
    assert suggestions.blocks_in(body) == blocks


@pytest.mark.parametrize(
    ("output", "kept"),
    [
        ("a.py:10:1: F401 unused\na.py:40:1: E501 long", ["a.py:10:1: F401 unused"]),
        ("a.py:40:1: E501 long, 10 over", []),
        ("a.ts(11,3): error TS6133", ["a.ts(11,3): error TS6133"]),
        ("a.js\n  9:7  error  unused\n  90:1  error  other", ["  9:7  error  unused"]),
        ("F401 `os` is unused\n --> a.py:10:8", ["F401 `os` is unused", " --> a.py:10:8"]),
        ("Would reformat: a.py", ["Would reformat: a.py"]),
        ("", []),
    ],
)
def test_a_linters_message_counts_only_at_the_claims_place(output, kept):
    assert artifacts.messages_at(output, 10, None) == kept


@pytest.mark.parametrize(
    ("severity", "has_artifact", "gate"),
    [("minor", True, []), ("major", True, ["Severity"]), ("minor", False, ["Evidence"])],
)
def test_what_is_confirmed_is_minor_and_rests_on_something(severity, has_artifact, gate):
    assert [each.partition(":")[0] for each in gates.confirmation(severity, has_artifact=has_artifact)] == gate


def test_a_confirmed_finding_needs_a_fix_which_starts_unticked_and_is_never_routine():
    finding = Story().raised().investigated("confirmed")
    assert (finding.state().outcome, finding.state().need.question.role) == ("confirmed", "fix")
    actions = finding.drafted(proven=False).story.actions()
    assert [(each.ticked, each.confirmed) for each in actions] == [(False, True)] * 2
    assert not actions[0].routine


def test_a_reply_to_a_person_is_not_ticked_with_the_confirmed_changes():
    story = Story().raised(COLLEAGUE).investigated("confirmed").drafted(proven=False).story
    assert [each.confirmed for each in story.actions(ActionKind.REPLY)] == [False]


def test_a_later_investigation_does_not_change_what_a_pushed_fix_rests_on():
    finding = Story().raised().investigated("confirmed", reason="It was a typo.").drafted(proven=False).pushed()
    first, _ = finding.reopened().investigated("skip").story.actions(ActionKind.REPLY)
    assert "It was a typo. Confirmed by" in first.text


def test_a_reason_that_quotes_the_teams_constraints_needs_a_person():
    said = "We keep this until the Acme contract ends."
    story = Story().with_pull(constraints=said).raised().investigated("disagree", reason=said).story
    reply, issue = story.actions()
    assert "constraints" in issue.warnings[0]
    assert (reply.ticked, reply.routine, len(reply.warnings)) == (False, False, 1)


def test_a_fixers_summary_is_checked_for_a_quote_also_where_a_person_asked_for_the_fix():
    said = "We keep this until the Acme contract ends."
    finding = Story().with_pull(constraints=said).raised().investigated("unsure").decided("fix_anyway")
    (reply,) = finding.drafted(proven=False, summary=said).story.actions(ActionKind.REPLY)
    assert (reply.routine, len(reply.warnings)) == (False, 1)


@pytest.fixture
def typos(repo, babysit):
    pull = repo.open_pull("Add notes", {"NOTES.md": NOTES})
    threads = [
        pull.thread(BOT, "NOTES.md", line, f"{complaint}\n\n```suggestion\n{TYPOS[line]}\n```")
        for line, complaint in {1: "The heading lacks a letter.", 3: "Wrong homophone.", 5: "Misspelt verb."}.items()
    ]
    babysit.watch(pull)
    return pull, threads


def confirm(babysit, job, path="NOTES.md", text=NOTES, **more):
    babysit.call(job, "read_file", path=path)
    citations = [{"path": path, "line": 1, "code": text.splitlines()[0]}]
    return babysit.submit(job, {"verdict": "confirmed", "reason": "It was misspelt.", "citations": citations} | more)


@pytest.mark.parametrize("choice", ["each", "one"])
def test_suggestions_need_no_fix_job_are_ticked_together_and_may_share_a_commit(typos, babysit, approver, choice):
    pull, threads = typos
    for number in range(3):
        confirm(babysit, babysit.next("investigate"), use_suggestion=True, message=f"Mend typo {number}")
    babysit.sync()
    assert babysit.outcomes(pull) == ["confirmed"] * 3
    assert babysit.next("fix") == {"job": None}
    page = approver.scope(pull)
    assert [ticked for _, ticked in page.ticks] == [False] * 6
    assert not page.soup.select("#scope .warning")

    before = pull.head
    page = page.edit("Mend typo 0", "My own words").press("Tick all 3", confirmed_commits=choice, subject="Mend typos")
    babysit.sync()
    assert pull.head == before
    assert [ticked for _, ticked in page.ticks] == [True] * 6
    page = page.press("Approve")
    assert ("push 1 commit," if choice == "one" else "push 3 commits,") in page.text
    babysit.sync()

    own = ["My own words", "Mend typo 1", "Mend typo 2"]
    log = pull.source.git("log", "--reverse", "--format=%B%x00", f"{before}..{pull.head}")
    assert [message.strip() for message in log.split("\0")[:-1]] == (
        ["\n\n".join(["Mend typos", *own])] if choice == "one" else own
    )
    assert pull.file("NOTES.md") == "\n\n".join(TYPOS.values()) + "\n"
    assert babysit.outcomes(pull) == ["fixed"] * 3
    assert all(thread.resolved for thread in threads)
    assert threads[2].comments[1].body.startswith(f"Fixed in {pull.head}. The change: Mend typo 2.")


def test_a_search_is_kept_with_its_count_and_a_fixer_may_ask_a_person(pull, babysit, approver):
    pull.thread(BOT, "calc.py", 20, "Nothing calls `double`.")
    babysit.watch(pull)
    job = babysit.next("investigate")
    result = {"verdict": "confirmed", "reason": "Nothing called it."}
    with pytest.raises(Problem, match="Evidence"):
        babysit.submit(job, result)
    babysit.call(job, "search", pattern=r"double\(")
    babysit.submit(job, result)
    assert "1 matching line" in approver.finding(job["finding"]).text

    babysit.submit(babysit.next("fix"), {"unable": "Is it public?"})
    assert "Is it public?" in babysit.reasons(pull)["decision_needed"]


@pytest.mark.parametrize(
    ("body", "verdict", "refusal"),
    [
        ("Typo.", "confirmed", "has a suggestion block"),
        ("Typo.\n```suggestion\n    total = (a\n```", "confirmed", "breaks the syntax"),
        ("Typo.\n```suggestion\n    total = a - b\n```", "request", "changes nothing"),
        ("Typo.\n```suggestion\n    total = a\n```\n```suggestion\n    total = b\n```", "request", "2 different"),
        ("Wrong.\n```suggestion\n    total = a + b\n```", "candidate", "is proven before"),
    ],
)
def test_a_suggestion_that_does_not_fit_is_refused_and_nothing_is_recorded(pull, babysit, body, verdict, refusal):
    pull.thread(PERSON, "calc.py", 2, body)
    babysit.watch(pull)
    if "```suggestion" not in body:
        babysit.keep_whole_claims()
    with pytest.raises(Problem, match=refusal):
        babysit.investigate(ADD, verdict, use_suggestion=True)
    assert babysit.outcomes(pull) == ["pending"]


def test_a_suggestion_cannot_take_the_claims_of_a_fix_that_was_pushed(pull, babysit, approver):
    (thread,) = babysit.settle(pull, ADD, author=PERSON)
    approver.approve(pull)
    babysit.sync()
    thread.reply(PERSON, "Swap them too.\n```suggestion\n    total = b + a\n```")
    babysit.sync()
    babysit.keep_whole_claims()
    with pytest.raises(Problem, match="was pushed for this finding already"):
        babysit.call(babysit.next("investigate"), "read_suggestion")


def test_a_suggestion_follows_its_thread_and_is_refused_once_that_is_outdated(typos, babysit):
    pull, _ = typos
    pull.push({"NOTES.md": "A preface.\n\n" + NOTES.replace("Nots", "Knots")})
    babysit.sync()
    with pytest.raises(Problem, match="not on lines that the head still has"):
        babysit.call(babysit.next("investigate"), "read_suggestion")
    diff = babysit.call(babysit.next("investigate"), "read_suggestion")["diff"]
    assert "-It adds too numbers.\n+It adds two numbers.\n" in diff
