import json

import pytest

from babysit.console import markup
from babysit.errors import Problem
from tests.support import routes
from tests.support.sample import ADD, BOT, BRANCH, DOUBLE, HALF, PERSON, Case, proof

HOSTILE = '<script>x()</script><img src="https://example.invalid/p"><a hx-post="/" href="javascript:x()">a</a>'


def sections(page):
    return {
        section.h2.text.rsplit(" ", 1)[0]: [title.text for title in section.select(".title")]
        for section in page.soup.select("section.box")
        if section.select(".title")
    }


@pytest.fixture
def second(repo):
    second = repo.open_pull("Second", BRANCH, author="sample-approver")
    second.check("test")
    return second


@pytest.mark.both_databases
def test_the_inbox_groups_and_filters(babysit, pull, second, repo, approver):
    babysit.settle(pull, ADD)
    babysit.watch(second)
    third = repo.open_pull("Third", BRANCH)
    babysit.watch(third)
    inbox = approver.open("/")
    assert sections(inbox) == {"Needs you": [pull.title], "Waiting on others": ["Third"], "Looks ready": ["Second"]}
    assert inbox.soup.find("a", string="Review and approve")["href"] == "/acme/widgets/pull/1/authorize/"
    assert sections(inbox.press("Filter", mine="1")) == {"Looks ready": ["Second"]}
    assert "Second" not in inbox.press("Filter", author="Sample-Author").text
    assert sections(approver.open("/?repository=acme/other")) == {}


def test_routine_items_of_several_pull_requests_are_approved_from_one_page(babysit, pull, second, approver):
    babysit.settle(pull, ADD)
    babysit.settle(second, HALF)
    babysit.settle(second, DOUBLE, author=PERSON)
    page = approver.open("/-/approve/")
    assert all(words in page.text for words in ("+ total = a + b", "+ return n / 2", "1 more on its own page"))
    page.press("Approve: Push 2 commits, post 2 replies")
    babysit.sync()
    assert [len(thread.comments) for each in (pull, second) for thread in each.threads] == [2, 2, 1]


def test_changing_a_constraint_reopens_what_it_could_affect(babysit, pull, approver):
    babysit.settle(pull, ADD, DOUBLE)
    HALF.raise_on(pull)
    babysit.sync()
    babysit.investigate(HALF, "disagree")
    assert "reopened 2 findings" in approver.pull(pull).press("Save constraints", constraints="Keep floats out.").text
    assert babysit.outcomes(pull) == ["reproduced", "not_reproduced", "pending"]
    assert all("Keep floats out." in babysit.next(role)["brief"] for role in ("fix", "investigate"))


def test_a_person_can_work_every_job_with_no_model(babysit, pull, approver):
    ADD.raise_on(pull)
    babysit.watch(pull)

    def take():
        link = approver.pull(pull).soup.find("a", string="Work the job")["href"]
        return approver.open(link).press("Take this job")

    def result(**fields):
        return {
            f"submit-{name}": value if isinstance(value, str) else json.dumps(value) for name, value in fields.items()
        }

    cited = [{"path": "calc.py", "line": 2, "code": ADD.code}]
    page = take().press(
        "Hand in", **result(verdict="candidate", hypothesis="It subtracts.", severity="major", citations=cited)
    )
    assert "was not read in this job" in page.text
    page.press("Call read_file", **{"read_file-path": "calc.py", "read_file-line": "2"}).press("Hand in")
    take().press("Hand in", **result(**ADD.proof))
    page = take().press(
        "Call edit_file", **{"edit_file-path": "calc.py", "edit_file-old": "a - b", "edit_file-new": "a + b"}
    )
    assert "whose independence is unverified" in page.press("Hand in", **result(message="Add")).text
    approver.approve(pull)
    babysit.sync()
    assert babysit.outcomes(pull) == ["fixed"]


@pytest.mark.both_databases
def test_a_claimed_job_can_be_read_again_and_put_back(babysit, pull):
    ADD.raise_on(pull)
    babysit.watch(pull)
    job = babysit.next()
    assert (babysit.next(), babysit.run("agent", "show", job["job"]).strip()) == ({"job": None}, job["brief"])
    babysit.run("agent", "release", job["job"])
    assert babysit.next()["job"] == job["job"]
    with pytest.raises(Problem, match="no tool 'run'"):
        babysit.call(job, "run", command="true")


@pytest.mark.both_databases
def test_history_is_searched_by_text_file_reviewer_outcome_and_date(babysit, pull, approver):
    babysit.settle(pull, ADD)
    babysit.settle(pull, DOUBLE, author=PERSON)

    def findings(query):
        links = approver.open(f"/-/history/?{query}").soup.select("[data-row] a[href*=findings]")
        return len({link["href"] for link in links})

    queries = ["", "q=drafted", "q=negative", "file=calc", "file=other", "reviewer=codex", "outcome=not_reproduced"]
    assert [findings(query) for query in queries] == [2, 1, 1, 2, 0, 1, 1]
    assert [findings(query) for query in ("since=2000-01-01", "until=2000-01-01")] == [2, 0]
    assert "Enter a valid date" in approver.open("/-/history/?since=soon").text


@pytest.mark.both_databases
def test_untrusted_text_stays_text_on_every_page(babysit, pull, admin):
    pull.title = HOSTILE
    pull.push({"<img src=x>.py": "x = 1\n"})
    pull.thread(BOT, "<img src=x>.py", 1, "Odd name.")
    pull.comment("sample-stranger", HOSTILE, association="NONE")
    pull.check(HOSTILE, "failure", app="sample-ci", summary=HOSTILE).url = "javascript:x()"
    noisy = proof(f"print({HOSTILE!r}) or add(2, 3)", 5)
    babysit.settle(
        pull, Case(f"![p](https://example.invalid/p) {HOSTILE}", 2, noisy, HOSTILE, ADD.patch), author=PERSON
    )
    paths = [*routes.paths(), *(f"/-/findings/{each['id']}/" for each in babysit.status(pull)["findings"])]
    pages = [page for path in paths if (page := admin.open(path)).soup.main and "html" in page.response["Content-Type"]]
    assert sum("<script>" in page.text for page in pages) >= 6
    for page in pages:
        assert (
            page.soup.main.select("script, img:not([src^='/-/screenshots/']), [hx-post], [href^=javascript]") == []
        ), page.path


def test_a_brief_is_shown_with_its_outline_and_all_of_its_text():
    html = markup.brief("## Finding\n<b>a</b> [b](http://c)\n```\n# <!-- hidden -->\n```")
    assert html.split("\n")[:3] == [
        "<h2>Finding</h2>",
        "<p>&lt;b&gt;a&lt;/b&gt; [b](http://c)</p>",
        "<pre><code># &lt;!-- hidden --&gt;",
    ]


def test_a_log_keeps_its_colours_and_nothing_else():
    lines = list(markup.log_lines("\x1b[1;31m<b>\nstill\x1b[0m \x1b]0;title\x07\x1b[2Kplain"))
    assert lines == ['<span class="ansi-red bold">&lt;b&gt;</span>', '<span class="ansi-red bold">still</span> plain']


def test_doctor_prints_what_the_set_up_page_shows(babysit, hub, admin):
    page = admin.open("/-/setup/").press("Test")
    assert "Signed in to 127.0.0.1" in page.text
    lines = babysit.run("doctor").splitlines()
    assert [line[8:17].strip() for line in lines] == ["GitHub", "Agent", "Sandbox", "Workers", "Notices"]
    hub.revoke_token()
    with pytest.raises(Problem, match="Not working: GitHub"):
        babysit.run("doctor")
