"""Taking a job that someone else has left: on which head, and with which edits."""

import pytest
from django.utils import timezone

from babysit.agents import jobs
from babysit.agents.models import Job
from babysit.cycle import work
from babysit.demo.model import role_in
from babysit.pulls.models import Pull, Repository
from babysit.state import loading
from tests.support.model import Model
from tests.support.sample import ADD, CALC

MORE = {"calc.py": f"{CALC}# More.\n"}
EDITS = {"calc.py": CALC.replace("a - b", "a + b")}


@pytest.fixture
def behind(babysit, pull):
    """A job that was in someone's hands during a push."""
    ADD.raise_on(pull)
    babysit.watch(pull)
    job = Job.objects.get(pk=babysit.next("investigate")["job"])
    pull.push(MORE)
    babysit.sync()
    job.refresh_from_db()
    assert (job.end, job.head == pull.head) == ("", False)
    return job


def lapse(**fields):
    Job.objects.update(claimed_until=timezone.now(), **fields)


@pytest.mark.both_databases
def test_a_job_with_nothing_to_keep_begins_again_on_the_new_head(babysit, pull, behind):
    assert not work.claim(behind, "a rival")
    assert behind.end == ""
    lapse(edits=EDITS)
    job = babysit.next("investigate")
    assert "# More." in babysit.call(job, "read_file", path="calc.py")["text"]
    assert list(Job.objects.order_by("pk").values_list("end", "edits")) == [("withdrawn", EDITS), ("", {})]


def test_so_it_does_for_an_agent_whose_attempt_was_killed(babysit, pull, behind, settings, monkeypatch):
    Job.objects.update(independent=True)
    briefs = []

    def script(brief, answers):
        briefs.append(brief)
        return "final_result", {"verdict": "unsure", "reason": "A sample reason."}

    with Model(script) as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        monkeypatch.setenv("OPENAI_API_KEY", "sample-key")
        settings.AGENT = "openai-chat:sample"
        babysit.sync()
    assert [(role_in(brief), f"at commit {pull.head[:7]}" in brief) for brief in briefs] == [("investigate", True)]


def test_an_agents_edits_keep_the_old_head_and_outlast_someone_who_lets_go(babysit, behind):
    lapse(independent=True, edits=EDITS)
    assert babysit.next("investigate")["job"] == behind.pk
    job = Job.objects.get()
    jobs.edit(job, lambda edits: edits | {"mine.txt": "Mine."})
    jobs.release(job)
    assert "+    total = a + b" in babysit.next("investigate")["brief"]
    assert list(Job.objects.values_list("head", "edits")) == [(behind.head, EDITS)]


@pytest.mark.both_databases
def test_the_loader_tells_which_jobs_have_edits(db, django_assert_num_queries):
    pull = Pull.objects.create(repository=Repository.objects.create(name="acme/widgets"), number=1)
    for key, edits in {"none": {}, "written": EDITS, "deleted": {"calc.py": None}}.items():
        pull.jobs.create(role="fix", key=key, edits=edits)
    (facts,) = loading._with_work([loading.load(pull)])
    with django_assert_num_queries(0):
        assert {key for key, job in facts.jobs.items() if job.has_edits} == {"written", "deleted"}
