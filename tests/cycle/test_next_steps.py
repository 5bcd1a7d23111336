"""Wherever Babysit stops, the page offers a way on."""

from dataclasses import replace

from babysit.agents import jobs
from babysit.checks import cutting
from babysit.cycle import deciding, work
from babysit.github.values import Check
from tests.support.story import CODEX

LOG = f"##[group]Run pytest\n<b>first</b>\n{cutting.CUT}\n##[error]It broke."


def give_up(team):
    job = team.pull.jobs.get(end="")
    jobs.claim(job, "a sample agent", "")
    jobs.give_up(job, work.role_of(job), "No idea.")
    return team.browser.open(job.get_absolute_url())


def failing(team, monkeypatch, **fields):
    team.pull.job_logs.create(number=5, name="unit", text=LOG, excerpt="It broke.", cause="cause")
    team.on_github(monkeypatch, checks=(Check(name="unit", conclusion="failure", number=5, **fields),))


def test_a_findings_job_that_gave_up_is_tried_again_from_its_page(team):
    team.raised("overflow")
    page = give_up(team).press("Try again", hint="Look at the totals.")
    assert ("It will be tried again." in page.text, "see where it stands now" in page.text) == (True, True)
    assert team.pull.jobs.get(end="").role == "investigate"


def test_a_person_diagnoses_what_an_agent_could_not_and_has_a_fix_drafted_again(team, monkeypatch):
    failing(team, monkeypatch, run=7)
    assert "Say why the check failed" in give_up(team).text
    unsure = team.browser.pull(team.pull)
    page = unsure.press("Flaky")
    assert "waits for approval" in page.text
    assert [action.kind for action in team.overview.table.asking] == ["rerun"]
    assert "another diagnosis by now. sample-approver gave it just now." in unsure.press("Stale base").text
    for _ in range(3):
        assert "A fix will be drafted." in team.browser.pull(team.pull).press("This branch").text
        assert give_up(team).soup.h1.text.startswith("Fix")


def test_a_failed_check_links_to_its_log_which_says_where_it_was_cut(team, monkeypatch):
    failing(team, monkeypatch, run=7)
    address = team.browser.pull(team.pull).soup.find("a", string="The whole log")["href"]
    page = team.browser.open(address)
    assert [line.text for line in page.soup.select(".line span")] == LOG.splitlines()
    assert "lines were cut at line 3." in page.text
    assert team.browser.open(f"{address}raw/").response.text == LOG


def test_another_systems_check_links_to_that_system(team, monkeypatch):
    failing(team, monkeypatch, url="https://ci.example.com/5")
    page = team.browser.pull(team.pull)
    assert page.soup.find("a", string="Open its log")["href"] == "https://ci.example.com/5"
    assert page.press("Look again").status == 200
    assert team.pull.needs_read


def counts(team):
    """Each count of the reviewers' page, and how many claims its link lists."""
    for link in team.browser.open("/-/reviewers/?days=30").soup.select("tbody a"):
        words = link.text.split()
        listed = team.browser.open(link["href"]).soup.select("[data-row] a[href*=findings]")
        yield int(words[-3] if len(words) > 1 else words[0]), len(listed)


def test_each_count_of_the_reviewers_page_lists_as_many_claims(team):
    team.raised("overflow", author=replace(CODEX, login="cursor"))
    team.drafted("overflow", "rounding", "phantom", "naming")
    found = list(counts(team))
    assert [shown for shown, _ in found[:7]] == [4, 2, 1, 1, 0, 0, 1]
    assert [shown for shown, listed in found if shown != listed] == []


def test_a_claim_does_not_count_by_a_proof_of_another(team):
    (bug,) = team.drafted("overflow")
    team.raised("phantom")
    deciding.merge(bug.finding, team.person, None, team.overview.findings[-1].finding)
    assert list(team.pull.tallies.values_list("claims", "reproduced")) == [(2, 1)]
