"""Two approvers at one pull request, over the real database, with GitHub, git and the sandbox as values."""

from dataclasses import replace

from django.contrib.auth.models import User

from babysit.console.scope_form import ScopeForm
from babysit.cycle import approving
from babysit.pulls.changes import changing
from babysit.state.loading import overview_of
from tests.promises.machine import PullRequest
from tests.support.driver import Person
from tests.support.story import CODEX, SNAPSHOT


class Team(PullRequest):
    """`person` acts on old pages, after `colleague`."""

    def __init__(self):
        super().__init__()
        self.colleague = User.objects.create(username="sample-colleague")
        self.browser = Person("approver")
        self.witness.pushed = self.witness.posted = self.witness.resolved = lambda *_: None  # it sees no consent here

    @property
    def overview(self):
        return overview_of(self.pull)

    def raised(self, *topics, author=CODEX):
        for topic in topics:
            self.comment(author, topic, in_a_thread=True)

    def drafted(self, *topics):
        """The findings, once every job is done."""
        self.raised(*topics)
        return self.worked()

    def worked(self):
        while self.pull.jobs.filter(end="").exists():
            self.work_a_job(0, lazy=True, doubt=False)
            self.sync()
        return self.overview.findings

    def approved(self, person, kind=None, message=None):
        with changing(self.pull) as pull:
            overview = overview_of(pull)
            form = ScopeForm(overview, person)
            fields = [each for each in form.fields if not each.action.optional and kind in (None, each.action.kind)]
            texts = {each.action.digest: each.text for each in fields}
            if message:
                texts |= {each.action.digest: message for each in fields[:1]}
            logged = {state.finding.pk: form.log_line(state) for state in overview.findings}
            return approving.approve(overview, person, texts, logged).actions

    def on_github(self, monkeypatch, **changes):
        """What its snapshots show from now on."""
        monkeypatch.setattr("tests.promises.world.SNAPSHOT", replace(SNAPSHOT, **changes))
        self.sync()
