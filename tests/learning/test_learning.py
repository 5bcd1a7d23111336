import io

import pytest

from babysit.errors import Problem
from babysit.learning import log
from babysit.learning.models import Feedback
from tests.support.driver import Page
from tests.support.sample import ADD, BOT, DOUBLE, HALF, OTHER_BOT

HEADER = "date,file,line,rule_source,category,severity,issue,verdict,rationale\n"
CITED = [{"path": "calc.py", "line": 2, "code": ADD.code}]


def take_in(babysit, text):
    (file := babysit.folder / "log.csv").write_text(text)
    return babysit.run("feedback", "import", file)


def history(rejected, total, rationale="Ruff covers it"):
    verdicts = ["REJECT"] * rejected + ["ACCEPT"] * (total - rejected)
    return HEADER + "".join(f"2026-01-01,a.py,1,bot/review:style,,minor,Long,{each},{rationale}\n" for each in verdicts)


def logged():
    return [(row.line, row.rule_source, row.verdict) for row in log.rows(Feedback.objects.all())]


def test_approving_logs_the_proposed_verdicts_or_the_persons_own(babysit, pull, approver):
    babysit.settle(pull, ADD, DOUBLE)
    double = babysit.finding(pull, "negative")
    approver.scope(pull).press("Approve", **{f"rationale-{double}": "=1+1"})
    assert logged() == [("2", "codex/review:general", "ACCEPT"), ("21", "codex/review:general", "REJECT")]
    exported = babysit.run("feedback", "export")
    assert exported.endswith(",REJECT,'=1+1\n")
    assert take_in(babysit, exported).startswith("Imported 0 rows")
    assert babysit.run("feedback", "export") == exported == approver.open("/-/feedback/export/").response.text


def test_unable_to_check_is_never_a_rejection(babysit, pull, approver):
    ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.prove(finding := babysit.finding(pull, "add"), {"unable": "No way."})
    page = approver.scope(pull).note("Not worth it.").press("Dismiss")
    page.press("Approve", **{f"verdict-{finding}": "REJECT"})
    assert [verdict for *_, verdict in logged()] == ["ACKNOWLEDGE"]


@pytest.mark.both_databases
def test_importing_twice_adds_nothing_and_a_bad_file_adds_nothing(babysit, approver):
    with pytest.raises(Problem, match="Line 5"):
        take_in(babysit, history(1, 3) + "soon,a,1,r,,,i,ACCEPT,x\n")
    assert logged() == []
    upload = io.BytesIO(history(1, 3).encode())
    assert "Imported 3 rows" in approver.open("/-/feedback/").press("Import", file=upload).text
    assert take_in(babysit, history(1, 3)) == "Imported 0 rows; the log had 3 already.\n"


@pytest.mark.parametrize(
    ("rejected", "total", "shown"), [(3, 10, "No rule is"), (4, 10, ":style Rejected 4 of 10"), (2, 4, "Tentative")]
)
def test_the_threshold(babysit, approver, rejected, total, shown):
    take_in(babysit, history(rejected, total))
    assert shown in approver.open("/-/feedback/").text


@pytest.mark.both_databases
def test_a_long_log_is_counted_whole_and_its_latest_reasons_are_read(babysit, approver):
    take_in(babysit, history(300, 600))
    take_in(babysit, history(150, 150, "It is by design"))
    shown = "Rejected 450 of 750 times Intentional design: 150 The linter covers it: 50 of the latest 200"
    assert shown in approver.open("/-/feedback/").text


def test_an_accepted_recommendation_is_in_the_next_brief_until_it_is_undone(babysit, pull, approver):
    take_in(babysit, history(4, 10))
    ADD.raise_on(pull)
    HALF.raise_on(pull)
    babysit.watch(pull)
    page = approver.open("/-/feedback/")
    assert "The linter covers it: 4" in page.text
    behind = Page(approver, approver.client.get("/-/feedback/" + page.soup.select_one("a[href*='rule=']")["href"]))
    assert len(behind.soup.select("#log tbody tr")) == 10
    page = page.press("Accept")
    assert "Leave to the project's linters" in babysit.next("investigate")["brief"]
    page.press("Undo")
    assert "Leave to the project's linters" not in babysit.next("investigate")["brief"]


@pytest.mark.both_databases
def test_scorecards_count_from_runs(babysit, pull, approver):
    ADD.raise_on(pull, OTHER_BOT).comments[0].edit(f"### Wrong sum\n\n**High Severity**\n\n{ADD.comment}")
    threads = babysit.settle(pull, ADD, HALF, DOUBLE, author=BOT)
    approver.approve(pull)
    threads[2].resolved = True
    babysit.sync()

    def table(query=""):
        rows = approver.open(f"/-/reviewers/{query}").soup.select("tbody tr")
        return [" ".join(row.get_text(" ").split()) for row in rows]

    assert table()[0].startswith("Codex 3 67% 2 of 3 0% 0 of 3 33% 1 of 3 0% 0 of 3 0% 0 of 3 1 ")
    assert table()[1].startswith("Cursor Bugbot 1 100% 1 of 1 0% 0 of 1 0% 0 of 1 0% 0 of 1 0% 0 of 1 0 ")
    assert table()[3].startswith("Cursor Bugbot High 100% 1 of 1")
    assert table("?repository=acme/widgets&days=0") == table()


def test_babysits_own_review_is_gated_proven_and_never_posted(babysit, hub, pull, approver):
    babysit.watch(pull)
    approver.pull(pull).press("Review this pull request")
    job = babysit.next("review")
    assert "python/" in job["brief"]
    babysit.call(job, "read_file", path="calc.py", line=2)
    babysit.call(job, "read_file", path="calc.py", start=12, end=12)
    sound = {"path": "calc.py", "line": 2, "title": "Sums subtract", "severity": "major", "citations": CITED}
    invented = sound | {"title": "Invented", "citations": [CITED[0] | {"code": "total = a * b"}]}
    hasty = sound | {"line": 12, "title": "Hasty", "citations": [{"path": "calc.py", "line": 12, "code": HALF.code}]}
    for claims in ([sound, invented, hasty], [sound, hasty]):
        with pytest.raises(Problem, match=r"\[calc.py:12\] Hasty: Anchor"):
            babysit.submit(job, {"claims": claims})
    babysit.submit(job, {"claims": [sound, hasty], "questions": [{"title": "Why ints?"}]})
    report = approver.pull(pull, "review/").text
    assert "Major 1 [calc.py:2] Sums subtract" in report
    assert (
        report.index("Open questions") < report.index("Hasty") < report.index("Dropped") < report.index("Invented Echo")
    )

    babysit.prove(babysit.finding(pull, "Sums"), ADD.proof)
    babysit.submit(babysit.next("fix"), {"message": ADD.message, "patch": ADD.patch})
    approver.approve(pull, everything=True)
    babysit.sync()
    assert ([write.kind for write in hub.writes], babysit.state(pull), babysit.next()) == (
        ["push"],
        "ready",
        {"job": None},
    )
